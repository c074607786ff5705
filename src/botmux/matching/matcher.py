from dataclasses import dataclass
from pathlib import Path

import numpy as np

from botmux.bots import Trace
from botmux.models.encoder import Encoder
from botmux.release.files import read_array
from botmux.v1.bot_pb2 import Analysis


@dataclass(frozen=True, slots=True)
class Match:
    entry: int
    confidence: float


class Matcher:
    def __init__(self, folder: Path, encoder: Encoder) -> None:
        self._encoder, self._centres = encoder, read_array(folder, "centres")
        encoder.load()

    async def match(self, analysis: Analysis, trace: Trace) -> list[Match]:
        scores = self._centres @ await self._encoder.vector(analysis)
        odds = np.exp(20 * (scores - 0.3))
        return [Match(int(i), float(odds[i] / (1 + odds.sum()))) for i in np.argsort(-scores)[:5]]
