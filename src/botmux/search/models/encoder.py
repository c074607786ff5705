"""The sentence encoder."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from botmux.runtime.release.files import Floats, read_json
from botmux.search.models.onnx_model import Transformer
from botmux.search.models.workers import Workers, usable_cores
from botmux.v1.bot_pb2 import Analysis

# A longer text, or a model wider than MiniLM, would hold up every other turn if it ran on the event loop.
_BRIEF_BYTES, _BRIEF_WIDTH = 200, 384
# Customers repeat each other's messages.
_CACHED_QUERIES = 1024


class Encoder:
    """Gives unit vectors. The model is loaded by `load` or on first use, so a service that needs none pays nothing."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        about = read_json(folder / "about.json")
        self.tag: str = about["tag"]
        self.size: int = about["size"]
        self._workers = Workers("encoder")
        self._encode_query = lru_cache(maxsize=_CACHED_QUERIES)(self.encode)

    @cached_property
    def transformer(self) -> Transformer:
        return Transformer(self.folder)

    @property
    def tokenizer(self) -> Tokenizer:
        return self.transformer.tokenizer

    def load(self) -> None:
        self.encode("")

    def encode(self, text: str) -> Floats:
        return self.transformer.read(text)[1][0]

    def encode_all(self, texts: Sequence[str]) -> Floats:
        """The same vectors as `encode` gives, on every core."""
        self.load()
        with ThreadPoolExecutor(usable_cores()) as pool:
            return np.array(list(pool.map(self.encode, texts)), np.float32).reshape(len(texts), self.size)

    def known(self, analysis: Analysis) -> Floats | None:
        """The query's vector, if someone has already paid for it."""
        embedding = analysis.embedding
        return np.frombuffer(embedding.vector, "<f4") if embedding.encoder == self.tag else None

    async def vector(self, analysis: Analysis) -> Floats:
        """The query's vector. It is kept in the analysis, so that a turn pays for it once."""
        vector = self.known(analysis)
        if vector is None:
            text = analysis.query
            brief = self.size <= _BRIEF_WIDTH and len(text.encode()) <= _BRIEF_BYTES
            vector = await self._workers.run(self._encode_query, text, brief=brief)
            analysis.embedding.encoder, analysis.embedding.vector = self.tag, vector.astype("<f4").tobytes()
        return vector
