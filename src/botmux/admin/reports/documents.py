"""How a release read its documents, from what botmux.services.reader.building.catalogue wrote."""

from itertools import groupby
from typing import Any

from botmux.errors import BotmuxError, NotFoundError
from botmux.messages import tr
from botmux.runtime.release.files import read_json
from botmux.runtime.release.store import Release
from botmux.services.reader.retrieval.passages import PassageFile
from botmux.v1 import console_pb2 as pb

DOCUMENTS_LISTED, PASSAGES_SHOWN = 50, 200


def _catalogue(release: Release) -> list[dict[str, Any]]:
    if "reader" not in release.manifest.parts:
        return []
    try:
        return list(read_json(release.folder / "reader" / "documents.json"))
    except FileNotFoundError:
        raise BotmuxError(
            tr("release {id} has no record of how its documents were read. Build again.", id=release.id)
        ) from None


def _summary(record: dict[str, Any]) -> pb.DocumentSummary:
    return pb.DocumentSummary(**record["summary"], left_out={one["reason"]: one["count"] for one in record["left_out"]})


def list_documents(release: Release, request: pb.ListDocumentsRequest) -> pb.ListDocumentsResponse:
    query = request.query.casefold()
    found = [one for one in _catalogue(release) if query in "{file}\n{title}".format_map(one["summary"]).casefold()]
    listed = found[request.offset : request.offset + DOCUMENTS_LISTED]
    return pb.ListDocumentsResponse(documents=map(_summary, listed), total=len(found))


def get_document(release: Release, request: pb.GetDocumentRequest) -> pb.GetDocumentResponse:
    record = next((one for one in _catalogue(release) if one["summary"]["file"] == request.file), None)
    if record is None:
        raise NotFoundError(tr("release {id} has no document {file!r}", id=release.id, file=request.file[:300]))
    response = pb.GetDocumentResponse(document=_summary(record), left_out=record["left_out"])
    stored = PassageFile(release.folder / "reader" / "passages")
    numbers = range(record["start"], record["start"] + response.document.passages)
    passages = (stored[number].passage for number in numbers[request.offset : request.offset + PASSAGES_SHOWN])
    for headings, group in groupby(passages, lambda passage: passage.headings):
        shown = (pb.ReadPassage(kind=one.kind, quotes=one.quotes, lead=one.lead, page=one.pages[0]) for one in group)
        response.sections.add(headings=headings, passages=shown)
    return response
