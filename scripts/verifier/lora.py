"""Tunes a transformer by low-rank adaptation (LoRA), and gives the delta that botmux ships."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from botmux.building.training.cross_encoder import OneWayEncoder
from botmux.search.models.cross_encoder import message_ids, text_ids
from scripts.verifier.batches import Group

_RANK = 16
_MESSAGES_IN_STEP = 26
_WARM_UP = 0.06
# The cosine at which a text and "none of these" are equally likely, and the log-odds that a unit of cosine is worth.
_EVEN_COSINE, _SHARPNESS = 0.45, 20
_BUCKET = 10


class _LowRank(torch.nn.Module):
    def __init__(self, base: torch.nn.Linear) -> None:
        super().__init__()
        self.base = base
        self.down = torch.nn.Parameter(torch.randn(_RANK, base.in_features) / base.in_features**0.5)
        self.up = torch.nn.Parameter(torch.zeros(base.out_features, _RANK))

    def forward(self, inputs: Tensor) -> Tensor:
        adapted: Tensor = self.base(inputs) + inputs @ self.down.T @ self.up.T
        return adapted


def cross_logits(model: OneWayEncoder, tokenizer: Tokenizer, group: Group) -> list[Tensor]:
    """For each message, a logit for each of its options. Each text is laid out once, followed by its messages."""
    messages = [message_ids(tokenizer, message) for message in group.messages]
    runs: list[list[int]] = []
    is_text: list[int] = []
    masks, pairs = [], dict[tuple[int, int], int]()
    for place, text in enumerate(group.texts):
        readers = [row for row, options in enumerate(group.options) if place in options]
        if readers:
            pairs |= {(row, place): len(runs) + offset for offset, row in enumerate(readers, 1)}
            own = [text_ids(tokenizer, text), *(messages[row] for row in readers)]
            owner = torch.tensor([number for number, run in enumerate(own) for _ in run])
            masks.append((owner[:, None] == owner) | (owner == 0))
            runs += own
            is_text += (owner == 0).tolist()

    def attend(layer: int, *parts: Tensor) -> Tensor:
        pieces = zip(*(torch.split(part[None], [len(mask) for mask in masks], 2) for part in parts), masks, strict=True)
        return torch.cat([functional.scaled_dot_product_attention(*piece) for piece in pieces], 2)[0]

    starts = [0, *accumulate(map(len, runs))]
    firsts = [starts[pairs[row, place]] for row, options in enumerate(group.options) for place in options]
    ids, places = [token for run in runs for token in run], [place for run in runs for place in range(len(run))]
    logits = model(*(torch.tensor(values, dtype=torch.long) for values in (ids, places, is_text, firsts)), attend)
    return list(logits.split(list(map(len, group.options))))


def cosine_logits(model: Any, tokenizer: Any, group: Group) -> list[Tensor]:
    """As `cross_logits`, for a mean-pooled sentence encoder. Texts of like length go together, to save padding."""
    every, pooled = [*group.texts, *group.messages], []
    order = sorted(range(len(every)), key=lambda place: len(every[place]))
    for start in range(0, len(order), _BUCKET):
        texts = [every[place] for place in order[start : start + _BUCKET]]
        inputs = tokenizer(texts, padding=True, truncation=True, max_length=96, return_tensors="pt")
        pooled.append((model(**inputs)[0] * inputs["attention_mask"][..., None]).sum(1))
    vectors = functional.normalize(torch.cat(pooled))[torch.tensor(order).argsort()]
    logits = _SHARPNESS * (vectors[len(group.texts) :] @ vectors[: len(group.texts)].T - _EVEN_COSINE)
    return [row[options] for row, options in zip(logits, group.options, strict=True)]


def _loss(logits: Tensor, answerable: bool) -> Tensor:
    """The choice among the options and "none", and the same choice with the answer left out of the content."""
    none = logits.new_zeros(1)
    everything = torch.cat([logits, none]).logsumexp(0)
    if not answerable:
        return everything
    return everything - logits[0] + 0.2 * torch.cat([logits[1:], none]).logsumexp(0)


def tune(
    model: torch.nn.Module,
    layers: Iterable[torch.nn.Module],
    heads: Iterable[torch.nn.Module],
    logits_of: Callable[[Group], list[Tensor]],
    groups: Sequence[Group],
    rate: float,
    start: Mapping[str, Any],
) -> dict[str, Any]:
    """Adapts `layers` and trains `heads`, without dropout, from the delta `start`. Lower layers need no gradient."""
    model.requires_grad_(False).eval()
    for parent in [module for layer in layers for module in layer.modules()]:
        for name, child in parent.named_children():
            if isinstance(child, torch.nn.Linear):
                setattr(parent, name, _LowRank(child))
            elif isinstance(child, torch.nn.LayerNorm):
                child.requires_grad_(True)
    for head in heads:
        head.requires_grad_(True)
    trained = {
        name.replace(".up", ".weight.up").replace(".down", ".weight.down"): parameter
        for name, parameter in model.named_parameters()
        if parameter.requires_grad
    }
    for name, value in start.items():
        trained[name].data = torch.tensor(value).float()
    optimizer = torch.optim.AdamW(trained.values(), rate, weight_decay=0, betas=(0.9, 0.98))
    started, losses, total, stepped = time.monotonic(), list[float](), sum(len(group.messages) for group in groups), 0
    for number, group in enumerate(groups, 1):
        loss = torch.stack(list(map(_loss, logits_of(group), group.answerable)))
        loss.sum().backward()  # type: ignore[no-untyped-call]
        losses += loss.tolist()
        if len(losses) - stepped >= _MESSAGES_IN_STEP:
            stepped, done = len(losses), len(losses) / total
            optimizer.param_groups[0]["lr"] = rate * min(done / _WARM_UP, (1 - done) / 0.7, 1)
            torch.nn.utils.clip_grad_norm_(trained.values(), 1)
            optimizer.step()
            optimizer.zero_grad()
        if number % 40 == 0:
            print(
                f"{len(losses):,} of {total:,}: loss {np.mean(losses[-1000:]):.3f}, {time.monotonic() - started:.0f} s"
            )
    return {name: value.detach().numpy().astype(np.float16) for name, value in trained.items()}
