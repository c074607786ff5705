from dataclasses import replace

import pytest
from support import build_context

from botmux.router.building.escalation import shipped_messages, write_escalation
from botmux.router.handoff.escalation import Escalation

ESCALATING = {
    "en": [
        "this is a disgrace, get me whoever is in charge",
        "I've wasted my whole morning on you clowns",
        "tell your supervisor to phone me",
        "I'm reporting this to the police, you frauds",
    ],
    "zh": ["叫你们经理来，不然我打12315", "找个活人跟我说", "没见过你们这么不专业的", "你们这帮骗子我要报案"],
}
CALM = {
    "en": ["can my manager sign the form for me", "the lamp came with a crack in it", "lovely, many thanks", "12", ""],
    "zh": ["报销单要部门经理签字吗", "台灯收到时有裂缝", "好的，非常感谢", "12", ""],
}


def detector(folder, context):
    write_escalation(folder, context)
    escalation, prepare = Escalation(folder), context.rewriter.prepare
    return lambda text: escalation.is_escalating(prepare(text), context.encoder.encode(prepare(text)))


@pytest.mark.parametrize("languages", [("en",), ("zh", "en")])
def test_anger_and_demands_are_told_from_calm_messages_that_it_never_saw(tmp_path, languages):
    is_escalating = detector(tmp_path / "escalation", build_context(tmp_path, *languages))
    for language in languages:
        messages = ESCALATING[language] + CALM[language]
        assert all(set(messages).isdisjoint(shipped) for shipped in shipped_messages(language).values())
        assert list(filter(is_escalating, messages)) == ESCALATING[language]


def test_a_language_that_the_bot_lacks_raises_no_alarm(tmp_path):
    assert not any(map(detector(tmp_path / "escalation", build_context(tmp_path, "en")), ESCALATING["zh"]))


def test_a_second_build_does_not_train_again(tmp_path):
    context = build_context(tmp_path, "en")
    write_escalation(tmp_path / "first", context)
    assert detector(tmp_path / "second", replace(context, progress=pytest.fail))(ESCALATING["en"][0])
