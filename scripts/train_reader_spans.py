"""Trains the reader's Chinese span model: python -m scripts.train_reader_spans DATA_FOLDER

It learns where the answer stands in a sentence, and what the sentence's wording adds to the ranker's log-odds.
"""

import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from botmux.building.training.networks import export_network, seed_torch, train
from botmux.language.parts_of_speech import PartsOfSpeech, write_parts_of_speech
from botmux.runtime.release.files import Ints, write_json
from botmux.services.reader.reading.span_features import Sample, question_symbols, sample_of
from botmux.services.reader.retrieval.ranker import probabilities
from scripts.train_reader_data import ReaderCase, make_cases
from scripts.train_reader_ranker import OUT, WEIGHTS, fit, predict

_EMBEDDING, _HIDDEN, _LENGTHS = 24, 56, 24
_RAREST_SYMBOL = 12
_WRONG_SENTENCES = 2
_BATCH, _EPOCHS = 32, 8


@dataclass(frozen=True)
class Example:
    asked: list[str]
    sample: Sample
    # The ranker's log-odds for this sentence against everything else.
    prior: float
    # The answer's first and last tokens, if it is here.
    span: tuple[int, int] | None
    weight: float
    fold: int


class SpanNetwork(nn.Module):
    def __init__(self, symbols: int, example: Example) -> None:
        super().__init__()
        self.embedding = nn.Embedding(symbols + 1, _EMBEDDING)
        nn.init.normal_(self.embedding.weight, std=0.1)
        self.question = nn.Linear(len(example.asked) * _EMBEDDING, _HIDDEN)
        self.token = nn.Linear(len(example.sample.symbols[0]) * _EMBEDDING, _HIDDEN)
        self.match = nn.Linear(example.sample.matches.shape[1], 2 * _HIDDEN)
        self.mix = nn.Linear(3 * _HIDDEN, 2 * _HIDDEN)
        self.context = nn.LSTM(2 * _HIDDEN, _HIDDEN, batch_first=True, bidirectional=True)
        self.edges = nn.Sequential(nn.Linear(5 * _HIDDEN, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, 3))
        self.length = nn.Linear(_HIDDEN, _LENGTHS)
        self.evidence = nn.Linear(2 * _HIDDEN + 1, 1)
        self.drop = nn.Dropout(0.25)

    def forward(self, asked: Tensor, symbols: Tensor, matches: Tensor) -> tuple[Tensor, Tensor]:
        """Logits [batch, first token, last token], and the evidence [batch]."""
        if self.training:
            asked, symbols = (ids * (torch.rand(ids.shape) > 0.15) for ids in (asked, symbols))
        question = torch.tanh(self.question(self.drop(self.embedding(asked).flatten(1))))
        token = torch.tanh(self.token(self.embedding(symbols).flatten(2)))
        beside = question[:, None] + torch.zeros_like(token)
        inputs = torch.relu(self.mix(torch.cat([token, beside, token * beside], 2)) + 2 * self.match(matches))
        states = self.context(self.drop(inputs))[0]
        start, end, inside = self.edges(torch.cat([self.drop(states), inputs, beside], 2)).unbind(2)
        through = (0.3 * inside).cumsum(1)
        places = torch.arange(start.shape[1])
        lengths = places[None] - places[:, None]
        scores = (start - through + 0.3 * inside)[:, :, None] + (end + through)[:, None]
        scores = scores + self.length(question)[:, lengths.clamp(0, _LENGTHS - 1)] - 1e4 * (lengths < 0)
        surest = scores.flatten(1).log_softmax(1).amax(1, keepdim=True)
        return scores, self.evidence(torch.cat([self.drop(states.amax(1)), surest.detach()], 1))[:, 0]


