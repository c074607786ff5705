"""Says when two texts are the same question."""

import re

_PUNCTUATION = re.compile(r"""(?<![0-9])[.:\-]|[.:\-](?![0-9])|(?<![0-9]) | (?![0-9])|[,?!;'"()~。、《》【】「」]""")


def exact_key(folded: str) -> str:
    """Equal for two texts that differ only in punctuation and spacing. C++ is not C#, and 1.5 is not 15."""
    return _PUNCTUATION.sub("", folded)
