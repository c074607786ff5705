"""Scores each interpretation of a message, an entity and a relation path from it, with a log-linear model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from botmux.language.folding import Folded
from botmux.language.lexicon.negation import EXCLUDING_WORDS
from botmux.language.lexicon.pronouns import FIRST_AND_SECOND_PERSON
from botmux.language.lexicon.questions import HOW_TO, INTERROGATIVE
from botmux.language.stemming import stem
from botmux.runtime.release.files import Floats, read_json
from botmux.search.retrieval.ranking import top
from botmux.services.kg.linking.mentions import Links, Mention
from botmux.services.kg.linking.rows import Rows
from botmux.services.kg.parsing.question import ParsedQuestion, Parser
from botmux.services.kg.parsing.vocabulary import DATA, LIGHT_WEIGHT, vocabulary
from botmux.services.kg.ranking.cells import CELL_FEATURES, CellMatcher
from botmux.services.kg.ranking.labels import COVERED, CUED, SCORES, LabelMatches, RelationLabels
from botmux.services.kg.ranking.paths import PathComposer
from botmux.services.kg.ranking.phrasing import Phrasing
from botmux.services.kg.store.graph import MAX_HOPS, Graph, RelationPath

_WORDS = ("explained", "unexplained", "strange", "strangest", "rival", "touching", "foreign", "weakest_hop")
_PATH = (
    "hops",
    "disorder",
    "shares",
    "back",
    "back_owned",
    "back_which",
    "forth_owner",
    "other_case",
    "echo",
    "taught",
)
_LEARNED = ("log_chance", "chance")
_MENTION = ("bias", "rarity", "common", "marked", "bare", "personal")
_JOINT = ("fit", "guess", "echoed", "tells", "how_to", "elsewhere")
FEATURES = (*SCORES, *_WORDS, *_PATH, *_LEARNED, *_MENTION, *_JOINT, *CELL_FEATURES)

_MAX_MENTIONS, _MAX_STEPS, _MAX_TAUGHT = 3, 60, 4
_FLOOR = -12.0
# Early exit: above this log-probability for a path seen in training, no other paths are composed.
_SURE = -0.05
# Fixed log-odds penalties, for cases that are too rare in the examples to learn.
_LINK_PENALTY = {"name": 0.0, "typo": 0.7, "part": 1.0, "words": 1.0, "meaning": 1.0}
LONGER_NAME, _NARROWED = 8.0, 8.0
_VARIANT = re.compile(r"pro|max|mini|plus|lite|ultra|air|xl|xs|se|ii|iii|iv|[a-z]{0,2}\d[\w.]*|[b-hj-z]|[二三四]代")
_NARROWING = re.compile(EXCLUDING_WORDS + r"|no|before|after|most|least|\w{3,}est|[不没非最].?|除了")
_BOUNDING = re.compile(r"under|over|below|above|than|以[上下内]|[低高大小]于|超过")


def shipped_weights(graph: Graph) -> Floats:
    """For a graph with few examples or none. Written by scripts/train_graph_ranker.py."""
    weights = read_json(DATA / ("weights.json" if graph.is_large else "small_weights.json"))
    return np.array([weights.get(feature, 0) for feature in FEATURES], np.float32)


def _joint_features(features: Floats, question: ParsedQuestion) -> Floats:
    cued, explained, strange, echo = (features[:, FEATURES.index(f)] for f in ("cued", "explained", "strange", "echo"))
    tells = np.minimum(strange, 1) * (not INTERROGATIVE.search(question.text))
    # In "how much is delivery for X", nothing but "how much" speaks for the price.
    elsewhere = features[:, FEATURES.index("foreign")] * (1 - explained)
    how_to = (1 - features[:, FEATURES.index("literal")]) * bool(HOW_TO.search(question.text))
    return np.array([cued * explained, (1 - cued) * strange, (1 - cued) * echo**2, tells, how_to, elsewhere]).T


@dataclass(frozen=True, slots=True)
class Interpretation:
    mention: Mention
    question: ParsedQuestion
    node: int
    path: RelationPath


@dataclass(frozen=True)
class Interpretations:
    items: list[Interpretation]
    features: Floats
    penalties: Floats

    def probabilities(self, weights: Floats) -> Floats:
        """A softmax in which "none of these" scores 0."""
        scores = self.features @ weights - self.penalties
        shift = scores.max(initial=0)
        odds = np.exp(scores - shift)
        probabilities: Floats = odds / (odds.sum() + np.exp(-shift))
        return probabilities


@dataclass(frozen=True)
class PathRanker:
    graph: Graph
    labels: RelationLabels
    parser: Parser
    phrasing: Phrasing
    rows: Rows

    def salience(self, mention: Mention, text: Folded) -> float:
        familiar = stem(text.text[mention.start : mention.end]) in self.phrasing.familiar
        rarity = min(mention.rarity, 3) * (0.2 if familiar else 1) * (0.6 if mention.how == "part" else 1)
        return rarity + mention.marked + 0.5 * any(map(self.graph.is_subject, mention.nodes))

    def likely_mentions(self, links: Links) -> list[Mention]:
        """The longest match wins, unless it only adds an article or is a mere value around an entity's name."""

        def yields_to(inner: Mention, outer: Mention) -> bool:
            if not inner.within(outer) or outer.how == "part":
                return False
            subjects = [any(map(self.graph.is_subject, mention.nodes)) for mention in (inner, outer)]
            if outer.rarity > inner.rarity and (subjects != [True, False] or outer.marked):
                return True
            return bool(outer.as_typed and outer.marked)

        free = [m for m in links.mentions if not any(yields_to(m, other) for other in links.mentions)]
        if len(free) < 2:
            return free
        ranked = sorted(((self.salience(m, links.text), m) for m in free), key=lambda pair: -pair[0])
        return [mention for salience, mention in ranked[:_MAX_MENTIONS] if salience >= 0.55 * ranked[0][0]]

    def _with_loose(self, links: Links) -> list[Mention]:
        """Adds loose mentions of other rows. One that takes in more of a name replaces the parts within it."""
        mentions = self.likely_mentions(links)
        wider = [loose for loose in links.loose if loose.how == "words"]
        mentions = [m for m in mentions if m.how != "part" or not any(map(m.within, wider))]
        linked = {node for mention in mentions for node in mention.nodes}
        # Beside a row that is named in full, weak mentions of others only cost time.
        named = any(m.how == "name" and m.rarity > 1 and not links.rows.keys().isdisjoint(m.nodes) for m in mentions)
        others = [m for m in links.loose if not named or links.rows[m.nodes[0]].share > 0.5]
        loose = (replace(m, nodes=tuple(node for node in m.nodes if node not in linked)) for m in others)
        return mentions + [mention for mention in loose if mention.nodes]

    def read(self, links: Links, query: str = "") -> Interpretations:
        parts = [
            self.read_one(mention, self.parser.around(links.text.text, mention.start, mention.end, query), links)
            for mention in self._with_loose(links)
        ]
        return Interpretations(
            [item for part in parts for item in part.items],
            np.concatenate([np.empty((0, len(FEATURES)), np.float32), *(part.features for part in parts)]),
            np.concatenate([np.empty(0, np.float32), *(part.penalties for part in parts)]),
        )

    def read_one(self, mention: Mention, question: ParsedQuestion, links: Links) -> Interpretations:
        scorer, text = self.phrasing.scorer, links.text
        probabilities = scorer.log_probabilities(question) if scorer else np.empty(0, np.float32)

        def log_probability(path: RelationPath) -> float:
            if not scorer:
                return 0.0
            return max(_FLOOR, float(probabilities[scorer.rows[path]])) if path in scorer.rows else _FLOOR

        steps = {node: list(self.graph.steps(node)) for node in mention.nodes}
        pairs: list[tuple[int, RelationPath]] = []
        for node, own in steps.items():
            longer = [path for step in own for path in self.phrasing.long_paths.get(step, ())]
            longer.sort(
                key=lambda path: -(log_probability(path) if scorer else self.phrasing.echo(path, question.signature))
            )
            pairs += [(node, path) for path in (*((step,) for step in own), *longer[:_MAX_TAUGHT])]
        matches = self.labels.match(question, (step >> 1 for _, path in pairs for step in path))
        if len(pairs) > _MAX_STEPS:
            merit = matches.scores[[matches.rows[path[-1] >> 1] for _, path in pairs], COVERED]
            merit += [np.exp(log_probability(path)) + self.phrasing.echo(path, question.signature) for _, path in pairs]
            pairs = [pairs[at] for at in top(merit, _MAX_STEPS)]
        composer = PathComposer(self.graph, question, matches)
        if not scorer or max(log_probability(path) for _, path in pairs) < _SURE:
            pairs = list(dict.fromkeys(pairs + [(node, path) for node in steps for path in composer.paths(node)]))
        paths = [path for _, path in pairs]
        about_money = self.parser.lexicon.asks_price(question.cues)
        by_cell, of_row = CellMatcher(self.graph, self.rows).match(
            links, mention, question, pairs, matches, about_money
        )
        by_words, strange = self._word_features(question, matches, paths, of_row)
        # "How much is delivery" asks about money, but not for the price.
        by_cell[:, CELL_FEATURES.index("money")] *= 1 - by_words[:, FEATURES.index("foreign")]
        owned, owner, which = question.asks_for_owned, question.asks_for_owner, question.asks_which
        by_mention = self._mention_features(mention, question, text)
        rows = []
        for node, path in pairs:
            back, single, learned = path[0] & 1, len(path) == 1, log_probability(path)
            taught = path in self.phrasing.taught
            rows.append(
                (
                    len(path) - 1,
                    0 if single or taught else composer.disorder(path),
                    composer.sharing and any(a == b ^ 1 for a, b in pairwise(path)),
                    sum(step & 1 for step in path) > 0,
                    back and owned and not taught,
                    path[-1] & 1 and which,
                    single and not back and owner,
                    bool(mention.as_typed) and node not in mention.as_typed,
                    self.phrasing.echo(path, question.signature),
                    taught,
                    learned / 4,
                    np.exp(learned) if scorer else 0,
                    *by_mention,
                )
            )
        features = np.hstack([by_words, np.array(rows, np.float32)])
        features = np.hstack([features, _joint_features(features, question), by_cell])
        penalties = self._penalties(mention, question, text, paths, strange)
        return Interpretations(
            [Interpretation(mention, question, node, path) for node, path in pairs], features, penalties
        )

    def _word_features(
        self, question: ParsedQuestion, matches: LabelMatches, paths: Sequence[RelationPath], of_row: Floats
    ) -> tuple[Floats, Floats]:
        """Each path's SCORES and _WORDS features, and how far its labels and examples leave each word unexplained."""
        hops = np.array([[matches.rows[step >> 1] for step in (path * MAX_HOPS)[:MAX_HOPS]] for path in paths])
        last = [matches.rows[path[-1] >> 1] for path in paths]
        forth = np.array([not path[-1] & 1 for path in paths])
        scores = matches.scores[hops].mean(1)
        # Only the last hop says what sort of value the answer is, and only when it ends at an object.
        of_values = SCORES.index("values")
        scores[:, of_values:] = matches.scores[last, of_values:] * forth[:, None]
        explained = np.maximum(matches.explained[hops].max(1), of_row)
        for at, word in enumerate(question.stems):
            if word in question.content and word in question.stems[:at]:
                explained[[len(path) == 1 for path in paths], at] = 0  # 父亲的父亲 is not 父亲.
        weights, left = question.weights, 1 - explained
        familiar, none = self.phrasing.familiar, frozenset[str]()
        known = [self.phrasing.words.get(path, none) for path in paths]
        strange = left * np.array([[s not in own and s not in familiar for s in question.stems] for own in known])
        mass = strange * weights
        gains = np.maximum(matches.explained[None] - explained[:, None], 0) @ weights
        beside = [at for at in (question.place - 1, question.place + 1) if 0 <= at < len(weights)]
        # A word that names an attribute, though not this path's, may be asking for one that the graph lacks.
        attributes = [question.owners[cue.start] for cue in question.cues if cue.names]
        columns = [
            (explained @ weights + 0.05) / (weights.sum() + 0.1),
            np.minimum(left @ weights, 3),
            np.minimum(mass.sum(1), 3),
            mass.max(1),
            np.minimum((gains * matches.scores[:, CUED] ** 2).max(1), 1.5),
            mass[:, beside].sum(1),
            mass[:, attributes].max(1, initial=0),
            matches.scores[hops, COVERED].min(1),
        ]
        return np.hstack([scores, np.array(columns, np.float32).T]), strange

    def _mention_features(self, mention: Mention, question: ParsedQuestion, text: Folded) -> tuple[float, ...]:
        name = text.text[mention.start : mention.end]
        common = name in vocabulary() or mention.rarity < 0.7 or name.isdigit()
        return (
            1,
            min(mention.rarity, 2),
            common and not mention.marked,
            mention.marked and common,
            not question.content,
            (not FIRST_AND_SECOND_PERSON.isdisjoint(question.words)) * (1 + (common and not mention.marked)),
        )

    def _penalties(
        self, mention: Mention, question: ParsedQuestion, text: Folded, paths: Sequence[RelationPath], strange: Floats
    ) -> Floats:
        penalties = np.full(len(paths), _LINK_PENALTY[mention.how] * (2 if self.graph.is_large else 1), np.float32)
        for at, word in enumerate(question.words):
            if question.weights[at] <= LIGHT_WEIGHT:
                continue
            if abs(at - question.place) == 1 and self._lengthens(word, at > question.place, mention, text):
                penalties += LONGER_NAME * (strange[:, at] > 0.5)
            if (bounds := _BOUNDING.fullmatch(word)) or _NARROWING.fullmatch(word):
                # "Which are not black" must not get the black ones.
                lists = [bool(bounds) or any(step & 1 for step in path) for path in paths]
                penalties += _NARROWED * (np.array(lists) & (strange[:, at] > 0.05))
        return penalties

    def _lengthens(self, word: str, follows: bool, mention: Mention, text: Folded) -> bool:
        """Whether a word beside the mention makes it a name that the graph lacks, such as Nova Buds Max."""
        side = text.text[mention.end :].lstrip() if follows else text.text[: mention.start].rstrip()
        if not (side.startswith(word) if follows else side.endswith(word)):
            return False
        if mention.how == "part" and self.graph.is_large:
            return True  # In a small graph this is the learned feature "renamed".
        start = len(text.text) - len(side) if follows else len(side) - len(word)
        capital = start > 0 and text.as_typed(start, start + 1).isupper() and not text.original[1:].istitle()
        return (capital and mention.marked) or (follows and bool(_VARIANT.fullmatch(word)))
