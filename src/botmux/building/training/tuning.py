"""Tunes the encoder, or a cross-encoder, on a bot's own questions."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor
from torch.nn import functional

from botmux.building.context import BuildContext
from botmux.building.training.model_cache import REVISIONS, loadable_source
from botmux.building.training.networks import seed_torch, train
from botmux.building.training.questions import Examples
from botmux.building.training.teacher import Teacher
from botmux.building.training.transformers import export_encoder, export_head, load_encoder, quiet
from botmux.messages import tr
from botmux.runtime.release.files import Ints
from botmux.search.models.encoder import Encoder
from botmux.search.models.workers import usable_cores

_BATCH = 32
_EPOCHS = 3
_MAX_TOKENS = 48
_RIVALS = 6


def _tune(
    model: torch.nn.Module, loss: Callable[[Ints], Tensor], what: str, count: int, rate: float, context: BuildContext
) -> None:
    steps = min(context.settings.matching.training_steps, max(10, _EPOCHS * count // _BATCH))
    context.progress(tr("tuning the {what} for {steps} steps", what=what, steps=steps))
    # The table of pieces is most of the weights, and a bot's questions touch little of it.
    for module in model.modules():
        if isinstance(module, torch.nn.Embedding):
            module.requires_grad_(False)
    train(model, loss, count=count, steps=steps, batch=_BATCH, rate=rate, seed=context.settings.seed, decay=0.01)


def tune_encoder(examples: Examples, entries: int, out: Path, context: BuildContext) -> Encoder:
    """Pulls each question toward the centre of its entry, and keeps it near the vector that it had."""
    seed_torch(context.settings.seed, usable_cores())
    with quiet():
        model: Any = load_encoder(loadable_source(context.settings.encoder, context.bot_folder))
    before, labels = torch.from_numpy(examples.vectors), torch.from_numpy(examples.entries)
    centres = functional.normalize(torch.zeros(entries, before.shape[1]).index_add(0, labels, before))

    def loss(batch: Ints) -> Tensor:
        texts = [examples.texts[index] for index in batch]
        tokens = model.tokenizer(texts, padding=True, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt")
        vectors = functional.normalize(model(dict(tokens))["sentence_embedding"])
        drift: Tensor = 1 - (vectors * before[batch]).sum(1).mean()
        return functional.cross_entropy(20 * vectors @ centres.T, labels[batch]) + drift

    _tune(model, loss, "encoder", len(examples), 1e-4, context)
    with quiet():
        export_encoder(model, out)
    return Encoder(out)


def tune_cross_encoder(examples: Examples, entries: int, out: Path, context: BuildContext) -> None:
    """Most pairs that recall finds are wrong, so the right ones are oversampled to half of each batch."""
    seed = context.settings.seed
    source = loadable_source(context.settings.matching.cross_encoder, context.bot_folder)
    seed_torch(seed, usable_cores())
    revision = REVISIONS.get(source, "main")
    with quiet():
        model = transformers.AutoModelForSequenceClassification.from_pretrained(
            source, revision=revision, num_labels=1, ignore_mismatched_sizes=True, attn_implementation="eager"
        )
        tokenizer: Any = transformers.AutoTokenizer.from_pretrained(source, revision=revision)
    teacher, random = Teacher(examples, entries, seed), np.random.default_rng(seed)

    def loss(batch: Ints) -> Tensor:
        rivals, _ = teacher.rivals(batch, _RIVALS)
        columns = (np.arange(len(batch)) % 2) * random.integers(
            min(1, rivals.shape[1] - 1), rivals.shape[1], len(batch)
        )
        others = teacher.questions(batch, np.take_along_axis(rivals, columns[:, None], 1))[:, 0]
        pairs = ([examples.texts[index] for index in side] for side in (batch, others))
        tokens = tokenizer(*pairs, padding=True, truncation=True, max_length=2 * _MAX_TOKENS, return_tensors="pt")
        return functional.binary_cross_entropy_with_logits(
            model(**tokens).logits[:, 0], torch.from_numpy(columns == 0).float()
        )

    _tune(model, loss, "cross-encoder", len(examples), 5e-5, context)
    with quiet():
        export_head("cross-encoder", model, tokenizer, out)
