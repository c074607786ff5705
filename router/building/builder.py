"""Builds the router's part of a release: the corrector, the rules, the classifier and the verifier."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from botmux.building.context import BuildContext, Content
from botmux.building.entries import write_empty_bot
from botmux.building.training.correction import write_corrector
from botmux.building.training.examples import add_word_vectors
from botmux.building.training.questions import gram_matrix, gram_table, write_gram_table
from botmux.content.editing.entries import EDITABLE
from botmux.content.settings.rules import Rule
from botmux.content.wordings.sheet import ItemWordings
from botmux.errors import ContentError
from botmux.language.folding import fold
from botmux.language.words import word_splitter
from botmux.messages import tr
from botmux.router.building.classifier import ruled_examples, train_classifier
from botmux.router.building.escalation import write_escalation
from botmux.router.building.verifier import write_verifier
from botmux.router.building.wordings import report_of, routing_examples, sifted, write_wordings
from botmux.router.handoff.requests import asks_for_person
from botmux.router.policy.classifier import NOBODY, stored_code
from botmux.router.policy.rules import Rules
from botmux.runtime.bots import MAX_DESCRIBED
from botmux.runtime.release.files import write_arrays, write_json
from botmux.search.matching.deep import gist_of
from botmux.search.matching.word_vectors import WordVectors
from botmux.v1.bot_pb2 import DescribeResponse

# The most generated questions that the classifier learns for one bot. Each costs a run of the encoder, and more would
# only repeat the templates.
_GENERATED_EXAMPLES = 1000
# Users do not ask as a generator does, so the classifier never rules out a bot that it knows only that way.
_GENERATED_FLOOR = 0.05


def _spellings(rule: Rule, context: BuildContext) -> list[str]:
    """The folded names and aliases of the entities that a rule names."""
    if not rule.entities:
        return []
    names = {fold(typed): name for name in context.names() for typed in (name.name, *name.aliases)}
    for entity in rule.entities:
        if fold(entity) not in names:
            raise ContentError(
                "bot.yaml", tr("a rule names the entity {entity}, which is not in the knowledge graph.", entity=entity)
            )
    found = [names[fold(entity)] for entity in rule.entities]
    return sorted({fold(typed) for name in found for typed in (name.name, *name.aliases)} - {""})


@dataclass(frozen=True)
class RouterContent(Content):
    bots: Mapping[str, Content]
    # What the operator's own bots say of themselves, and a way to ask the built-in ones once they are built.
    added: Sequence[DescribeResponse]
    describe: Callable[[str], DescribeResponse]
    out_of_scope: Sequence[str]
    wordings: Sequence[ItemWordings] = ()

    def texts(self) -> Iterator[str]:
        yield from self.out_of_scope
        for one in self.wordings:
            yield from (*one.wordings, *one.near_misses)
        for description in self.added:
            yield from description.examples

    def build(self, context: BuildContext) -> list[str]:
        settings, report = context.settings, []
        if settings.matching.correct_typos:
            synonyms = [word for standard, others in settings.synonyms.items() for word in (standard, *others)]
            sources = [*(content.vocabulary() for content in (self, *self.bots.values())), synonyms]
            known = write_corrector(context.out / "corrector", sources, settings.languages)
            report.append(tr("corrects typos toward {known:,} {known:word|words}", known=known))
        if not set(EDITABLE) <= set(self.bots):
            write_empty_bot(self.out_of_scope, context)
        spellings = [_spellings(rule, context) for rule in settings.router.rules]
        faq = self.bots.get("faq")
        answers_for_person = faq is not None and any(asks_for_person(fold(text)) for text in faq.texts())
        write_json(
            context.out / "router.json",
            {
                "spellings": spellings,
                "faq_answers_for_person": answers_for_person,
                "out_of_scope": len(self.out_of_scope),
            },
        )
        if settings.router.fallback:
            declined = context.vectors(list(map(context.rewriter.prepare, self.out_of_scope)))
            write_arrays(context.out, out_of_scope=declined)
        report.append(write_verifier(context.out / "verifier", context))
        write_escalation(context.out / "escalation", context)
        if wordings := self.wordings and sifted(self.wordings, context):
            write_wordings(wordings, self.out_of_scope, context)
            report.append(report_of(self.wordings, wordings))
        classes = [*self.bots, *(description.name for description in self.added)]
        # The FAQ and chit-chat learn out_of_scope.txt themselves.
        if self.out_of_scope and not set(classes) <= {"faq", "chitchat"}:
            classes.append(NOBODY)
        write_json(context.out / "classes.json", classes)
        if len(classes) > 1:
            self._store_questions(classes, context)
            count = self._train(classes, Rules(settings.router.rules, spellings), routing_examples(wordings), context)
            report.append(
                tr(
                    "routes among {names}, from {count:,} {count:example|examples}",
                    names=list(filter(None, classes)),
                    count=count,
                )
            )
        return report

    def _store_questions(self, classes: list[str], context: BuildContext) -> None:
        """Indexes the stored questions, which go to their own bot whatever the classifier says."""
        written = {name: self.bots[name].texts() for name in ("chitchat", "faq") if name in self.bots}
        owners = {np.uint64(0): 0}
        for name, texts in ({NOBODY: self.out_of_scope} | written).items():
            if name in classes:
                owners |= dict.fromkeys(
                    (stored_code(context.rewriter.prepare(text)) for text in texts), classes.index(name)
                )
        codes = sorted(owners)
        write_arrays(context.out, stored=np.array(codes), owners=np.array([owners[code] for code in codes], np.int16))

    def _train(self, classes: list[str], rules: Rules, worded: Mapping[str, list[str]], context: BuildContext) -> int:
        given = {NOBODY: DescribeResponse(examples=self.out_of_scope)} | {
            description.name: description for description in self.added
        }
        texts: list[str] = []
        labels: list[int] = []
        floors = np.zeros(len(classes), np.float32)
        for label, name in enumerate(classes):
            described = given[name] if name in given else self.describe(name)
            examples = list(dict.fromkeys(map(fold, described.examples)))
            floors[label] = _GENERATED_FLOOR * described.generated
            most = _GENERATED_EXAMPLES if described.generated else MAX_DESCRIBED
            sample, wordings = random.Random(context.settings.seed).sample, list(map(fold, worded.get(name, ())))
            if described.generated and wordings:  # They would be lost among a generator's many questions.
                most = min(most, len(wordings))
            texts += sample(examples, min(len(examples), most)) + sample(wordings, min(len(wordings), MAX_DESCRIBED))
            labels += [label] * (len(texts) - len(labels))
        count = len(texts)
        texts, labels, boosts = ruled_examples(texts, labels, classes, rules)
        texts = list(map(context.rewriter.rewrite, texts))
        table, split = gram_table(texts), word_splitter(context.settings.languages)
        vectors = WordVectors(add_word_vectors(context.out / "words", context), context.encoder)
        gists = np.array([gist_of(split(text), vectors) for text in texts])
        grams = gram_matrix(texts, table)
        quick, full = (
            train_classifier(grams, dense, labels, len(classes), boosts) for dense in (gists, context.vectors(texts))
        )
        write_gram_table(context.out, table)
        by_gram = np.hstack([quick.by_gram, full.by_gram])
        write_arrays(context.out, floors=floors, by_gram=by_gram, quick=quick.by_vector, full=full.by_vector)
        return count
