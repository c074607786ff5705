"""Builds the reader from docs/."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import ClassVar

from botmux.building.context import BuildContext, Content
from botmux.content.files.folder import BotFolder
from botmux.content.settings.bot import Settings
from botmux.content.wordings.items import Item
from botmux.language.detection import Language
from botmux.language.parts_of_speech import write_parts_of_speech
from botmux.messages import tr
from botmux.runtime.bots import MAX_DESCRIBED
from botmux.runtime.release.files import write_json
from botmux.services.reader.building.catalogue import write_catalogue
from botmux.services.reader.building.clicks import Click, read_clicks
from botmux.services.reader.building.documents import Document, documents_in
from botmux.services.reader.building.index import write_dense, write_index
from botmux.services.reader.building.keys import with_keys
from botmux.services.reader.building.products import subject_of, write_products
from botmux.services.reader.building.questions import synthetic_questions
from botmux.services.reader.building.sections import section_items, write_sections
from botmux.services.reader.retrieval.passages import KeyedPassage, Passage
from botmux.services.reader.retrieval.question import ReaderQuery
from botmux.services.reader.retrieval.search import Searcher

# A language with less of the passages than this is read by the other's model, and costs no memory for its own.
_MIN_SHARE = 0.02


def _add_shipped(context: BuildContext, *names: str) -> None:
    for name in names:
        (context.out / name).write_bytes((files("botmux.services.reader") / "data" / name).read_bytes())


def _add_readers(context: BuildContext, passages: Sequence[KeyedPassage]) -> dict[Language, str]:
    """The model for each language, or "" for the shipped one."""
    settings = context.settings.reader
    models: dict[Language, str] = {"en": settings.english_model, "zh": settings.chinese_model}
    counts = Counter(keyed.language for keyed in passages)
    used = {
        language: models[language] for language, count in counts.most_common() if count >= _MIN_SHARE * len(passages)
    }
    for language, model in used.items():
        if model:
            context.add_model("reader", model, context.out / language)
        else:
            _add_shipped(context, "spans-zh.onnx", "spans-zh.json")
            write_parts_of_speech(context.out, "codes", "tags")
    _add_shipped(context, "ranker-en.onnx", "ranker-zh.onnx")
    return used


@dataclass(frozen=True)
class Documents(Content):
    uses_names: ClassVar[bool] = True
    passages: list[Passage]
    clicks: list[Click]
    documents: list[Document]

    def texts(self) -> Iterable[str]:
        for passage in self.passages:
            yield "\n".join(dict.fromkeys((passage.title, *passage.headings, passage.lead, *passage.quotes)))

    def items(self) -> Iterable[Item]:
        return section_items(with_keys(self.passages, str))

    def build(self, context: BuildContext) -> list[str]:
        out, retrieval = context.out, context.settings.reader.retrieval
        context.progress(tr("indexing {count:,} {count:passage|passages}", count=len(self.passages)))
        keyed = with_keys(self.passages, context.rewriter.prepare)
        write_index(out, keyed, retrieval)
        write_catalogue(out, self.documents)
        write_sections(keyed, context)
        if retrieval.dense:
            write_dense(out, keyed, context.vectors)
        if retrieval.expansion == "neural":
            self._train_expansion(context)
        products = write_products(out, keyed, context.names, context.rewriter.prepare)
        subjects = {file: subject_of(title, file) for file, title in {p.file: p.title for p in self.passages}.items()}
        write_json(out / "questions.json", synthetic_questions(keyed, subjects, MAX_DESCRIBED, context.settings.seed))
        models = _add_readers(context, keyed)
        write_json(out / "about.json", {"readers": {key: bool(name) for key, name in models.items()}})
        manuals = tr(", with manuals for {count:,} {count:product|products}", count=len(products)) if products else ""
        return [
            tr(
                "{count:,} {count:passage|passages} from {subjects:,} {subjects:document|documents}{manuals}",
                count=len(keyed),
                subjects=len(subjects),
                manuals=manuals,
            ),
            *(
                tr("{language} is read by {model}", language=language, model=model or tr("the shipped span model"))
                for language, model in models.items()
            ),
        ]

    def _train_expansion(self, context: BuildContext) -> None:
        from botmux.services.reader.building.relevance import write_relevance_network  # Imports PyTorch.

        context.progress(tr("training query expansion, with {count:,} {count:click|clicks}", count=len(self.clicks)))
        searcher = Searcher(context.out, context.settings.reader.retrieval.model_copy(update={"expansion": "none"}))
        clicks = [
            (ReaderQuery.of("", context.rewriter.prepare(one.question), ()).terms, one.passages) for one in self.clicks
        ]
        write_relevance_network(context.out / "relevance", searcher, clicks, context.settings.seed)


def read(folder: BotFolder, settings: Settings) -> Content | None:
    documents = documents_in(folder)
    passages = [passage for document in documents for passage in document.passages]
    if not passages:
        return None
    learns = settings.reader.retrieval.expansion == "neural"
    return Documents(passages, read_clicks(folder, passages) if learns else [], documents)
