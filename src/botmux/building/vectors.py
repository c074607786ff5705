"""Remembers the sentence vectors of a bot's content between builds."""

import hashlib
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from botmux.messages import tr
from botmux.runtime.release.files import Floats
from botmux.search.models.encoder import Encoder

# Vectors are stored, and progress is shown, after each fiftieth of the work, or each this many texts if that is more.
_LEAST_CHUNK = 200


class VectorCache:
    def __init__(self, folder: Path, encoder: Encoder, progress: Callable[[str], None]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._path = folder / f"vectors-v1-{encoder.tag}.db"
        self._encoder = encoder
        self._progress = progress

    def __call__(self, texts: Sequence[str]) -> Floats:
        """A row for each folded text, equal to what the encoder gives when serving."""
        keys = {text: hashlib.blake2b(text.encode(), digest_size=16).digest() for text in texts}
        with closing(sqlite3.connect(self._path, timeout=60)) as db:
            db.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
            rows = {
                text: db.execute("SELECT vector FROM vectors WHERE key = ?", (key,)).fetchone()
                for text, key in keys.items()
            }
            found = {text: row[0] for text, row in rows.items() if row}
            missing = [text for text in keys if text not in found]
            step = max(_LEAST_CHUNK, len(missing) // 50)
            for start in range(0, len(missing), step):
                if len(missing) > step:
                    self._progress(
                        tr("encoding {start:,} of {count:,} {count:text|texts}", start=start, count=len(missing))
                    )
                chunk = missing[start : start + step]
                found |= zip(chunk, (vector.tobytes() for vector in self._encoder.encode_all(chunk)), strict=True)
                with db:
                    db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", [(keys[t], found[t]) for t in chunk])
        data = bytearray().join(found[text] for text in texts)
        return np.frombuffer(data, np.float32).reshape(len(texts), self._encoder.size)
