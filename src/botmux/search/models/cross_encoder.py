"""The verifier's cross-encoder: how well a text answers a message.

Attention goes one way: the message's tokens attend to the text's, and never the reverse. A text's keys and values are
therefore the same for every message and are cached, so a pair costs about what encoding the message does.
"""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from botmux.language.rewriting import Rewriter
from botmux.runtime.release.files import read_json
from botmux.search.models.onnx_model import OnnxModel

MESSAGE_TOKENS = 64
TEXT_TOKENS = 128
# About 0.7 MB each for a text of 50 tokens.
_CACHED_TEXTS = 128
# A turn meets a pair again when it asks more bots, and customers repeat each other's messages.
_CACHED_SCORES = 4096


def message_ids(tokenizer: Tokenizer, message: str) -> list[int]:
    """A long message loses its middle, since people put what they want first or last."""
    ids: list[int] = tokenizer.encode(message).ids
    head = MESSAGE_TOKENS // 3
    return ids if len(ids) <= MESSAGE_TOKENS else ids[:head] + ids[head - MESSAGE_TOKENS :]


def text_ids(tokenizer: Tokenizer, text: str) -> list[int]:
    ids: list[int] = tokenizer.encode(text).ids
    return ids if len(ids) <= TEXT_TOKENS else ids[: TEXT_TOKENS - 1] + ids[-1:]


class CrossEncoder:
    """Reads a folder that botmux.building.training.transformers.export_verifier wrote."""

    def __init__(self, folder: Path, rewriter: Rewriter) -> None:
        self._prepare = rewriter.prepare
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._model = OnnxModel(folder / "model.onnx")
        self._no_text = np.zeros(read_json(folder / "about.json")["empty_cache"], np.float16)
        self._cache_of = lru_cache(maxsize=_CACHED_TEXTS)(self._encode_text)
        self.score = lru_cache(maxsize=_CACHED_SCORES)(self._score)

    def _run(self, ids: list[int], is_text: bool, cache: NDArray[Any]) -> list[Any]:
        return self._model.run(ids=np.array(ids, np.int64), is_text=np.array([is_text], np.int64), cache=cache)

    def _encode_text(self, text: str) -> NDArray[Any]:
        cache: NDArray[Any] = self._run(text_ids(self._tokenizer, self._prepare(text)), True, self._no_text)[1]
        return cache

    def _score(self, message: str, text: str) -> float:
        """The log-odds that a text, as typed, answers an analysed message's query."""
        return float(self._run(message_ids(self._tokenizer, message), False, self._cache_of(text))[0][0])
