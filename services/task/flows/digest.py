"""Names a step, a question or a request by what it holds."""

import hashlib
import json


def digest(*parts: object) -> str:
    """Sessions store these, so the same parts must always give the same digest."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
