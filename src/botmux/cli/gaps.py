"""botmux gaps"""

import asyncio
import sys
import time
from argparse import ArgumentParser, Namespace
from typing import Any

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from botmux.cli.options import add_folder, add_state, count, number
from botmux.cli.printing import print_line, shortened, when
from botmux.cli.remote import EITHER, admin_call, is_address
from botmux.errors import warn
from botmux.messages import Lazy, tr
from botmux.v1 import learning_pb2 as pb
from botmux.v1.learning_pb2_grpc import LearningServiceStub

_METHODS = {"encoder": pb.TOPIC_METHOD_ENCODER, "lsi": pb.TOPIC_METHOD_LSI, "unigrams": pb.TOPIC_METHOD_UNIGRAMS}
_KINDS = {
    pb.SUGGESTION_KIND_ADD_QUESTION: Lazy("add a question to"),
    pb.SUGGESTION_KIND_REMOVE_QUESTION: Lazy("remove a question from"),
    pb.SUGGESTION_KIND_REVISE_ANSWER: Lazy("revise the answer of"),
}
_MAX_UINT32 = 2**32 - 1
_POLL_SECONDS = 2
# Polling stops after this many polls in a row that show no progress.
_STALLED_POLLS = 3


def arguments(parser: ArgumentParser) -> None:
    parser.epilog = tr(
        "It reads the log that botmux serve writes. To a router it sends BOTMUX_ADMIN_KEY, if that is set."
    )
    add_folder(parser, EITHER)
    parser.add_argument(
        "--days", type=number(0), default=0, metavar="N", help=tr("how far back (default: the whole log)")
    )
    parser.add_argument(
        "--limit", type=count, default=20, metavar="N", help=tr("how many to list (default: %(default)s)")
    )
    parser.add_argument(
        "--samples", type=count, default=5, metavar="N", help=tr("questions a gap (default: %(default)s)")
    )
    parser.add_argument("--method", choices=_METHODS, default="encoder", help=tr("how to group (default: %(default)s)"))
    parser.add_argument("--json", action="store_true", help=tr("one JSON object a line"))
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--suggestions", action="store_true", help=tr("list the edits that feedback speaks for"))
    instead.add_argument("--accept", nargs="+", metavar="ID[=TEXT]", help=tr("make these suggested edits"))
    instead.add_argument(
        "--dismiss", nargs="+", metavar="ID", help=tr("take these suggestions or questions off the lists")
    )
    add_state(parser)


async def _call_here(options: Namespace, method: str, request: Message) -> Any:
    from botmux.admin.learning.learner import open_learner
    from botmux.cli.audit import as_os_user
    from botmux.cli.staff import stores_of
    from botmux.runtime.wiring.assistant import open_assistant
    from botmux.runtime.wiring.current import current_release, location_of

    async with stores_of(options):  # Raises a helpful error if the folder has no stores.
        release = current_release(options.folder)
    async with (
        open_assistant(release, location_of(options.folder, options.state)) as assistant,
        open_learner(assistant, lambda: release, serving=False) as learner,
    ):
        return await as_os_user(assistant.conversations.stores.database, learner, method, request)


def _call(options: Namespace, method: str, request: Message) -> Any:
    if is_address(options.folder):
        return admin_call(options.folder, LearningServiceStub, method.title().replace("_", ""), request)
    return asyncio.run(_call_here(options, method, request))


def _counts(item: Message, *names: Lazy) -> list[str]:
    """Each name is that of a field."""
    return [tr("{count:,} {kind}", count=count, kind=name) for name in names if (count := getattr(item, name.template))]