def make_examples(cases: Sequence[ReaderCase]) -> list[Example]:
    """Each question's own sentence, and the wrong ones that a ranker which has not seen the question prefers."""
    examples: dict[tuple[str, str], Example] = {}
    with tempfile.TemporaryDirectory() as scratch:
        write_parts_of_speech(Path(scratch), "codes", "tags")
        tags = PartsOfSpeech(Path(scratch), "codes", "tags")
        for half in (0, 1):
            held_out = [case for case in cases if case.asked.fold % 2 == half]
            ranker = fit([case for case in cases if case.asked.fold % 2 != half], "zh", rounds=150)
            for case, scores in zip(held_out, predict(ranker, held_out, "zh"), strict=True):
                asked, shares = case.asked, probabilities(scores).clip(1e-4, 1 - 1e-4)
                quotes = [(quote, keyed.title) for keyed in case.passages for quote in keyed.passage.quotes]
                for rank, row in enumerate(np.argsort(-scores)):
                    quote, title = quotes[row]
                    is_wrong = not case.right[row] and rank < _WRONG_SENTENCES and shares[row] > 0.05
                    if (quote == asked.sentence or is_wrong) and (case.question.text, quote) not in examples:
                        sample, span = sample_of(case.question, quote, title, tags), None
                        if not is_wrong:
                            end = asked.start + len(asked.answers[0])
                            inside = [i for i, (a, b) in enumerate(sample.places) if a < end and b > asked.start]
                            span = inside[0], inside[-1]
                        prior = float(np.log(shares[row] / (1 - shares[row])))
                        symbols, weight = question_symbols(case.question, tags), WEIGHTS.get(asked.corpus, 1)
                        examples[case.question.text, quote] = Example(symbols, sample, prior, span, weight, asked.fold)
    return list(examples.values())


def tensors(batch: Sequence[Example], ids: dict[str, int]) -> dict[str, Tensor]:
    """Of sentences that have the same number of tokens."""
    return {
        "asked": torch.tensor([[ids.get(symbol, 0) for symbol in one.asked] for one in batch]),
        "symbols": torch.tensor([[[ids.get(s, 0) for s in token] for token in one.sample.symbols] for one in batch]),
        "matches": torch.from_numpy(np.stack([one.sample.matches for one in batch])),
    }


def fit_network(examples: Sequence[Example], epochs: int = _EPOCHS) -> tuple[SpanNetwork, dict[str, int]]:
    counts = Counter(s for one in examples for token in (one.asked, *one.sample.symbols) for s in token)
    ids = {s: i for i, s in enumerate(sorted(s for s, count in counts.items() if count >= _RAREST_SYMBOL), 1)}
    # Batches of one length need no padding, so the network is trained exactly as it is served.
    by_length = defaultdict(list)
    for index in np.random.default_rng(0).permutation(len(examples)):
        by_length[len(examples[index].sample.places)].append(examples[index])
    groups = [same[at : at + _BATCH] for same in by_length.values() for at in range(0, len(same), _BATCH)]
    inputs = [tensors(group, ids) for group in groups]
    seed_torch(0)
    network = SpanNetwork(len(ids), examples[0])

    def loss(indexes: Ints) -> Tensor:
        group = groups[indexes[0]]
        scores, evidence = network(**inputs[indexes[0]])
        first, last = torch.tensor([one.span or (0, 0) for one in group]).T
        prior, right, weight = torch.tensor([(one.prior, bool(one.span), one.weight) for one in group]).T.float()
        spans = nn.functional.cross_entropy(scores.flatten(1), first * scores.shape[1] + last, reduction="none")
        sentences = nn.functional.binary_cross_entropy_with_logits(prior + evidence, right, reduction="none")
        # The small penalty keeps the network from overruling the ranker on so little data.
        return torch.sum(weight * (right * spans + sentences + 0.02 * evidence**2)) / _BATCH

    train(network, loss, count=len(groups), steps=epochs * len(groups), batch=1, rate=4e-3, seed=0, decay=0.1)
    return network, ids


def main(examples: Sequence[Example]) -> None:
    network, ids = fit_network(examples)
    export_network(network, tensors(examples[:1], ids), OUT / "spans-zh.onnx")
    write_json(OUT / "spans-zh.json", list(ids))


if __name__ == "__main__":
    main(make_examples(make_cases(Path(sys.argv[1]))))
