"""Tells the user what an import could not carry over as it was."""

from collections.abc import Iterator

from botmux.messages import Lazy, tr

_TO_DO, _LOST, _CHANGED = _HEADINGS = (Lazy("To do"), Lazy("Not carried over"), Lazy("Changed"))


class Report:
    """Things with the same remark are listed together, so that a large import stays readable."""

    def __init__(self) -> None:
        self._remarks: dict[Lazy, dict[str, dict[str, None]]] = {heading: {} for heading in _HEADINGS}

    def _add(self, heading: Lazy, remark: str, subject: object) -> None:
        shown = "".join(character if character.isprintable() else " " for character in str(subject))
        self._remarks[heading].setdefault(remark, {})[shown] = None

    def to_do(self, remark: str, subject: object) -> None:
        self._add(_TO_DO, remark, subject)

    def lost(self, remark: str, subject: object) -> None:
        self._add(_LOST, remark, subject)

    def changed(self, remark: str, subject: object) -> None:
        self._add(_CHANGED, remark, subject)

    def lines(self, most: int | None = None) -> Iterator[str]:
        """`most` is how many subjects are named under each remark."""
        for heading, remarks in self._remarks.items():
            if remarks:
                yield from ("", str(heading))
            for remark, subjects in remarks.items():
                named = list(subjects)[:most]
                yield f"  {remark}"
                yield from (f"    - {subject}" for subject in named)
                if len(subjects) > len(named):
                    yield tr("    and {count:,} more", count=len(subjects) - len(named))
