"""Works out what the engine needs to know of a task, beside its models."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from botmux.building.context import Name
from botmux.content.settings.base import Wording
from botmux.language.detection import Language, detect_language, languages_of
from botmux.language.folding import fold
from botmux.language.values.numerals import find_numbers
from botmux.language.words import units
from botmux.services.task.building.examples import Utterance
from botmux.services.task.dialogue.templates import fill
from botmux.services.task.flows.graph import steps_of
from botmux.services.task.flows.steps import all_steps, wording_of
from botmux.services.task.recognition.speech_act import speech_act
from botmux.services.task.spec import GraphFilter, TaskSpec
from botmux.services.task.task import TaskRecord

_VARIED_UP_TO = 40


def graph_choices(wanted: GraphFilter, names: Sequence[Name]) -> dict[str, tuple[str, ...]]:
    """With no relation named, every entity that is the subject of a fact."""

    def has(relations: Sequence[str], relation: str) -> bool:
        return not relation or fold(relation) in map(fold, relations)

    return {
        name.name: tuple(alias for alias in name.aliases if units(fold(alias)))
        for name in names
        if has(name.subject_of, wanted.subject_of) and has(name.object_of, wanted.object_of)
        if (name.subject_of or wanted.object_of) and units(fold(name.name))
    }


def with_other_choices(spec: TaskSpec, examples: Sequence[Utterance], random: Random) -> list[Utterance]:
    """Data augmentation: copies of the examples with other choices as their slot values."""
    choices = {
        name: [w for pair in slot.values.items() for w in (pair[0], *pair[1])] for name, slot in spec.slots.items()
    }
    sources = [example for example in examples if any(choices[slot] for *_, slot in example.values)]
    copies = []
    for source in (3 * sources)[: max(0, _VARIED_UP_TO - len(examples))]:
        values = [random.choice(choices[slot] or [source.text[start:end]]) for start, end, slot in source.values]
        copies.append(source.with_values(values))
    return [copy for copy in dict.fromkeys(copies) if copy not in examples]


def matcher_texts(examples: Sequence[Utterance]) -> list[str]:
    """The texts to match. If all have a number, one copy without it keeps the matcher from requiring that number."""
    texts = [example.text for example in examples]
    values = [[example.text[start:end] for start, end, _ in example.values] for example in examples]
    if all(any(map(_has_number, own)) for own in values):
        bare = examples[0].with_values(["" if _has_number(value) else value for value in values[0]]).text
        texts += [bare] if units(fold(bare)) else []
    return texts


def _has_number(value: str) -> bool:
    return bool(find_numbers(fold(value)))


def _languages(spec: TaskSpec, examples: Sequence[Utterance]) -> tuple[Language, ...]:
    wordings = [*(wording_of(step) for _, step in all_steps(steps_of(spec))), *(s.ask for s in spec.slots.values())]
    texts = [fill(text, {}) for wording in wordings if wording for text in wording.values()]
    texts = [text for text in texts if detect_language(text)] or [example.text for example in examples]
    return languages_of(texts) if texts else ("zh", "en")


def title_of(name: str, spec: TaskSpec, examples: Sequence[Utterance]) -> Wording:
    if spec.title:
        return spec.title
    plain = next((example.text for example in examples if not example.values), name.replace("_", " "))
    return {detect_language(plain) or "en": plain}


def record(name: str, spec: TaskSpec, examples: Sequence[Utterance]) -> TaskRecord:
    frames = [example.folded().frame("_") for example in examples]
    counts = Counter(word for frame in frames for word in set(units(frame)))
    words = {word: round(count / len(frames), 4) for word, count in sorted(counts.items())}
    return TaskRecord(
        name=name,
        spec=spec.model_copy(update={"examples": ()}),
        title=title_of(name, spec, examples),
        languages=_languages(spec, examples),
        words=words,
        stances=tuple(sorted({speech_act(frame, words) for frame in frames} - {""})),
    )
