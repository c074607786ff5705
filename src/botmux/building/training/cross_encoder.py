"""The verifier's cross-encoder in PyTorch: a hub model's weights, run with one-way attention."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from botmux.search.models.cross_encoder import MESSAGE_TOKENS

# Takes a layer's number and its queries, keys and values, each [heads, tokens, width], and gives the attended values.
Attend = Callable[[int, Tensor, Tensor, Tensor], Tensor]
HEAD_WIDTH = 32


class OneWayEncoder(torch.nn.Module):
    """Runs a BERT or XLM-R classifier's weights over unpadded tokens, and leaves who attends to whom to the caller."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        body = model.base_model
        self.embeddings, self.layers, self.heads = body.embeddings, body.encoder.layer, model.config.num_attention_heads
        is_bert = getattr(body, "pooler", None) is not None
        self.pool = body.pooler.dense if is_bert else model.classifier.dense
        self.out = model.classifier if is_bert else model.classifier.out_proj
        self._first_position = 0 if is_bert else model.config.pad_token_id + 1
        self._text_type = int(model.config.type_vocab_size > 1)

    def forward(self, ids: Tensor, places: Tensor, is_text: Tensor, firsts: Tensor, attend: Attend) -> Tensor:
        """A logit for each message. `places` count from 0 in each message or text, and `firsts` index the messages."""
        table = self.embeddings
        hidden = table.LayerNorm(
            table.word_embeddings(ids)
            + table.position_embeddings(self._first_position + places + MESSAGE_TOKENS * is_text)
            + table.token_type_embeddings(self._text_type * is_text)
        )
        for number, layer in enumerate(self.layers):
            projections = layer.attention.self.query, layer.attention.self.key, layer.attention.self.value
            split = (project(hidden).unflatten(1, (self.heads, -1)).transpose(0, 1) for project in projections)
            attended = attend(number, *split).transpose(0, 1).flatten(1)
            if number == len(self.layers) - 1:
                attended, hidden = attended[firsts], hidden[firsts]
            hidden = layer.attention.output(attended, hidden)
            hidden = layer.output(layer.intermediate(hidden), hidden)
        logits: Tensor = self.out(self.pool(hidden).tanh())[:, 0]
        return logits


class Cached(torch.nn.Module):
    """The form that is served: one text or one message, which also attends to a text's cached keys and values."""

    def __init__(self, model: OneWayEncoder) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: Tensor, is_text: Tensor, cache: Tensor) -> tuple[Tensor, Tensor]:
        """A cache is [layers, 2, heads, tokens, width], in half precision."""
        own: list[Tensor] = []

        def attend(layer: int, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
            own.append(torch.stack([keys, values]))
            both = torch.cat([cache[layer].float(), own[-1]], 2)
            weights = (queries * HEAD_WIDTH**-0.5 @ both[0].transpose(1, 2)).softmax(-1)
            return torch.matmul(weights, both[1])

        logit = self.model(ids, torch.ones_like(ids).cumsum(0) - 1, is_text, torch.tensor([0]), attend)
        return logit, torch.stack(own).half()
