"""Filtered link prediction of TransE, TransH and TransR: python benchmarks/graph_embeddings.py BOT_FOLDER"""

import argparse
import time
from pathlib import Path

import numpy as np

from botmux.content.files.folder import BotFolder
from botmux.content.settings.bot import Settings
from botmux.content.settings.kg import EmbeddingSettings
from botmux.services.kg.builder import GraphContent, read
from botmux.services.kg.building.embeddings import predict_links, train_embeddings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds kg.csv, kg.ttl or kg.nt")
    parser.add_argument("--held-out", type=int, default=1000)
    parser.add_argument("--size", type=int, default=EmbeddingSettings().size)
    parser.add_argument("--epochs", type=int, default=EmbeddingSettings().epochs)
    options = parser.parse_args()
    content = read(BotFolder(options.folder, print), Settings())
    if not isinstance(content, GraphContent):
        parser.error("the folder has no graph")
    facts = content.facts
    triples = np.random.default_rng(0).permutation(facts.triples)
    held, taught = triples[: options.held_out], triples[options.held_out :]
    # A node that stands in no training fact cannot be predicted by any method.
    held = held[np.isin(held[:, [0, 2]], taught[:, [0, 2]]).all(1)]
    print(f"{len(taught):,} facts to train on, {len(held):,} held out, {len(facts.names):,} nodes to rank")
    for model in ("transe", "transh", "transr"):
        settings = EmbeddingSettings(model=model, size=options.size, epochs=options.epochs)
        started = time.process_time()
        embeddings = train_embeddings(taught, len(facts.names), len(facts.relations), settings, seed=0)
        seconds = time.process_time() - started
        result = predict_links(embeddings, held, triples)
        print(f"{model}: MRR {result.reciprocal_rank:.3f}, hits@10 {result.hits_at_10:.1%}, {seconds:.0f} s of CPU")


if __name__ == "__main__":
    main()
