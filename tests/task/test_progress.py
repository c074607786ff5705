"""What the task bot tells the reports."""

import pytest

from botmux.router.policy.situation import Message
from botmux.v1.answer_pb2 import TaskResult


@pytest.mark.parametrize(
    ("texts", "body", "expected"),
    [
        (["report a fault"], {}, ["fault ABANDONED slot:postcode open"]),
        (["report a fault", "never mind"], {}, ["fault ABANDONED slot:postcode"]),
        (["report a fault", "LS2 7AB"], {"active": True, "until": "noon"}, ["fault FINISHED"]),
        (["report a fault", "LS2 7AB"], {}, ["fault ABANDONED offer open"]),
        (["report a fault", "LS2 7AB", "yes", "1"], {}, ["fault ABANDONED confirm open"]),
        (["report a fault", "LS2 7AB", "yes", "1", "yes"], {}, ["fault FINISHED open"]),
        (["report a fault", "LS2 7AB"], {"reject": "Not our network."}, ["fault FAILED retry"]),
        (["refund order KD2048"], {}, ["refund FINISHED", "pay_back ABANDONED confirm open"]),
    ],
)
def test_a_reply_says_what_comes_of_its_task_if_nothing_more_is_said(flow_desk, backend, texts, body, expected):
    backend.plan += [(200, body)] * bool(body)
    for text in texts:
        reply = flow_desk.run(flow_desk.router.take_turn(flow_desk.request(text), Message.typed(text)))
    said = []
    for one in reply.progress:
        result = TaskResult.Name(one.result).removeprefix("TASK_RESULT_")
        said.append(" ".join(filter(None, (one.task, result, one.step * (result != "FINISHED"), "open" * one.open))))
    assert said == expected
