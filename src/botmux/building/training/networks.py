"""What every small PyTorch network shares: seeding, the training loop and the export."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import numpy as np
import torch

from botmux.runtime.release.files import Ints
from botmux.search.models.workers import usable_cores


def seed_torch(seed: int, threads: int = 1) -> None:
    """Call before making a network. One thread is as quick for a small one, and gives the same bits everywhere."""
    torch.manual_seed(seed)
    torch.set_num_threads(min(threads, usable_cores()))


def batches(count: int, size: int, steps: int, seed: int) -> Iterator[Ints]:
    """`steps` batches of indexes, going through all of them before any is repeated."""
    random = np.random.default_rng(seed)
    order = np.empty(0, np.int64)
    for _ in range(steps):
        if len(order) < size:
            order = np.concatenate([order, random.permutation(count)])
        yield order[:size]
        order = order[size:]


def train(
    network: torch.nn.Module,
    loss: Callable[[Ints], torch.Tensor],
    *,
    count: int,
    steps: int,
    batch: int,
    rate: float,
    seed: int,
    decay: float = 0.0,
) -> None:
    """Adam, with a rate that rises briefly and then falls to nothing. `loss` gets a batch of indexes below `count`."""
    sparse = [
        m.weight for m in network.modules() if isinstance(m, torch.nn.Embedding | torch.nn.EmbeddingBag) and m.sparse
    ]
    dense = [p for p in network.parameters() if p.requires_grad and not any(p is weight for weight in sparse)]
    optimizers: list[torch.optim.Optimizer] = []
    if dense:
        optimizers.append(torch.optim.AdamW(dense, rate, weight_decay=decay, fused=True))
    if sparse:
        optimizers.append(torch.optim.SparseAdam(sparse, rate))
    network.train()
    for step, indexes in enumerate(batches(count, min(batch, count), steps, seed)):
        loss(indexes).backward()  # type: ignore[no-untyped-call]
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = rate * min((step + 1) / (0.05 * steps + 1), 1 - step / steps)
            optimizer.step()
            optimizer.zero_grad()
    network.eval()


def export_network(network: torch.nn.Module, sample: Mapping[str, torch.Tensor], path: Path) -> None:
    """`sample` names the arguments of `forward`, in order. Every axis of each may vary when served."""
    axes = {name: {axis: f"{name}{axis}" for axis in range(value.dim())} for name, value in sample.items()}
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            network.eval(),
            tuple(sample.values()),
            path,
            input_names=list(sample),
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
