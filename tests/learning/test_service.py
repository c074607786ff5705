"""Gaps and suggestions, from users' turns to changed answers, on a real router."""

import json
import sqlite3
import uuid
from contextlib import closing
from types import SimpleNamespace

import grpc
import pytest
from support import botmux, eventually, serving

from botmux.v1 import learning_pb2 as pb
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_CLARIFY
from botmux.v1.content_pb2 import (
    AddEntryRequest,
    ChangeEntryRequest,
    DeleteEntryRequest,
    GetEntryRequest,
    ListEditsRequest,
    UndoEditRequest,
)
from botmux.v1.content_pb2_grpc import ContentServiceStub
from botmux.v1.learning_pb2_grpc import LearningServiceStub
from botmux.v1.router_pb2 import RATING_DOWN, AskRequest, FeedbackRequest, ForgetSessionRequest
from botmux.v1.router_pb2_grpc import RouterServiceStub

JOBS = ["Any job vacancies?", "I am looking for job vacancies", "job vacancies for students", "list of job vacancies"]
CHESS = ["chess openings for beginners", "teach me chess openings"]


class Desk:
    def __init__(self, channel, address, folder, state):
        self.router, self.learning = RouterServiceStub(channel), LearningServiceStub(channel)
        self.content, self.address, self.folder, self.state = ContentServiceStub(channel), address, folder, state

    def ask(self, text, **fields):
        return self.router.Ask(AskRequest(text=text, **fields))

    def rate(self, reply, **fields):
        self.router.Feedback(FeedbackRequest(session_id=reply.session_id, turn_id=reply.turn_id, **fields))

    def gaps(self, **fields):
        return eventually(
            lambda: (got := self.learning.ListGaps(pb.ListGapsRequest(**fields))).pending == 0 and got
        ).gaps

    def suggestions(self):
        return self.learning.ListSuggestions(pb.ListSuggestionsRequest()).suggestions

    def accept(self, *accepted):
        return self.learning.AcceptSuggestions(pb.AcceptSuggestionsRequest(suggestions=accepted))

    def entry(self, entry_id):
        return self.content.GetEntry(GetEntryRequest(id=entry_id)).served.entry

    def edits(self):
        return self.content.ListEdits(ListEditsRequest()).total

    def database(self):
        return closing(sqlite3.connect(self.state / "botmux.db", isolation_level=None))


def open_desk(folder, state):
    with serving(folder, "--state", state) as server, grpc.insecure_channel(server.address) as channel:
        yield Desk(channel, server.address, folder, state)


@pytest.fixture(scope="module")
def shop_desk(shop_folder, tmp_path_factory):
    yield from open_desk(shop_folder, tmp_path_factory.mktemp("state"))


@pytest.fixture
def chinese_desk(shebao_folder, tmp_path):
    yield from open_desk(shebao_folder, tmp_path)


@pytest.fixture
def desk(shop_desk):
    """With an empty log."""
    shop_desk.suggestions()  # It writes the turns that wait.
    with shop_desk.database() as db:
        db.executescript("DELETE FROM turns; DELETE FROM feedback; DELETE FROM settled")
    return shop_desk


def texts(gaps):
    return [{question.text for question in gap.questions} for gap in gaps]


def refusal(call, *arguments):
    with pytest.raises(grpc.RpcError) as caught:
        call(*arguments)
    return caught.value.code().name, caught.value.details()


@pytest.mark.parametrize("method", pb.TopicMethod.values())
def test_gaps_are_topics_by_frequency(desk, method):
    for text in (*CHESS, *JOBS, JOBS[2].upper(), "Who pays for return postage?", "🥲"):
        desk.ask(text)
    jobs, chess = desk.gaps(method=method)
    assert (jobs.sessions, jobs.declined + jobs.unresolved, len(jobs.question_ids), chess.sessions) == (5, 5, 4, 2)
    assert (jobs.questions[0].text, jobs.questions[0].sessions) == (JOBS[2].upper(), 2)
    assert set(jobs.keywords[:2]) == {"job", "vacancies"}
    assert jobs.nearest.answer == desk.entry(jobs.nearest.id).answers[0]
    assert [len(gap.questions) for gap in desk.gaps(method=method, limit=1, samples=1)] == [1]
    assert not desk.gaps(days=1e-9)


