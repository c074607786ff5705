"""semantic-router, given the stock encoder that botmux starts from, and put behind a bare gRPC server."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from measuring import bare_server, callers
from measuring.load import load
from measuring.processes import Command, Cost, free_port
from measuring.report import progress

from botmux.building.training.model_cache import exported

from .items import Item
from .pack import Pack
from .system import Trial

_ENVIRONMENT = {
    "PYTHONPATH": str(Path(__file__).resolve().parent.parent),
    "HF_HUB_DISABLE_TELEMETRY": "1",
    # Idle BLAS threads spin, which would be counted as its CPU time.
    "OPENBLAS_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
}
# Its default for BM25 knows few Chinese characters.
_ENGLISH_TOKENIZER, _CHINESE_TOKENIZER = "google-bert/bert-base-uncased", "google-bert/bert-base-multilingual-cased"
_MOST_TO_FIT = 500


def _routes(items: Mapping[str, Item]) -> dict[str, list[str]]:
    return {name: item.utterances for name, item in items.items()}


@dataclass(frozen=True)
class SemanticRouter:
    python: Path
    hybrid: bool

    def takes(self, data: Pack) -> bool:
        return True

    def _command(self, work: Path, command: str, *arguments: object, **environment: str) -> Command:
        words = [self.python, "-m", "peers.semantic_router_program", command, *arguments]
        return Command(words, work / f"{command}.log", _ENVIRONMENT | environment)

    def build(self, data: Pack, work: Path) -> Cost:
        kept, held = data.calibration(_MOST_TO_FIT)
        tokenizer = _CHINESE_TOKENIZER if data.language == "zh" else _ENGLISH_TOKENIZER
        encoder = str(exported("encoder", data.stock_encoder, Path(), progress))
        job = {"encoder": encoder, "tokenizer": self.hybrid and tokenizer, "routes": _routes(data.items)}
        (work / "job.json").write_text(json.dumps(job))
        labelled = [(one.text, one.right[0] if one.right else None) for one in held]
        (work / "calibration.json").write_text(json.dumps({"routes": _routes(kept), "labelled": labelled}))
        return self._command(work, "fit").run()

    def trials(self, data: Pack, work: Path) -> Iterator[Trial]:
        port = free_port()
        connect = partial(callers.raw, port, bare_server.METHOD, lambda body: data.reply(*json.loads(body)))
        with self._command(work, "serve", port, HF_HUB_OFFLINE="1").serving(bare_server.READY) as server:
            yield Trial("semantic-router" + ", hybrid" * self.hybrid, load(server, connect, data.messages))
