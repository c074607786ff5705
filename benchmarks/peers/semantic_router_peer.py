"""semantic-router, given botmux's encoder and put behind a bare gRPC server."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from measuring import bare_server, callers
from measuring.load import load
from measuring.processes import Command, Cost, free_port
from measuring.product import default_encoder

from botmux.language.detection import languages_of

from .faq_set import FaqSet
from .system import Trial, reply

_ENVIRONMENT = {
    "PYTHONPATH": str(Path(__file__).resolve().parent.parent),
    "HF_HUB_DISABLE_TELEMETRY": "1",
    # Idle BLAS threads spin, which would be counted as its CPU time.
    "OPENBLAS_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
}
# Its default for BM25 knows few Chinese characters.
_ENGLISH_TOKENIZER, _CHINESE_TOKENIZER = "google-bert/bert-base-uncased", "google-bert/bert-base-multilingual-cased"


@dataclass(frozen=True)
class SemanticRouter:
    python: Path
    hybrid: bool

    def _command(self, work: Path, command: str, *arguments: object, **environment: str) -> Command:
        words = [self.python, "-m", "peers.semantic_router_program", command, *arguments]
        return Command(words, work / f"{command}.log", _ENVIRONMENT | environment)

    def build(self, data: FaqSet, work: Path) -> Cost:
        kept, held = data.calibration()
        tokenizer = _CHINESE_TOKENIZER if "zh" in languages_of(data.texts) else _ENGLISH_TOKENIZER
        encoder = str(default_encoder(data.texts))
        job = {"encoder": encoder, "tokenizer": self.hybrid and tokenizer, "routes": data.questions}
        (work / "job.json").write_text(json.dumps(job))
        (work / "calibration.json").write_text(json.dumps({"routes": kept, "labelled": held}))
        return self._command(work, "fit").run()

    def trials(self, data: FaqSet, work: Path) -> Iterator[Trial]:
        port = free_port()
        connect = partial(callers.raw, port, bare_server.METHOD, lambda body: reply(*json.loads(body)))
        with self._command(work, "serve", port, HF_HUB_OFFLINE="1").serving(bare_server.READY) as server:
            yield Trial("semantic-router" + ", hybrid" * self.hybrid, load(server, connect, data.messages))