def _show_gap(gap: pb.Gap) -> None:
    counts = _counts(gap, Lazy("declined"), Lazy("unresolved"), Lazy("disliked"))
    print_line(
        tr(
            "{sessions:5,}  {keywords}  ({counts}; last {when})",
            sessions=gap.sessions,
            keywords=", ".join(gap.keywords) or tr("(no keywords)"),
            counts=counts,
            when=when(gap.last_asked),
        )
    )
    for question in gap.questions:
        print_line(
            f"       {question.id}  {shortened(question.text)}" + f"  ×{question.sessions:,}" * (question.sessions > 1)
        )
    if more := len(gap.question_ids) - len(gap.questions):
        print(tr("       and {more:,} more", more=more))
    if gap.HasField("nearest"):
        print_line(
            tr(
                "       nearest: {id} ({confidence:.2f}) {question}",
                id=gap.nearest.id,
                confidence=gap.nearest_confidence,
                question=shortened(gap.nearest.question),
            )
        )


def _show_suggestion(suggestion: pb.Suggestion) -> None:
    entry, counts = (
        suggestion.entry,
        _counts(suggestion, Lazy("picked"), Lazy("liked"), Lazy("disliked"), Lazy("against")),
    )
    print_line(
        f"{suggestion.id}  {_KINDS[suggestion.kind]} {entry.id}: {shortened(entry.question)}  ({', '.join(counts)})"
    )
    # Not truncated, since accepting it puts all of it in the FAQ.
    print_line(tr("    asked: {text}", text=suggestion.question.text))
    if suggestion.kind == pb.SUGGESTION_KIND_REVISE_ANSWER:
        print_line(tr("    answer: {text}", text=shortened(entry.answer)))
        print(tr("    To accept it: --accept '{id}=the new answer'", id=suggestion.id))
    elif suggestion.kind == pb.SUGGESTION_KIND_ADD_QUESTION and suggestion.question.masked:
        print(tr("    It holds personal details. To accept it: --accept '{id}=your wording'", id=suggestion.id))


def _gaps(options: Namespace) -> Any:
    sizes = {"limit": min(options.limit, _MAX_UINT32), "samples": min(options.samples, _MAX_UINT32)}
    request = pb.ListGapsRequest(days=options.days, method=_METHODS[options.method], **sizes)
    fewest, stalled = _MAX_UINT32, 0
    while pending := (response := _call(options, "list_gaps", request)).pending:
        # On a busy router new questions never stop coming, and each call may reach another replica.
        fewest, stalled = min(fewest, pending), 0 if pending < fewest else stalled + 1
        if stalled == _STALLED_POLLS:
            warn(
                tr(
                    "{pending:,} {pending:question has|questions have} not been tried on today's content yet.",
                    pending=pending,
                )
            )
            break
        print(
            tr("trying {pending:,} more {pending:question|questions} on today's content", pending=pending),
            file=sys.stderr,
        )
        time.sleep(_POLL_SECONDS)
    return response


def _list(options: Namespace) -> None:
    what, show = (Lazy("suggestions"), _show_suggestion) if options.suggestions else (Lazy("gaps"), _show_gap)
    if options.suggestions:
        request = pb.ListSuggestionsRequest(days=options.days, limit=min(options.limit, _MAX_UINT32))
        response = _call(options, "list_suggestions", request)
    else:
        response = _gaps(options)
    for item in (items := getattr(response, what.template)):
        if options.json:
            print_line(MessageToDict(item, True, preserving_proto_field_name=True))
        else:
            show(item)
    if not options.json:
        print(
            tr("{count:,} of {total:,} {what}.", count=len(items), total=response.total, what=what)
            if items
            else tr("No {what} in the log of botmux serve.", what=what)
        )
    if response.truncated:
        warn(tr("the log holds more than is read, so old or rare questions are left out."))


def run(options: Namespace) -> None:
    if options.accept:
        accepted = [pb.Acceptance(id=one, text=text) for one, _, text in (a.partition("=") for a in options.accept)]
        request = pb.AcceptSuggestionsRequest(suggestions=accepted, days=options.days)
        print_line(tr("Edited: {entry_ids}", entry_ids=_call(options, "accept_suggestions", request).entry_ids))
    elif options.dismiss:
        _call(options, "dismiss_suggestions", pb.DismissSuggestionsRequest(ids=options.dismiss))
        print(tr("They are off the lists."))
    else:
        _list(options)
