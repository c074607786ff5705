"""Records how each document was read, for the console."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from botmux.runtime.release.files import write_json
from botmux.services.reader.building.blocks import Omission
from botmux.services.reader.building.documents import Document

_MOST_SAMPLES, _LONGEST_SAMPLE = 30, 200


def _left_out(omissions: Sequence[Omission]) -> Iterator[dict[str, object]]:
    by_reason: dict[str, list[Omission]] = defaultdict(list)
    for omission in omissions:
        by_reason[omission.reason].append(omission)
    for reason, group in by_reason.items():
        # A running head is shown once, and each page with no text is shown.
        different: dict[str | int, Omission] = {}
        for one in group:
            different.setdefault(one.text or one.page, one)
        samples = [
            {"text": one.text[:_LONGEST_SAMPLE] + "…" * (len(one.text) > _LONGEST_SAMPLE), "page": one.page}
            for one in islice(different.values(), _MOST_SAMPLES)
        ]
        yield {"reason": reason, "count": len(group), "samples": samples}


def write_catalogue(folder: Path, documents: Sequence[Document]) -> None:
    """`start` is the number of a document's first passage in the release."""
    records, start = [], 0
    for document in documents:
        title = document.passages[0].title if document.passages else ""
        summary = {"file": document.file, "title": title, "url": document.url, "passages": len(document.passages)}
        records.append({"summary": summary, "start": start, "left_out": list(_left_out(document.omissions))})
        start += len(document.passages)
    write_json(folder / "documents.json", records)
