"""Builds bots from the held-out businesses, and records what their bots propose for each message."""

import asyncio
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from botmux.building.build import build
from botmux.content.settings.bot import ENGLISH_ENCODER, MULTILINGUAL_ENCODER
from botmux.language.detection import Language
from botmux.language.folding import fold
from botmux.language.lexicon.stop_words import STOP_WORDS
from botmux.language.words import words
from botmux.router.building.verifier import variant_of
from botmux.router.policy.features import Option, options_of
from botmux.router.policy.proposals import Proposals
from botmux.router.policy.routing import route_of
from botmux.router.policy.rules import Ruling
from botmux.router.policy.situation import Message as Typed
from botmux.router.policy.situation import Situation
from botmux.runtime.bots import Trace
from botmux.runtime.release.store import Release
from botmux.runtime.wiring.assistant import open_assistant
from scripts.verifier import public
from scripts.verifier.batches import untitled
from scripts.verifier.bots import stands_for, write_bot
from scripts.verifier.corpus import MANUALS, Business, Item, Message, read_corpus
from scripts.verifier.tune import with_strays

_UNANSWERABLE_ODDS = 3 / 7
_TINY = 3
# These were written to fool a matcher of questions. With no answers to read, a fit to them trusts it too little.
_MINIMAL_PAIRS = ("hardware", "supermarket", "wedding")


@dataclass(frozen=True)
class Case:
    business: str
    variant: str
    text: str
    query: str
    options: list[Option]
    # For each option, whether it answers the message. An answerable message may have none that does.
    right: list[bool]
    answerable: bool
    # Its weight in the fit.
    count: float = 1


def _questions_only(business: Business) -> Business:
    """The FAQ alone, with answers that say nothing of their subject."""
    numbers = {old: new for new, old in enumerate(n for n, item in enumerate(business.items) if item.bot == "faq")}
    messages = [replace(m, item=numbers[m.item]) for m in business.messages if m.item in numbers and not m.by_answer]
    return Business(
        f"{business.name}-bare", business.language, [replace(business.items[n], text="") for n in numbers], messages
    )


def _tiny(business: Business, start: int) -> Business:
    """A few entries without answers. With so few rivals, the matcher is sure of whatever is worded like one."""
    bare = _questions_only(business)
    kept = range(start, start + _TINY)
    own = [replace(m, item=m.item - start) for m in bare.messages if m.item in kept]
    return Business(f"{business.name}-{start}-bare", business.language, [bare.items[n] for n in kept], own)


def _articles_only(business: Business) -> Business:
    """The same content as a help centre, in which each entry is a section."""
    kept = [n for n, item in enumerate(business.items) if item.bot in ("faq", "reader")]
    items = [business.items[n] for n in kept]
    items = [Item("reader", ["FAQ", item.names[0]], item.text) if item.bot == "faq" else item for item in items]
    messages = [replace(m, item=kept.index(m.item)) for m in business.messages if m.item in kept]
    return Business(f"{business.name}-articles", business.language, items, messages)


def _untitled(business: Business) -> Business:
    """The same content as notes, one to a file, with no headings."""
    articles = _articles_only(business)
    items = [untitled(item, number) for number, item in enumerate(articles.items)]
    return replace(articles, name=f"{business.name}-untitled", items=items)


def with_keywords(business: Business, chance: random.Random) -> Business:
    """Adds single words that several titles have. Such a message means any one of those, which nobody can tell."""
    holding: dict[str, list[int]] = {}
    for number, item in enumerate(business.items):
        title = item.names[-1] if item.bot == "reader" else item.names[0] * (item.bot == "faq")
        for word in sorted(set(words(fold(title))) - STOP_WORDS):
            holding.setdefault(word, []).append(number)
    shared = [(word, items) for word, items in holding.items() if len(items) > 2 and len(word) > 1]
    added = (Message(word, chance.choice(items)) for word, items in chance.sample(shared, min(len(shared), 6)))
    return replace(business, messages=[*business.messages, *added])


def _encyclopedia(data: Path, chance: random.Random) -> Business:
    business, found = Business("encyclopedia", "zh"), chance.sample(list(public.paragraphs(data, held_out=True)), 70)
    for number, (title, text, asked) in enumerate(found):
        if number < 56:
            business.items.append(Item("reader", [title], text))
        business.messages += (Message(question, number % 56, number < 56, span=span) for question, span in asked[:3])
    return business


def _together(name: str, parts: Sequence[Business]) -> Business:
    """One assistant with several bots that each have many examples, where the router's classifier has much to say."""
    whole = Business(name, parts[0].language)
    for part in parts:
        whole.messages += (replace(message, item=message.item + len(whole.items)) for message in part.messages[::2])
        whole.items += part.items
    return whole


