"""From a logged turn to a changed answer and a test case, on a real router."""

import json
import shutil

import httpx
import pytest
from support import TINY_FAQ, botmux, faq_sheet, serving, write_files

POSTAGE, HOURS = TINY_FAQ["postage"][0], TINY_FAQ["hours"][0]


class Refused(Exception):
    pass


class Desk:
    def __init__(self, server, root):
        self.root, self._client = root, httpx.Client(base_url=f"{server.url}/v1/", timeout=120)

    def __call__(self, method, **request):
        response = self._client.post(method, json=request)
        if response.is_error:
            raise Refused("{code}: {message}".format(**response.json()))
        return response.json()

    def answer(self, text, **fields):
        reply = self("ask", text=text, **fields)
        return reply["text"] if reply["outcome"] == "OUTCOME_ANSWERED" else None

    def fix(self, text, metadata=None, **fix):
        fixed = self("fix_turn", turn_id=self("ask", text=text, metadata=metadata)["turn_id"], **fix)
        assert fixed["in_effect"]
        return fixed["kept"]

    def cases(self):
        return {case["question"]: case for case in self("list_kept_cases")["cases"]}

    def gaps(self):
        while (listed := self("list_gaps"))["pending"]:
            pass
        return {question["text"] for gap in listed["gaps"] for question in gap["questions"]}


@pytest.fixture(scope="module")
def served(tiny_folder, tmp_path_factory):
    root = shutil.copytree(tiny_folder, tmp_path_factory.mktemp("fixing") / "bot")
    with serving(root) as server:
        yield Desk(server, root)


@pytest.fixture
def desk(served):
    """Each test's cases and edits are taken back after it."""
    first = served("list_edits")["total"]
    yield served
    for case in served.cases().values():
        served("remove_kept_case", id=case["id"])
    listed = served("list_edits", limit=500)
    for edit in (edit for edit in listed["edits"] if edit["number"] > first):
        if not edit["undoes"] and edit["number"] not in listed["undone"]:
            served("undo_edit", number=edit["number"])


def test_the_right_entry_answers_at_once_and_undoing_takes_back_both_the_edit_and_the_case(desk):
    asked = "is the label free"
    kept = desk.fix(asked, entry_id="postage")
    assert (desk.answer(asked), kept["wanted"]["question"]) == ("We do.", POSTAGE)
    assert desk.fix(asked, entry_id="postage") == kept
    desk("remove_kept_case", id=kept["id"], undo=True)
    assert (desk("get_entry", id="postage")["served"]["entry"]["questions"], desk.cases()) == ([POSTAGE], {})


def test_a_second_fix_moves_the_question_and_a_new_answer_never_makes_a_twin(desk):
    asked = "可以用花呗吗？"
    desk.fix(asked, entry_id="postage")
    desk.fix(asked, answer="可以。")
    desk.fix(asked, answer="不可以。")
    desk.fix(HOURS, answer="Ten to six.")
    assert desk.answer(POSTAGE) == "We do."
    assert (desk.answer(asked), desk.answer(HOURS), desk("list_entries")["total"]) == ("不可以。", "Ten to six.", 5)
    assert desk.cases().keys() == {asked, HOURS}


def test_a_message_that_should_not_be_answered_is_declined_and_leaves_gaps_until_that_is_undone(desk):
    asked = "how can I reset my password"
    reply = desk("ask", text=asked)
    assert reply["text"] == "Use the link."
    desk("feedback", session_id=reply["session_id"], turn_id=reply["turn_id"], rating="RATING_DOWN")
    kept = desk.fix(asked, decline=True)
    assert desk("ask", text=f"{asked.upper()}?")["outcome"] == "OUTCOME_DECLINED"
    assert desk.answer("so how can I reset my password") is None
    assert (desk.answer(TINY_FAQ["password"][0]), "wanted" in kept) == ("Use the link.", False)
    assert asked not in desk.gaps()
    desk("remove_kept_case", id=kept["id"], undo=True)
    assert desk.answer(asked) == "Use the link."
    assert asked in desk.gaps()