def test_a_chinese_bots_gaps_join_both_languages(chinese_desk):
    vaccines = ["宠物狗打疫苗", "给小狗打疫苗", "狗狗疫苗", "vaccines for my dog"]
    for text in (*vaccines, "推荐一部科幻电影", "好看的科幻電影"):
        chinese_desk.ask(text)
    dogs, films = gaps = chinese_desk.gaps()
    assert texts(gaps)[0] == set(vaccines)
    assert dogs.keywords[0] == "疫苗"
    assert "科幻" in "".join(films.keywords)


def test_an_english_bot_groups_chinese_by_its_words(desk):
    topics = [{"公积金怎么提取", "提取公积金", "我想提取公积金"}, {"宠物疫苗", "给宠物打疫苗"}]
    for text in topics[0] | topics[1]:
        desk.ask(text)
    assert texts(desk.gaps()) == topics


def test_an_answered_gap_is_answered_and_goes_away(desk):
    asked = ["Is there parking for bicycles?", "where to park my bicycle", "bicycle parking"]
    for text in (*asked, *CHESS):
        desk.ask(text)
    request = pb.AnswerGapRequest(question_ids=desk.gaps()[0].question_ids, questions=asked[:2], answer="In the yard.")
    entry_id = desk.learning.AnswerGap(request).entry_id
    assert desk.entry(entry_id).questions == asked[:2]
    assert desk.ask(asked[1]).text == "In the yard."
    assert texts(desk.gaps()) == [set(CHESS)]
    desk.learning.AnswerGap(pb.AnswerGapRequest(questions=["velodrome stands"], entry_id=entry_id))
    assert desk.ask("velodrome stands").text == "In the yard."


def test_a_gap_that_other_content_answers_goes_away(desk):
    desk.ask("knitting patterns for scarves")
    assert desk.gaps()
    desk.content.AddEntry(AddEntryRequest(entry={"questions": ["Knitting patterns for scarves?"], "answers": ["No."]}))
    assert not desk.gaps()


def test_a_dismissed_gap_stays_away(desk):
    for text in (*JOBS, *CHESS):
        desk.ask(text)
    desk.learning.DismissGap(pb.DismissGapRequest(question_ids=desk.gaps()[0].question_ids))
    desk.ask(JOBS[0])
    assert texts(desk.gaps()) == [set(CHESS)]


def test_a_dismissal_is_listed_and_can_be_taken_back(desk):
    for text in JOBS:
        desk.ask(text)
    [gap] = desk.gaps()
    desk.learning.DismissGap(pb.DismissGapRequest(question_ids=[gap.questions[0].id]))
    assert texts(desk.gaps(dismissed=True)) == [{gap.questions[0].text}]
    desk.learning.DismissGap(pb.DismissGapRequest(question_ids=gap.question_ids, undo=True))
    assert (texts(desk.gaps()), texts(desk.gaps(dismissed=True))) == ([set(JOBS)], [])


@pytest.mark.parametrize(
    ("taken_back", "asked"),
    [
        ("undone", ["Do you rent out kayaks?", "Do you rent out kayaks at night?"]),
        ("deleted", ["Is there a chapel?", "Is there a chapel for weddings?"]),
    ],
)
def test_an_unticked_question_stays_and_a_gap_returns_without_its_answer(desk, taken_back, asked):
    for text in asked:
        desk.ask(text)
    ticked = [one.id for one in desk.gaps()[0].questions if one.text == asked[0]]
    request = pb.AnswerGapRequest(question_ids=ticked, questions=asked[:1], not_for=asked[1:], answer="Yes, by day.")
    edit = desk.learning.AnswerGap(request).edit
    assert texts(desk.gaps()) == [set(asked[1:])]
    assert [desk.ask(text).text == "Yes, by day." for text in asked] == [True, False]
    if taken_back == "undone":
        desk.content.UndoEdit(UndoEditRequest(number=edit.number))
    else:
        desk.content.DeleteEntry(DeleteEntryRequest(id=edit.id))
    assert texts(desk.gaps()) == [set(asked)]


