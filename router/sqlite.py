"""Opens one of the router's SQLite files."""

import sqlite3
from pathlib import Path

from botmux.errors import BotmuxError


def open_database(path: Path | str, schema: str, version: int) -> sqlite3.Connection:
    """It holds what users said, so only its owner may read it. Each statement commits by itself."""
    if isinstance(path, Path):
        path.touch(0o600)
    try:
        db = sqlite3.connect(path, isolation_level=None, timeout=2, check_same_thread=False)
        if db.execute("PRAGMA user_version").fetchone()[0] > version:
            raise BotmuxError(f"{path} was written by a newer botmux. Upgrade this one.")
        db.executescript(f"PRAGMA journal_mode = WAL; {schema} PRAGMA user_version = {version};")
    except sqlite3.DatabaseError as error:
        raise BotmuxError(f"cannot open {path}: {error}") from None
    return db
