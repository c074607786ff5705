import pytest

from botmux.channels.numbering import meant, numbered
from botmux.content.settings.replies import Replies
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_CLARIFY, OUTCOME_PROMPTED
from botmux.v1.router_pb2 import AskResponse
from botmux.v1.session_pb2 import Session


@pytest.mark.parametrize(
    ("outcome", "text", "suggestions", "shown"),
    [
        (OUTCOME_PROMPTED, "Weight?", ["2 kg", "1 kg"], "Weight?\n- 2 kg\n- 1 kg"),
        (OUTCOME_PROMPTED, "Shall I?", ["Yes", "No"], "Shall I?"),
        (OUTCOME_PROMPTED, "When?\n1. Monday", ["Monday", "None of these"], "When?\n1. Monday"),
        (OUTCOME_ANSWERED, "Three days.\nHow many?", ["Who pays?", "Where?"], "Three days.\nHow many?"),
    ],
)
def test_a_number_is_left_to_a_task_that_may_want_it(outcome, text, suggestions, shown):
    reply, session = AskResponse(outcome=outcome, text=text, suggestions=suggestions), Session(awaiting="?")
    assert (numbered(reply, session, Replies()), meant("1", reply, session)) == (shown, "1")


def test_none_of_these_also_has_the_number_that_markdown_gives_it():
    text = "Did you mean:\n1. A\n2. B\n0. None of these"
    reply = AskResponse(outcome=OUTCOME_CLARIFY, text=text, suggestions=["A", "B", "None of these"])
    assert [meant(said, reply, Session()) for said in "0123"] == ["0", "1", "2", "0"]
