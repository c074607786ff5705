"""What one round of feedback gains.

    python benchmarks/gaps_feedback.py SMALL_PACK FULL_PACK [--turns 1000] [--cases dev.jsonl]

SMALL_PACK's bot is served. The traffic is FULL_PACK's questions that are neither in that bot nor among the cases.
Simulated users know their entry: they pick it if "did you mean" offers it, and some of them rate an answer. Some
picks and thumbs are wrong. The operator accepts every suggested question, unread. With --gaps N they also read ten
samples of each of the first N gaps, and give those that most share an entry to it.
"""

import asyncio
import random
import shutil
import tempfile
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from botmux.admin.evaluation.cases import LabelledCase, read_cases
from botmux.admin.evaluation.dry_run import dry_replies
from botmux.admin.evaluation.results import CaseResult
from botmux.admin.learning.learner import Learner, open_learner
from botmux.building.build import build
from botmux.content.editing.entries import question_key
from botmux.content.entries import read_entries
from botmux.content.files.folder import BotFolder
from botmux.router.log.turns import LogPolicy
from botmux.router.sessions.owner import Owner
from botmux.runtime.release.store import Release
from botmux.runtime.wiring.assistant import Assistant, open_assistant
from botmux.runtime.wiring.current import location_of
from botmux.v1 import learning_pb2 as pb
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_CLARIFY
from botmux.v1.router_pb2 import RATING_DOWN, RATING_UP, AskRequest, FeedbackRequest


def quiet(line: str) -> None:
    pass


def questions_of(pack: Path) -> dict[str, str]:
    entries = read_entries(BotFolder(pack / "bot", quiet), "faq")
    return {question: entry.id for entry in entries for question in entry.questions}


async def visit(assistant: Assistant, text: str, wanted: str, chance: random.Random, options: Namespace) -> None:
    conversations = assistant.conversations
    reply, errs = await conversations.ask(AskRequest(text=text)), chance.random() < options.noise
    if reply.outcome == OUTCOME_CLARIFY:
        offered = [candidate.id for candidate in reply.candidates[: len(reply.suggestions)]]
        if (choice := chance.choice(offered) if errs else wanted) in offered:
            await conversations.ask(AskRequest(text=str(offered.index(choice) + 1), session_id=reply.session_id))
    elif reply.outcome == OUTCOME_ANSWERED and chance.random() < options.rated:
        rating = RATING_UP if (reply.candidates[0].id == wanted) != errs else RATING_DOWN
        feedback = FeedbackRequest(session_id=reply.session_id, turn_id=reply.turn_id, rating=rating)
        await conversations.stores.log.add_feedback(feedback, Owner())


async def measure(name: str, assistant: Assistant, cases: list[LabelledCase]) -> None:
    replies = await dry_replies(assistant.conversations.traffic.stable, [(case.text, {}) for case in cases])
    first = [bool(r.candidates) and r.candidates[0].id == case.id for case, r in zip(cases, replies, strict=True)]
    right = [CaseResult(case, reply).right for case, reply in zip(cases, replies, strict=True)]
    wrong = [reply.outcome == OUTCOME_ANSWERED and not good for reply, good in zip(replies, right, strict=True)]
    sure = [reply.candidates[0].confidence for reply in replies if reply.candidates]
    print(f"| {name} | {' | '.join(f'{100 * sum(flags) / len(cases):.1f}' for flags in (first, sure, right, wrong))} |")


async def answer_gaps(learner: Learner, entry_of: dict[str, str], count: int) -> int:
    added = 0
    for gap in (await learner.list_gaps(pb.ListGapsRequest(limit=count))).gaps:
        if samples := [question for question in gap.questions if not question.masked]:
            [(entry, _)] = Counter(entry_of[question.text] for question in samples).most_common(1)
            kept = [question.text for question in samples if entry_of[question.text] == entry]
            await learner.answer_gap(pb.AnswerGapRequest(question_ids=gap.question_ids, questions=kept, entry_id=entry))
            added += len(kept)
    return added


async def one_round(root: Path, release: Release, cases: list[LabelledCase], options: Namespace) -> None:
    chance, entry_of = random.Random(options.seed), questions_of(options.full)
    seen = {*map(question_key, questions_of(options.small)), *(question_key(case.text) for case in cases)}
    traffic = chance.sample([text for text in entry_of if question_key(text) not in seen], options.turns)
    async with (
        open_assistant(release, location_of(root, None), policy=LogPolicy(days=1)) as assistant,
        open_learner(assistant, lambda: release, serving=False) as learner,
    ):
        await measure("Before", assistant, cases)
        for text in traffic:
            await visit(assistant, text, entry_of[text], chance, options)
        await assistant.conversations.stores.log.flush()
        listed = (await learner.list_suggestions(pb.ListSuggestionsRequest(limit=2000))).suggestions
        added = [one for one in listed if one.kind == pb.SUGGESTION_KIND_ADD_QUESTION and not one.question.masked]
        accepted = [pb.Acceptance(id=one.id) for one in added]
        await learner.accept_suggestions(pb.AcceptSuggestionsRequest(suggestions=accepted))
        wrong = sum(entry_of[one.question.text] != one.entry.id for one in added)
        await measure(f"{len(added)} questions accepted, {wrong} of them wrong", assistant, cases)
        if options.gaps:
            await measure(f"{await answer_gaps(learner, entry_of, options.gaps)} more from gaps", assistant, cases)


async def after_build(root: Path, release: Release, cases: list[LabelledCase]) -> None:
    async with open_assistant(release, location_of(root, None)) as assistant:
        await measure("After the next build", assistant, cases)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("small", type=Path)
    parser.add_argument("full", type=Path)
    parser.add_argument("--cases", default="dev.jsonl", help="a file of SMALL_PACK")
    parser.add_argument("--turns", type=int, default=1000)
    parser.add_argument("--rated", type=float, default=0.3, help="the share of answers that get a thumb")
    parser.add_argument(
        "--noise", type=float, default=0.05, help="the share of users who pick at random or rate wrongly"
    )
    parser.add_argument("--gaps", type=int, default=0, help="how many gaps the operator answers")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    cases = read_cases(options.small / options.cases)
    with tempfile.TemporaryDirectory() as work:
        root = Path(work)
        shutil.copyfile(options.small / "bot" / "faq.csv", root / "faq.csv")
        print("| | First candidate right | Its mean confidence | Handled right | Wrong answers |")
        asyncio.run(one_round(root, build(root, quiet, quiet), cases, options))
        asyncio.run(after_build(root, build(root, quiet, quiet), cases))


if __name__ == "__main__":
    main()
