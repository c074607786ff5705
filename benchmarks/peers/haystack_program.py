"""Runs in Haystack's environment, in a folder with job.json: `index`, then `serve PORT THRESHOLD`."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import uvloop
from haystack import Document, Pipeline
from haystack.components.joiners import DocumentJoiner
from haystack.components.retrievers.in_memory import InMemoryBM25Retriever, InMemoryEmbeddingRetriever
from haystack.document_stores.in_memory import InMemoryDocumentStore
from haystack_integrations.components.embedders.sentence_transformers import (
    SentenceTransformersDocumentEmbedder,
    SentenceTransformersTextEmbedder,
)
from haystack_integrations.components.rankers.sentence_transformers import SentenceTransformersSimilarityRanker
from measuring.bare_server import serve

_RANKED = 5
# Its default would take a whole Chinese clause for one word.
_TERM = r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+"
_VECTORS = Path("vectors.json")


def _search(job: Any, documents: Any, vectors: dict[str, list[float]]) -> Callable[[str], tuple[str, float]]:
    """Gives a message's first item and its score."""
    store = InMemoryDocumentStore(bm25_tokenization_regex=_TERM, embedding_similarity_function="cosine")
    store.write_documents([Document(content=text, meta={"item": n}, embedding=vectors[text]) for n, text in documents])
    pipeline = Pipeline()
    pipeline.add_component("embedder", SentenceTransformersTextEmbedder(model=job["encoder"], progress_bar=False))
    pipeline.add_component("dense", InMemoryEmbeddingRetriever(store))
    pipeline.add_component("bm25", InMemoryBM25Retriever(store))
    pipeline.add_component("joiner", DocumentJoiner(join_mode="reciprocal_rank_fusion", top_k=_RANKED))
    # On a CPU, padding costs more than a batch saves.
    pipeline.add_component("ranker", SentenceTransformersSimilarityRanker(model=job["ranker"], batch_size=1))
    pipeline.connect("embedder.embedding", "dense.query_embedding")
    for sender, receiver in (("dense", "joiner"), ("bm25", "joiner"), ("joiner", "ranker")):
        pipeline.connect(f"{sender}.documents", f"{receiver}.documents")
    pipeline.warm_up()

    def search(text: str) -> tuple[str, float]:
        found = pipeline.run({"embedder": {"text": text}, "bm25": {"query": text}, "ranker": {"query": text}})
        best = found["ranker"]["documents"][0]
        return best.meta["item"], float(best.score)

    return search


def _index(job: Any) -> None:
    calibration = job["calibration"]
    embedder = SentenceTransformersDocumentEmbedder(model=job["encoder"], batch_size=8, progress_bar=False)
    embedder.warm_up()
    texts = dict.fromkeys(text for _, text in (*job["documents"], *calibration["documents"]))
    embedded = embedder.run([Document(content=text) for text in texts])["documents"]
    vectors = {document.content: document.embedding for document in embedded}
    _VECTORS.write_text(json.dumps(vectors))
    search = _search(job, calibration["documents"], vectors)
    Path("firsts.json").write_text(json.dumps(list(map(search, calibration["messages"]))))


def _serve(job: Any, port: int, threshold: float) -> None:
    search = _search(job, job["documents"], json.loads(_VECTORS.read_bytes()))

    # One message at a time, since PyTorch spreads each over all cores.
    async def choose(text: bytes, context: object) -> bytes:
        item, score = search(text.decode())
        return json.dumps([item, score, score > threshold]).encode()

    uvloop.run(serve(port, choose))


if __name__ == "__main__":
    given = json.loads(Path("job.json").read_bytes())
    if sys.argv[1] == "index":
        _index(given)
    else:
        _serve(given, int(sys.argv[2]), float(sys.argv[3]))
