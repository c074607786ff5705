"""Which networks a bot's own questions are worth training, and training one by name."""

from pathlib import Path

from botmux.building.context import BuildContext
from botmux.building.training.questions import Examples
from botmux.messages import tr
from botmux.search.matching.stages import LINEAR
from botmux.search.matching.vocabulary import GramTable
from botmux.search.matching.word_vectors import WordVectors

# Paraphrases from which a DSSM pays for its training.
LARGE = 1000
_MAX_ENTRIES_FOR_DSSM = 5000
_MAX_FOR_LINEAR = 10_000_000
_EPOCHS = 12
_MIN_STEPS = 120


def worth_training(entries: int, questions: int, paraphrases: int) -> list[str]:
    """A classifier needs most entries to have paraphrases, and its cost grows with entries times questions."""
    if paraphrases < 3 * entries:
        return []
    small_enough = entries * questions <= _MAX_FOR_LINEAR
    large = paraphrases >= LARGE and entries <= _MAX_ENTRIES_FOR_DSSM
    return ["dssm"] * large + ["fused"] * small_enough


def train_network(
    name: str, examples: Examples, entries: int, folder: Path, vectors: WordVectors, context: BuildContext
) -> None:
    """Writes the network into a folder that holds the index of these examples."""
    grams, seed = GramTable.load(folder), context.settings.seed
    # Each trainer takes seconds to import, and the smallest bots need neither.
    if name in LINEAR:
        from botmux.building.training.linear import train_linear

        train_linear(examples, entries, grams, folder / name, seed, fused=name == "fused")
        return
    from botmux.building.training.deep import BATCH, train_deep

    steps = min(context.settings.matching.training_steps, max(_MIN_STEPS, _EPOCHS * len(examples) // BATCH))
    context.progress(
        tr(
            "training {name} on {count:,} {count:question|questions} for {steps} steps",
            name=name,
            count=len(examples),
            steps=steps,
        )
    )
    train_deep(name, examples, entries, grams, vectors, folder / f"{name}.onnx", steps=steps, seed=seed)
