"""An id made of words says what an entry is about, so it counts as one more question."""

import re

from botmux.text.language import HAN

# The questions that an entry may have for its title still to help.
TITLE_HELPS_BELOW = 20


def title_of(entry_id: str) -> str:
    """An id such as refund_policy or LostCard in words, or nothing for one such as q017."""
    spaced = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", entry_id).strip()
    wordy = len(HAN.findall(spaced)) > 1 or max(map(len, spaced.split()), default=0) > 3
    return spaced if wordy and not re.search(r"\d", spaced) else ""
