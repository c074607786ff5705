"""Build time, latency and memory as the documents grow.

PACK holds bot/docs/ and dev.jsonl. Its documents are padded with ones whose paragraphs are two random sentences of
theirs. That repeats words more than real documents do: the vocabulary is smaller, and the postings are longer.
"""

import random
from functools import partial
from pathlib import Path

from measuring.growth import grow, growth_parser
from measuring.product import copy_content, sample_cases

from botmux.content.files.folder import BotFolder
from botmux.services.reader.building.documents import read_documents

PARAGRAPHS_IN_FILE = 100


def write_documents(pack: Path, bot: Path, passages: int, messages: int) -> dict[str, list[str]]:
    copy_content(pack / "bot/docs", bot / "docs")
    chance, own = random.Random(0), read_documents(BotFolder(bot, print))
    if passages < len(own):
        raise SystemExit(f"error: {pack} has {len(own):,} passages, so no size can be less.")
    sentences = [quote for passage in own for quote in passage.quotes]
    for start in range(len(own), passages, PARAGRAPHS_IN_FILE):
        paragraphs = (" ".join(chance.sample(sentences, 2)) for _ in range(min(PARAGRAPHS_IN_FILE, passages - start)))
        (bot / f"docs/padding-{start}.md").write_text("\n\n".join(paragraphs), "utf-8")
    return {"question": [case.text for case in sample_cases(pack / "dev.jsonl", messages)]}


if __name__ == "__main__":
    parser = growth_parser(__doc__, (1_000, 10_000, 100_000))
    parser.add_argument("pack", metavar="PACK", type=Path)
    options = parser.parse_args()
    grow("passages", partial(write_documents, options.pack), options)