def test_a_case_follows_its_edit_in_the_history_and_an_entry_s_own_question_beats_a_decline(desk):
    asked = "do you sell parrots"
    desk.fix(asked, decline=True)
    undo = desk("undo_edit", number=desk("list_edits")["edits"][0]["number"])["edit"]
    assert not desk.cases()
    with pytest.raises(Refused, match="nothing is left"):
        desk("undo_edit", number=undo["undoes"])
    redo = desk("undo_edit", number=undo["number"])["edit"]
    assert desk.cases().keys() == {asked}
    desk("add_entry", entry={"questions": [asked], "answers": ["Only toy ones."]})
    assert desk.answer(asked) == "Only toy ones."
    desk("undo_edit", number=redo["number"])


@pytest.mark.parametrize(
    ("text", "fix", "refusal"),
    [
        ("where is parcel 123456789", {"entry_id": "delivery"}, "holds a mask"),
        ("why", {"question": "mail jo@example.com", "decline": True}, "holds a mask"),
        ("why", {"question": "2", "entry_id": "delivery"}, "says nothing by itself"),
        ("why", {"answer": " "}, "a fix needs"),
        ("why", {"entry_id": "nothing"}, "NOT_FOUND"),
        ("why", {"as_it_is": True}, "does not get that reply"),
        (HOURS, {"entry_id": "delivery"}, "the only question"),
        (HOURS, {"decline": True}, "the only question"),
    ],
)
def test_a_fix_that_cannot_be_made_changes_nothing(desk, text, fix, refusal):
    edits = desk("list_edits")["total"]
    with pytest.raises(Refused, match=refusal):
        desk.fix(text, **fix)
    assert (desk("list_edits")["total"], desk.cases()) == (edits, {})


def test_a_case_keeps_just_the_metadata_that_its_entry_needs(desk):
    entry = {
        "id": "app",
        "questions": ["Where are my app settings?"],
        "answers": ["Tap Me."],
        "only_for": "channel=app",
    }
    desk("add_entry", entry=entry)
    with pytest.raises(Refused, match="limited to other customers"):
        desk.fix("dark mode", {"channel": "web"}, entry_id="app")
    assert desk.fix("dark mode", {"channel": "App", "nickname": "Jo"}, entry_id="app")["metadata"] == {"channel": "App"}


def test_forgetting_takes_a_reworded_turn_s_case_and_leaves_the_content(desk):
    reply = desk("ask", text="where is parcel 123456789")
    desk("fix_turn", turn_id=reply["turn_id"], question="where is my parcel", entry_id="delivery")
    (turn,) = desk("get_transcript", id=reply["turn_id"])["turns"]
    assert [case["question"] for case in turn["kept"]] == ["where is my parcel"]
    desk("forget_session", session_id=reply["session_id"])
    assert (desk.cases(), desk.answer("where is my parcel")) == ({}, "Three days.")


def test_eval_and_promotion_run_the_kept_cases_with_no_further_step(desk, tmp_path):
    desk.fix("how long will the delivery take", as_it_is=True)
    desk.fix("is the label free", entry_id="postage")
    desk("delete_entry", id=desk.fix("do you sell parrots", answer="No.")["wanted"]["id"])
    assert [case["retired"] for case in desk.cases().values()] == [True, False, False]

    rest = {name: entry for name, entry in TINY_FAQ.items() if name != "delivery"}
    write_files(desk.root, {"faq.csv": faq_sheet(rest), "bot.yaml": "max_risk: 0.2"})
    candidate = botmux("build", desk.root, "--candidate")
    assert candidate.returncode == 0, candidate.stderr
    release = next(one["id"] for one in desk("list_releases")["releases"] if not one["current"])
    desk("start_canary", plan={"release": release, "weight": 0.001})
    promoted = desk("promote_canary")
    assert promoted["canary"]["state"] == "CANARY_STATE_ROLLED_BACK"
    assert "of 2 test cases it handled 1 right" in promoted["canary"]["reason"]
    assert promoted["regressions"][0].startswith("how long will the delivery take →")

    cases, figures = write_files(tmp_path, {"cases.csv": "question,id\nwho won the cup,"}), tmp_path / "figures.json"
    done = botmux("eval", desk.root, "--json", figures, "--fit", cases / "cases.csv")
    assert "Kept from conversations: 1 of 1 handled right" in done.stdout
    assert "Here it is right in 1 and" in done.stderr  # The stored question, as it was judged before.
    assert "gone or has expired: 2" in done.stdout
    written = json.loads(figures.read_text())
    assert (written["cases"], "solved" in written["figures"], written["kept"]["cases"]) == (1, False, 1)