def _tasks(name: str, language: Language, every: public.Intents, asked: int, chance: random.Random) -> Business:
    tasks = public.intent_business(name, language, "task", every, 30, asked, chance)
    return replace(tasks, items=[replace(item, names=[item.names[0], *item.names]) for item in tasks.items])


def held_out(data: Path, language: Language) -> Iterator[tuple[Business, str]]:
    """Each business, and the encoder to build it with. Empty leaves that to the build."""
    chance, stock = random.Random(0), MULTILINGUAL_ENCODER if language == "zh" else ENGLISH_ENCODER
    businesses = [with_strays(business, chance) for business in read_corpus(language) if business.held_out]
    businesses = [with_keywords(business, random.Random(0)) for business in businesses]
    yield from ((business, "") for business in businesses)
    large = [one for one in businesses if len(one.messages) > 140 and any(item.bot == "faq" for item in one.items)]
    whole = [business for business in large if business.row_kind]
    bare = [one for one in large if one not in whole[2:] and one.name.partition("-")[0] not in _MINIMAL_PAIRS]
    yield from ((_questions_only(business), "") for business in bare)
    narrow = [one for one in large if one.name.partition("-")[0] in _MINIMAL_PAIRS]
    yield from ((_tiny(one, start), "") for one in narrow for start in range(0, 4 * _TINY, _TINY))
    yield _articles_only(whole[2]), ""
    manuals = [business for business in businesses if business.name in MANUALS]
    yield from ((_untitled(business), "") for business in (*whole[:2], *manuals[1:]))
    yield from ((replace(business, name=f"{business.name}-stock"), stock) for business in whole[3:5])
    people = public.intents(data, language, held_out=True)
    # MASSIVE's intents are so broad that a few examples of one do not ask what its other messages do.
    for shots in (10, 40) if language == "zh" else (1, 3, 10, 40):
        yield (
            public.intent_business(
                f"intents-{shots}-{language}", language, "faq", people, shots, 200 // len(people), chance
            ),
            "",
        )
    if language == "zh":
        prose = _encyclopedia(data, chance)
        yield prose, ""
    else:
        prose = next(business for business in businesses if business.name == "histories-en")
        yield _tasks("tasks-en", "en", public.read_tasks(data / "packs/snips/bot/tasks.yaml"), 20, chance), ""
    names, talk = list(people), public.intents(data, language, held_out=True, small_talk=True)
    asked, done = ({name: people[name] for name in names[start::2]} for start in (0, 1))
    parts = [
        public.intent_business("", language, "faq", asked, 30, 200 // len(asked), chance),
        _tasks("", language, done, 200 // len(done), chance),
        public.intent_business("", language, "chitchat", talk, 10, 4, chance),
    ]
    yield _together(f"together-{language}", [*parts, prose]), ""


def weighted(cases: Sequence[Case]) -> list[Case]:
    """Of one business. People's own writing and long manuals are scarce, so they count for more.

    Some businesses were written with more near misses than a real one gets. Those count for less, except where there
    are no answers to read, and the verifier needs the caution.
    """
    name, answerable = cases[0].business, fmean(case.answerable for case in cases)
    usual = 3 if name.startswith(("intents", "tasks", "encyclopedia", "together", *MANUALS)) else 1
    near_miss = 1 if name.endswith("-bare") else min(1, _UNANSWERABLE_ODDS * answerable / (1 - answerable))
    return [replace(case, count=usual * (1 if case.answerable else near_miss)) for case in cases]


def built(business: Business, encoder: str, work: Path) -> Release:
    write_bot(business, work / business.name, encoder)
    return build(work / business.name, lambda line: None, lambda line: None)


def cases_of(business: Business, release: Release) -> list[Case]:
    async def collect() -> list[Case]:
        found = []
        async with open_assistant(release) as assistant:
            deployment = assistant.conversations.traffic.stable
            for message in business.messages:
                analysis = deployment.models.analyzer.analyse(message.text)
                situation = Situation(Typed.typed(message.text), 0)
                proposals = Proposals(deployment, situation, analysis, Ruling(), Trace("", False))
                shares = (await route_of(proposals)).shares
                made = await proposals.of_all(shares)
                options = [one for name, own in made.items() if own for one in options_of(name, own, shares[name])]
                wanted = message.item, business.items[message.item], message.span
                right = [
                    message.answerable and bool(one.candidate and stands_for(one.candidate, *wanted)) for one in options
                ]
                found.append(
                    Case(
                        business.name,
                        variant_of(deployment.settings),
                        message.text,
                        analysis.query,
                        options,
                        right,
                        message.answerable,
                    )
                )
        return found

    return asyncio.run(collect())
