"""Reads this bot's content."""

from collections.abc import Iterable
from dataclasses import dataclass

from botmux.bots import MAX_DESCRIBED
from botmux.building.context import BuildContext, Content
from botmux.content.folder import BotFolder
from botmux.release.files import write_json
from botmux.services.reader.building.documents import read_documents
from botmux.services.reader.building.keys import with_keys
from botmux.services.reader.building.questions import made_up_questions
from botmux.services.reader.passages import Passage, write_passages
from botmux.services.reader.terms import terms_of
from botmux.settings.bot import Settings
from botmux.training.postings import bm25_matrix, write_postings


@dataclass(frozen=True)
class Documents(Content):
    passages: list[Passage]

    def texts(self) -> Iterable[str]:
        for passage in self.passages:
            yield "\n".join((*passage.headings, passage.lead, *passage.quotes))

    def build(self, context: BuildContext) -> list[str]:
        keyed = with_keys(self.passages, context.rewriter.prepare)
        write_passages(context.out / "passages", keyed)
        write_postings(context.out / "postings", *bm25_matrix(terms_of(one.whole) for one in keyed))
        titles = {passage.file: passage.title for passage in self.passages}
        write_json(
            context.out / "questions.json", made_up_questions(keyed, titles, MAX_DESCRIBED, context.settings.seed)
        )
        return [f"{len(keyed):,} passages from {len(titles):,} documents"]


def read(folder: BotFolder, settings: Settings) -> Content | None:
    passages = read_documents(folder)
    return Documents(passages) if passages else None
