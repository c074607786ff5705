import pytest
from support import write_files

from botmux.content.files.folder import BotFolder
from botmux.content.settings.bot import Settings
from botmux.errors import ContentError
from botmux.services.task.builder import read

# The steps begin on line 8.
HEAD = """tasks:
  a:
    examples: [order a lamp]
    slots:
      size: {values: [S, M], ask: Size}
      note: {}
    steps:
"""
GET = "{call: got, method: GET, url: 'https://example.com/'"


def checked(tmp_path, steps, more="", warn=print):
    text = HEAD + "".join(f"      - {step}\n" for step in steps) + more
    return read(BotFolder(write_files(tmp_path, {"tasks.yaml": text}), warn), Settings())


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (["end", "say: Hi"], "9: .*never be reached"),
        (["{if: {size: S}, then: [end], else: [handoff]}", "say: Hi"], "9: .*never be reached"),
        (["{if: {size: S}, then: [end]}", "{if: {size: M}, then: [end]}", "say: Hi"], "10: .*never be reached"),
        (["if: {size: S}\n        then:\n          - {if: {size: M}, then: [end]}"], "10: .*cannot hold"),
        (["{if: {size: [S, M]}, then: [end], else: [end]}"], "8: .*always holds"),
        (["goto: a"], "8: .*loop: a → a"),
        (["goto: b"], "8: .*b is not a task"),
        (["{goto: a, with: {sise: S}}"], "8: .*Did you mean size"),
        (["ask: sise"], "8: .*Did you mean size"),
        (["ask: note"], "8: .*needs an `ask`"),
        (["say: '{size}'", "ask: size"], "8: .*not every path"),
        ([f"{{offer: Look, then: [{GET}}}]}}", "say: '{got.x}'"], "9: .*not every path"),
        ([GET + "}", "say: '{gott.x}'"], "9: .*Did you mean got"),
        ([GET + "}", GET + "}"], "9: .*already the name"),
        (["{if: {size: L}, then: [end]}"], "8: .*L is not a value"),
        (["{if: {size: {min: S}}, then: [end]}"], "8: .*no order"),
        ([GET + "}", "{if: {got.n: {min: lots}}, then: [end]}"], "9: .*neither a number nor a date"),
        (["{pick: one, from: size, ask: Which}"], "8: .*names a list"),
        (["stop"], "8: .*a step is `end`"),
        (["if: {size: S}\n        then:\n          - {say: Hi, thne: x}"], r"10: tasks.a.steps.0.then.0.thne is not a"),
        (["{call: c, url: 'https://example.com/{note}'}"], "8: .*in the path"),
        (["{call: c, url: 'https://example.com/{size'}"], "8: .*only around a name"),
        (["{call: c, url: 'https://example.com{size}/'}"], "8: .*host cannot hold"),
        (["{call: c, url: 'https://example.com/', body: {size: {size}}}"], "8: .*put quotes"),
        ([GET + ", body: {a: b}}"], "8: .*only one of"),
        ([GET + ", query: {key: '${KEY}'}}"], "8: .*only in a header"),
        ([GET + ", headers: {Host: example.org}}"], "8: .*not a header that you can set"),
        ([GET + ", headers: {X-Api-Key: hunter2}}"], "8: (?!.*hunter2).*stored in every release"),
        ([GET + ", on_status: {404: {slot: sise}}}"], "8: .*Did you mean size"),
        (["say: Hi"] * 501, "7: .*limit of 500 steps"),
    ],
)
def test_a_fault_names_its_line(tmp_path, steps, message):
    with pytest.raises(ContentError, match=f"tasks.yaml, line {message}"):
        checked(tmp_path, steps)


def test_a_loop_through_other_tasks_is_named(tmp_path):
    with pytest.raises(ContentError, match="loop: a → b → c → a"):
        checked(tmp_path, ["goto: b"], "  b: {steps: [{goto: c}]}\n  c: {steps: [{offer: Again, then: [{goto: a}]}]}")


def test_steps_and_an_action_do_not_mix(tmp_path):
    with pytest.raises(ContentError, match=r"line 9: a\.reply: a task with `steps`"):
        checked(tmp_path, ["say: Hi"], "    reply: Bye")


def test_a_hand_off_that_nobody_would_hear_of_gets_a_warning(tmp_path):
    warnings = []
    checked(tmp_path, ["handoff"], warn=warnings.append)
    assert "no router.handoff" in "".join(warnings)