def test_an_entrys_own_question_is_marked_and_adding_it_again_is_refused(desk):
    desk.rate(desk.ask(asked := "do you ship abroad"), rating=RATING_DOWN)
    [gap] = desk.gaps()
    assert (gap.questions[0].stored, gap.questions[0].entry.id) == (True, gap.nearest.id)
    request = pb.AnswerGapRequest(question_ids=gap.question_ids, questions=[asked], entry_id=gap.nearest.id)
    assert "nothing was saved" in refusal(desk.learning.AnswerGap, request)[1]
    assert desk.gaps()


def test_a_revision_never_overwrites_an_edit_and_returns_if_it_is_undone(desk):
    desk.rate(desk.ask("do you ship abroad"), rating=RATING_DOWN)
    [suggestion] = desk.suggestions()
    seen = desk.content.GetEntry(GetEntryRequest(id=suggestion.entry.id)).served
    seen.entry.category = "Theirs"
    newer = desk.content.ChangeEntry(ChangeEntryRequest(entry=seen.entry, version=seen.version)).served
    code, message = refusal(desk.accept, {"id": suggestion.id, "text": "Mine.", "version": seen.version})
    assert (code, message.startswith(f'"{seen.entry.questions[0]}" has changed')) == ("FAILED_PRECONDITION", True)
    [edit] = desk.accept({"id": suggestion.id, "text": "Mine.", "version": newer.version}).edits
    assert not desk.suggestions()
    desk.content.UndoEdit(UndoEditRequest(number=edit.number))
    assert list(desk.suggestions()) == [suggestion]


def test_a_disliked_answer_is_a_gap_until_it_is_revised(desk):
    desk.rate(desk.ask("Do you sell gift cards?"), rating=RATING_DOWN)
    [gap], [suggestion] = desk.gaps(), desk.suggestions()
    assert (gap.disliked, gap.nearest.id) == (1, "gift_cards")
    assert (suggestion.kind, suggestion.entry.id) == (pb.SUGGESTION_KIND_REVISE_ANSWER, "gift_cards")
    assert "needs the new answer" in refusal(desk.accept, {"id": suggestion.id})[1]
    desk.accept({"id": suggestion.id, "text": "Yes, in any amount."})
    assert desk.ask("Do you sell gift cards?").text == "Yes, in any amount."
    assert not desk.gaps()
    assert not desk.suggestions()


def test_a_pick_changes_nothing_until_it_is_accepted(desk):
    # Two entries with one question leave no doubt that a paraphrase of it gets "did you mean".
    for answer in ("On the roof.", "In the cellar."):
        desk.content.AddEntry(AddEntryRequest(entry={"questions": ["Where is the sauna?"], "answers": [answer]}))
    reply = desk.ask(text := "where is your sauna")
    assert reply.outcome == OUTCOME_CLARIFY
    picked, edits = desk.ask("1", session_id=reply.session_id), desk.edits()
    [suggestion] = desk.suggestions()
    assert (suggestion.question.text, suggestion.entry.id, suggestion.picked) == (text, picked.candidates[0].id, 1)
    assert {text} not in texts(desk.gaps())
    assert refusal(desk.accept, {"id": suggestion.id}, {"id": "0" * 16})[0] == "NOT_FOUND"
    assert (desk.ask(text).outcome, desk.edits()) == (OUTCOME_CLARIFY, edits)
    assert desk.accept({"id": suggestion.id}).entry_ids == [suggestion.entry.id]
    assert (desk.ask(text).outcome, desk.ask(text).text) == (OUTCOME_ANSWERED, picked.text)
    assert not desk.suggestions()


def test_a_question_that_misleads_is_removed_and_can_then_move(desk):
    desk.rate(desk.ask("I am locked out"), rating=RATING_DOWN, chosen_id="opening_hours")
    for kind in (pb.SUGGESTION_KIND_REMOVE_QUESTION, pb.SUGGESTION_KIND_ADD_QUESTION):
        [suggestion] = desk.suggestions()
        assert suggestion.kind == kind
        desk.accept({"id": suggestion.id})
    assert desk.ask("I am locked out").candidates[0].id == "opening_hours"


