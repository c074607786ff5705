"""Trains what botmux.services.task.recognition.shortlist reads."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from botmux.building.context import BuildContext
from botmux.building.training.matcher import train_matcher
from botmux.building.training.own_networks import LARGE, worth_training
from botmux.messages import tr
from botmux.services.task.building.classifier import train_classifier
from botmux.services.task.building.examples import Utterance
from botmux.services.task.building.records import matcher_texts
from botmux.services.task.recognition.resources import LexicalResources


def _for_hard_messages(context: BuildContext) -> BuildContext:
    """Turns the matcher's early exit off, since the classifier's own takes the easy messages first."""
    matching = context.settings.matching.model_copy(update={"networks": ("fused",), "early_stop_loss": 0})
    return replace(context, settings=context.settings.model_copy(update={"matching": matching}))


def train_recognition(
    examples: Mapping[str, Sequence[Utterance]], resources: LexicalResources, context: BuildContext
) -> list[str]:
    """Returns lines for the build's report."""
    count, settings = sum(map(len, examples.values())), context.settings.matching
    # An operator who names the matcher's methods gets those alone.
    chosen = settings.networks is not None or settings.tune_encoder or settings.cross_encoder
    classified = not chosen and len(examples) > 1 and "fused" in worth_training(len(examples), count, count)
    entries, own_stop = [matcher_texts(own) for own in examples.values()], classified and count >= LARGE
    report = train_matcher(entries, context.out / "matcher", _for_hard_messages(context) if own_stop else context)
    if classified:
        context.progress(tr("training the classifier"))
        report.append(train_classifier(examples, resources, context.out / "classifier", context))
    return report
