"""Haystack's hybrid search with a cross-encoder, on the stock models that botmux starts from, behind a bare server."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from huggingface_hub import snapshot_download
from measuring import bare_server, callers
from measuring.load import load
from measuring.processes import Command, Cost, free_port

from botmux.building.training.model_cache import REVISIONS, TUNED
from botmux.search.models.workers import usable_cores

from .items import Item
from .pack import Pack
from .system import Trial
from .thresholds import fitted_threshold

_ENVIRONMENT = {
    "PYTHONPATH": str(Path(__file__).resolve().parent.parent),
    "HAYSTACK_TELEMETRY_ENABLED": "False",
    "HF_HUB_OFFLINE": "1",
    "OMP_NUM_THREADS": str(usable_cores()),
    # Idle threads spin, which would be counted as its CPU time.
    "OMP_WAIT_POLICY": "PASSIVE",
    "OPENBLAS_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
}
_MODEL_FILES = ["*.json", "vocab.txt", "sentencepiece.bpe.model", "model.safetensors"]
_MOST_TO_FIT = 100


def _downloaded(model: str) -> str:
    return snapshot_download(model, revision=REVISIONS.get(model), allow_patterns=_MODEL_FILES)


def _documents(items: Mapping[str, Item]) -> list[tuple[str, str]]:
    return [(name, text) for name, item in items.items() for text in dict.fromkeys(item.documents)]


@dataclass(frozen=True)
class Haystack:
    python: Path

    def takes(self, data: Pack) -> bool:
        return True

    def _command(self, work: Path, command: str, *arguments: object) -> Command:
        words = [self.python, "-m", "peers.haystack_program", command, *arguments]
        return Command(words, work / f"{command}.log", _ENVIRONMENT)

    def build(self, data: Pack, work: Path) -> Cost:
        kept, held = data.calibration(_MOST_TO_FIT)
        job = {
            "encoder": _downloaded(data.stock_encoder),
            "ranker": _downloaded(TUNED[f"support-verifier-{data.language}"]),
            "documents": _documents(data.items),
            "calibration": {"documents": _documents(kept), "messages": [one.text for one in held]},
        }
        (work / "job.json").write_text(json.dumps(job))
        cost = self._command(work, "index").run()
        (work / "threshold").write_text(str(fitted_threshold(held, json.loads((work / "firsts.json").read_bytes()))))
        return cost

    def trials(self, data: Pack, work: Path) -> Iterator[Trial]:
        port = free_port()
        connect = partial(callers.raw, port, bare_server.METHOD, lambda body: data.reply(*json.loads(body)))
        with self._command(work, "serve", port, (work / "threshold").read_text()).serving(bare_server.READY) as server:
            yield Trial("Haystack", load(server, connect, data.messages))