def test_masked_text_becomes_a_question_only_when_reworded(desk):
    desk.rate(desk.ask("fax the paperwork to 020 7946 0958"), chosen_id="invoice")
    [suggestion], edits = desk.suggestions(), desk.edits()
    assert (suggestion.question.text, suggestion.question.masked) == ("fax the paperwork to [number]", True)
    for text in ("", suggestion.question.text, "fax it to 020 7946 0958"):
        assert "Reword" in refusal(desk.accept, {"id": suggestion.id, "text": text})[1]
    assert "Reword" in refusal(desk.learning.AnswerGap, pb.AnswerGapRequest(questions=["a@b.com"], answer="No."))[1]
    assert desk.edits() == edits
    desk.accept({"id": suggestion.id, "text": "Can you fax the paperwork?"})
    assert desk.entry("invoice").questions[-1] == "Can you fax the paperwork?"
    assert not desk.suggestions()


def test_a_forgotten_session_leaves_nothing(desk):
    session_id = uuid.uuid4().hex
    desk.rate(desk.ask("zebra saddles", session_id=session_id), chosen_id="invoice")
    for text in ("quokka harnesses", "volcano eruptions in Iceland"):
        desk.ask(text, session_id=session_id)
    desk.learning.DismissGap(pb.DismissGapRequest(question_ids=desk.gaps()[0].question_ids))
    assert desk.gaps()
    assert desk.suggestions()
    desk.router.ForgetSession(ForgetSessionRequest(session_id=session_id))
    assert not desk.gaps()
    assert not desk.suggestions()
    with desk.database() as db:
        dump = "\n".join(db.iterdump())
    assert not [word for word in ("zebra", "quokka", "volcano") if word in dump]


@pytest.mark.parametrize(
    ("call", "sent", "code"),
    [
        ("ListGaps", pb.ListGapsRequest(days=float("nan")), "INVALID_ARGUMENT"),
        ("ListGaps", pb.ListGapsRequest(limit=2001), "INVALID_ARGUMENT"),
        ("ListGaps", pb.ListGapsRequest(method=9), "INVALID_ARGUMENT"),
        ("DismissGap", pb.DismissGapRequest(question_ids=["a user's words"]), "INVALID_ARGUMENT"),
        ("AnswerGap", pb.AnswerGapRequest(answer="No."), "INVALID_ARGUMENT"),
        ("AnswerGap", pb.AnswerGapRequest(questions=["Kites?"], answer=" "), "INVALID_ARGUMENT"),
        ("AnswerGap", pb.AnswerGapRequest(questions=[" "], answer="No."), "INVALID_ARGUMENT"),
        ("AnswerGap", pb.AnswerGapRequest(questions=["do you ship abroad"], answer="No."), "INVALID_ARGUMENT"),
        ("AnswerGap", pb.AnswerGapRequest(questions=["Kites?"], entry_id="none"), "NOT_FOUND"),
    ],
)
def test_a_bad_request_changes_nothing(desk, call, sent, code):
    edits = desk.edits()
    assert refusal(getattr(desk.learning, call), sent)[0] == code
    assert desk.edits() == edits


def test_the_command_reads_a_router_or_a_folder(desk):
    for text in (*JOBS, "chess \x1b[2J openings\nfor beginners"):
        desk.ask(text)
    desk.rate(desk.ask("tax paperwork"), chosen_id="invoice")
    remote = botmux("gaps", desk.address).stdout
    assert "job" in remote.splitlines()[0]
    assert "\x1b" not in remote
    assert botmux("gaps", desk.folder, "--state", desk.state).stdout == remote
    suggestion = SimpleNamespace(**json.loads(botmux("gaps", desk.address, "--suggestions", "--json").stdout))
    done = botmux("gaps", desk.folder, "--state", desk.state, "--accept", f"{suggestion.id}=Tax papers, please")
    assert done.stdout == "Edited: invoice\n"
    eventually(lambda: "Tax papers, please" in desk.entry("invoice").questions)
