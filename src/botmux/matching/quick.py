"""The first step: BM25, the DSSM and the linear classifier, which settle a clear message without the encoder."""

import math

import numpy as np

from botmux.matching.judge import LOGIT_SCALE
from botmux.matching.questions import Query, Questions
from botmux.release.files import Floats

# The networks have learned little of an entry with fewer questions than this.
_WELL_KNOWN = 5


def quick_inputs(index: Questions, query: Query, scores: Floats, shares: Floats) -> Floats | None:
    """What says whether the networks' best entry is right. None where only the encoder could tell."""
    best, nearest = int(scores.argmax()), int(query.lexical.argmax())
    most, rival = float(query.lexical[nearest]), index.entry_of[nearest]
    if not most or not index.sizes[best] or (rival != best and index.sizes[rival] < _WELL_KNOWN):
        return None
    share = min(float(shares[best]), 0.99999)
    return np.array(
        [
            1,
            math.log(share),
            LOGIT_SCALE * math.log(share / (1 - share)),
            LOGIT_SCALE * scores[best],
            query.lexical[index.of_entry(best)].max() / most,
            rival == best,
            query.grams.known_share,
            1 / len(query.words),
        ],
        np.float32,
    )
