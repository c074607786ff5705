"""Turns QnA Maker's pairs into entries."""

import re
from collections.abc import Collection, Sequence
from itertools import count

from botmux.content.importing.draft import ImportedBot
from botmux.content.importing.qna.contexts import Contexts
from botmux.content.importing.qna.pairs import Pair, Prompt
from botmux.content.importing.report import Report
from botmux.language.folding import fold
from botmux.language.keys import exact_key
from botmux.messages import tr
from botmux.v1.content_pb2 import Entry

# Metadata that says what a pair is about, or that Microsoft's tools add. Any other may say who is allowed to see it.
_LABEL = re.compile(
    r"category|subcategory|topic|section|tags?|editorial|dialogname|explicitlytaggedheading|generatedfromtable"
    r"|system_metadata_.*"
)
_LABELS_COLUMN = "labels"
_SEPARATORS = re.compile(r"[\s,;&|=:!<>、]+")
_CHITCHAT = re.compile(r"chit[\W_]?chat", re.IGNORECASE)


def _ids(pairs: Sequence[Pair]) -> list[str]:
    """A pair keeps its id, unless it has none or an earlier pair has the same."""
    unused = {pair.id for pair in pairs if pair.id}
    taken = set(unused)
    fresh = (number for number in map(str, count(1)) if number not in taken)
    ids = []
    for pair in pairs:
        ids.append(pair.id if pair.id in unused else next(fresh))
        unused.discard(pair.id)
    return ids


def _target_key(target: str) -> str:
    # A link spells the spaces of a question as hyphens.
    return "?" + exact_key(fold(target[1:].replace("-", " "))) if target.startswith("?") else target


def _links(pairs: Sequence[Pair], report: Report) -> list[list[tuple[Prompt, int]]]:
    """Each pair's prompts, with the index of the pair that they lead to. One in the same file is preferred."""
    targets: dict[tuple[str, str], int] = {}
    by_question = any(prompt.target.startswith("?") for pair in pairs for prompt in pair.prompts)
    for index, pair in enumerate(pairs):
        for target in (pair.id, *(f"?{question}" for question in pair.questions if by_question)):
            targets.setdefault((pair.place.file, _target_key(target)), index)
            targets.setdefault(("", _target_key(target)), index)
    links: list[list[tuple[Prompt, int]]] = [[] for _ in pairs]
    for pair, own in zip(pairs, links, strict=True):
        for prompt in pair.prompts:
            key = _target_key(prompt.target)
            found = targets.get((pair.place.file, key), targets.get(("", key))) if key else None
            if found is None:
                report.lost(tr("Prompts that lead to no pair."), f"{pair.place}: {prompt.text}")
            else:
                own.append((prompt, found))
    return links


def _whole(pair: Pair, report: Report) -> bool:
    """Tidies the pair, and says whether it has both a question and an answer."""
    pair.questions = list(dict.fromkeys(filter(None, pair.questions)))
    if pair.questions and pair.prompts and not pair.answer:
        report.changed(tr("These had prompts and no answer. Their question is now their answer."), pair.place)
        pair.answer = pair.questions[0]
    if not (pair.questions and pair.answer):
        report.lost(tr("Pairs with no question or no answer."), pair.place)
    return bool(pair.questions and pair.answer)


def _sendable(text: str, report: Report) -> str:
    """Removes the separators of `only for` from a name or value. They would split it, and so widen the audience."""
    plain = _SEPARATORS.sub(" ", fold(text)).strip() or "-"
    if plain != fold(text):
        report.to_do(tr("Send this metadata as it is now spelled."), f"{text} → {plain}")
    return plain


def _metadata(pair: Pair, limits: Collection[str] | None, report: Report) -> tuple[dict[str, list[str]], list[str]]:
    """The limits and the labels. QnA Maker compares both names and values in lower case."""
    only_for: dict[str, list[str]] = {}
    labels = []
    for name, value in ((name.lower(), value.lower()) for name, value in pair.metadata):
        if name in limits if limits is not None else not _LABEL.fullmatch(name):
            only_for.setdefault(_sendable(name, report), []).append(_sendable(value, report))
            remark = tr(
                "Send this metadata with each request: an entry that is limited by it is hidden from a request without"
                " it. If it is only a label, import again with --only-for."
            )
            report.to_do(remark, name)
        else:
            labels.append(f"{name}={value}")
            report.changed(tr("This metadata limits nothing, and stands in the column `labels`. See --only-for."), name)
    return only_for, labels


def add_pairs(draft: ImportedBot, read: Sequence[Pair], limits: Collection[str] | None) -> None:
    """`limits` are the names of the metadata that says who may see a pair. None takes all but the usual labels."""
    report = draft.report
    pairs = [pair for pair in read if _whole(pair, report)]
    if pairs:
        draft.other_columns.append(_LABELS_COLUMN)
    ids, links = _ids(pairs), _links(pairs, report)
    metadata = [_metadata(pair, limits, report) for pair in pairs]
    contexts = Contexts(pairs, links, [only_for for only_for, _ in metadata])
    for index, (pair, (own_limits, labels)) in enumerate(zip(pairs, metadata, strict=True)):
        questions, leading = contexts.questions(index), contexts.leading(index)
        if not questions:
            report.lost(tr("Context-only pairs that no prompt leads to."), pair.place)
            continue
        if contexts.is_context_only(index):
            remark = tr("Context-only pairs can be asked at any time. Their questions now begin with their parent's.")
            report.changed(remark, f"{ids[index]}: {questions[0]}")
        else:
            for _, prompt in leading:
                if prompt.text and _target_key(f"?{prompt.text}") != _target_key(f"?{questions[0]}"):
                    remark = tr("These prompts now show the first question of the entry that they lead to.")
                    report.changed(remark, f"{prompt.text} → {questions[0]}")
        only_for = contexts.only_for(index)
        if only_for != own_limits:
            report.changed(tr("These context-only pairs now have the limits of their parent too."), ids[index])
        follow_ups = list(dict.fromkeys(ids[target] for _, target in links[index]))
        entry = Entry(id=ids[index], questions=questions, answers=[pair.answer], follow_ups=follow_ups)
        entry.only_for = "; ".join(f"{name}={'|'.join(values)}" for name, values in only_for.items())
        entry.other_columns[_LABELS_COLUMN] = "; ".join(labels)
        small_talk = any(map(_CHITCHAT.search, (pair.source, *labels))) and not (follow_ups or leading or only_for)
        (draft.chitchat if small_talk else draft.faq).append(entry)
