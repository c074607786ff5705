"""How the columns that botmux writes are headed. `botmux.content.entries` reads each back, in either language."""

from botmux.messages import Lazy, terms

_HEADERS = terms(
    *(Lazy("id"), Lazy("question"), Lazy("similar question"), Lazy("answer"), Lazy("category"), Lazy("follow ups")),
    *(Lazy("only for"), Lazy("from"), Lazy("until"), Lazy("urgent"), Lazy("not for"), Lazy("exported")),
)


def header_of(column: str) -> str:
    return str(_HEADERS[column])
