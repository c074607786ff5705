"""What a visitor sees of a reply. Its candidates, steps, slots and hand-off stay on the server."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from typing import TypedDict

from botmux.channels.widget.markup import Element, Node, link, literal, markdown
from botmux.content.settings.replies import Replies
from botmux.router.policy.choices import SMALL_TALK
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, Citation, Outcome
from botmux.v1.router_pb2 import MESSAGE_KIND_REPLY, AskResponse, HandoffMessage

# Parsing a longer text would hold up other turns.
_SHORT_TEXT = 2000
_NUMBER = re.compile(r"[0-9]+\. ")


class Reply(TypedDict):
    turn_id: str
    outcome: str
    language: str
    body: list[Node]
    buttons: list[str]
    thumbs: bool


def _without_choices(text: str, buttons: Sequence[str]) -> str:
    """The numbered lines that spell the buttons out are for channels that have none."""
    lines = text.split("\n")
    kept = (line for line in lines if not (number := _NUMBER.match(line)) or line[number.end() :] not in buttons)
    return "\n".join(kept)


def _source(citation: Citation, language: str) -> Element:
    place = citation.heading or citation.file
    if citation.page:
        place += f"，第{citation.page}页" if language == "zh" else f", page {citation.page}"
    return Element(tag="cite", children=["来源：" if language == "zh" else "Source: ", *link(citation.url, [place])])


def _with_sources(text: str, reply: AskResponse) -> Iterator[Node]:
    """The reader names its source in a line under the quote."""
    for quote in reply.candidates:
        citation = quote.citation
        if citation.file and quote.text in text:
            before, _, after = text.partition(quote.text)
            if line := re.search(rf"(?m)^.*{re.escape(citation.url or citation.file)}.*$", after):
                yield from literal(before + quote.text + after[: line.start()])
                yield _source(citation, reply.language)
                text = after[line.end() :]
    yield from literal(text)


def _body(text: str, written: Sequence[str], reply: AskResponse) -> Iterator[Node]:
    """Only what staff wrote whole is Markdown. Any other line may hold a user's, a document's or a backend's words."""
    for place, wording in enumerate(written):
        before, found, after = f"\n{text}\n".partition(f"\n{wording}\n")
        if found:
            yield from _body(before, written[place + 1 :], reply)
            yield from markdown(wording)
            yield from _body(after, written[place + 1 :], reply)
            return
    yield from _with_sources(text, reply)


async def shown_reply(reply: AskResponse, replies: Replies) -> Reply:
    answers = [candidate.text for candidate in reply.candidates if candidate.bot in ("faq", SMALL_TALK)]
    own = [text for _, wording in replies for text in wording.values()]
    written = sorted((text for text in (*answers, *own) if text and text in reply.text), key=len, reverse=True)
    # An answer may itself list its follow-ups by number, and then keeps them.
    text = reply.text if reply.outcome == OUTCOME_ANSWERED else _without_choices(reply.text, reply.suggestions)
    nodes = _body(text, written, reply)
    return Reply(
        turn_id=reply.turn_id,
        outcome=Outcome.Name(reply.outcome).removeprefix("OUTCOME_").lower(),
        language=reply.language,
        body=list(nodes) if len(text) <= _SHORT_TEXT else await asyncio.to_thread(list, nodes),
        buttons=list(reply.suggestions),
        thumbs=reply.outcome == OUTCOME_ANSWERED and any(best.bot != SMALL_TALK for best in reply.candidates[:1]),
    )


async def shown_message(message: HandoffMessage) -> dict[str, object]:
    """An agent's reply, or a notice of who has the conversation."""
    sender = "agent" if message.kind == MESSAGE_KIND_REPLY else "notice"
    return {"number": message.number, "from": sender, "body": await asyncio.to_thread(markdown, message.text)}
