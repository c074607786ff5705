"""Rewrites imported follow-ups into a form that a sheet can store and its bot can resolve."""

from botmux.content.editing.entries import MAX_FOLLOW_UPS, checked_follow_ups
from botmux.content.importing.draft import ImportedBot
from botmux.messages import tr
from botmux.v1.content_pb2 import Entry


def _stays_whole(text: str) -> bool:
    try:
        return checked_follow_ups([text]) == [text]
    except ValueError:
        return False


def _fit(entry: Entry, draft: ImportedBot, faq: dict[str, Entry], chitchat: dict[str, Entry]) -> None:
    fitting = []
    for text in entry.follow_ups:
        # The FAQ does not know chit-chat's ids. A question names an entry as well as its id does.
        if text in faq:
            names = [text, *faq[text].questions]
        else:
            names = list(chitchat[text].questions) if text in chitchat else [text]
        if name := next(filter(_stays_whole, names), ""):
            fitting.append(name)
        else:
            draft.report.lost(tr("Buttons that are too long, or have several lines."), f"{entry.id}: {text[:80]}")
    for text in fitting[MAX_FOLLOW_UPS:]:
        draft.report.lost(tr("Buttons after an entry's first {limit}.", limit=MAX_FOLLOW_UPS), f"{entry.id}: {text}")
    entry.follow_ups[:] = fitting[:MAX_FOLLOW_UPS]


def fit_follow_ups(draft: ImportedBot) -> None:
    faq, chitchat = ({entry.id: entry for entry in entries} for entries in (draft.faq, draft.chitchat))
    for entry in (*draft.faq, *draft.chitchat):
        _fit(entry, draft, faq, chitchat)
