"""Static word vectors: what a word means, in microseconds."""

from pathlib import Path

from botmux.language.embeddings import EmbeddingTable
from botmux.runtime.release.files import read_array, read_json
from botmux.search.models.encoder import Encoder


class WordVectors(EmbeddingTable):
    """Looked up by word where there is a list of words, else by the encoder's piece."""

    def __init__(self, folder: Path, encoder: Encoder) -> None:
        super().__init__(read_array(folder, "vectors"))
        listed = folder / "words.json"
        self._rows = {word: row for row, word in enumerate(read_json(listed))} if listed.exists() else None
        self._encoder = encoder

    def _rows_of(self, text: str) -> list[int]:
        if self._rows is None:
            pieces = self._encoder.tokenizer.encode(text, add_special_tokens=False)
            return [row for row, piece in zip(pieces.ids, pieces.tokens, strict=True) if piece != "▁"]
        parts = [text] if text in self._rows or text.isascii() else text
        return [self._rows[part] for part in parts if part in self._rows]
