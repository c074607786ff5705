"""The reader."""

import math

from botmux.bots import Bot, Part
from botmux.release.files import read_json
from botmux.retrieval.postings import Postings
from botmux.services.reader.passages import PassageFile
from botmux.services.reader.terms import FUNCTION_WORDS, key_of, terms_of
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_DECLINED, Candidate
from botmux.v1.bot_pb2 import DescribeResponse, ProposeRequest, ProposeResponse


class Reader(Bot):
    def __init__(self, part: Part) -> None:
        self._folder = part.folder
        self._postings = Postings(part.folder / "postings")
        self._passages = PassageFile(part.folder / "passages")

    async def describe(self) -> DescribeResponse:
        return DescribeResponse(name="reader", examples=read_json(self._folder / "questions.json"), generated=True)

    async def propose(self, request: ProposeRequest) -> ProposeResponse:
        keyed = self._passages[int(self._postings.scores(terms_of(key_of(request.analysis.query))).argmax())]
        words = [key for word in request.analysis.words if (key := key_of(word)) not in FUNCTION_WORDS]
        weights = {w: math.log((self._postings.size + 20) / (len(self._postings.of(w)[0]) + 1)) for w in words}
        shares = [sum(v for w, v in weights.items() if w in key) / (sum(weights.values()) + 4) for key in keyed.quotes]
        whole = sum(v for w, v in weights.items() if w in keyed.whole) / (sum(weights.values()) + 4)
        best = shares.index(max(shares))
        text, confidence = keyed.passage.quotes[best], 0.85 / (1 + math.exp(14 * (0.5 - whole)))
        found = Candidate(
            bot="reader", text=text, values=[text], confidence=confidence, citation=keyed.passage.citation(best)
        )
        outcome = OUTCOME_ANSWERED if confidence >= request.min_confidence else OUTCOME_DECLINED
        return ProposeResponse(outcome=outcome, text=text, candidates=[found])


def load(part: Part) -> Bot:
    return Reader(part)
