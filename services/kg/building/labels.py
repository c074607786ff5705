"""Writes what botmux.services.kg.ranking.labels compares questions with."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from botmux.building.training.postings import count_matrix, write_postings
from botmux.language.embeddings import unit_rows
from botmux.language.folding import fold
from botmux.language.lexicon.questions import ANSWER_TYPES
from botmux.language.values.quantities import DATE, find_quantities
from botmux.runtime.release.files import Floats, write_arrays, write_json
from botmux.services.kg.building.facts import Facts
from botmux.services.kg.building.storing import by_relation
from botmux.services.kg.parsing.lexicon import Lexicon
from botmux.services.kg.parsing.question import ParsedQuestion, Parser
from botmux.services.kg.parsing.vocabulary import LIGHT_WEIGHT, vocabulary
from botmux.services.kg.ranking.labels import attribute_term, readable
from botmux.services.kg.store.graph import Relation, main_price
from botmux.services.kg.store.names import split_qualifier

_MAX_TOKENS, _MAX_ATTRIBUTES, _SAMPLED_VALUES = 8, 4, 12
# The last word is all that tells "made by" from "made in".
_PREPOSITION = 0.35
_PERSON = re.compile(r"(?:[人者师员手]|[^全总身体时片周波]长|(?<!col)(?<!fl)(?<!pow)(?<!numb)[eo]rs?| by)$")
_PLACE = re.compile(r"[省市县区镇乡村国州路街]$|[市区].*[路街]\d|\b(?:street|road|avenue|city)\b")


def _spellings(facts: Facts, relation: int, is_price: bool) -> list[str]:
    """A sheet's main price goes by that name too, whatever its header says."""
    name = readable(facts.relations[relation])
    return list(
        dict.fromkeys([split_qualifier(name)[0], *facts.relation_aliases.get(relation, ()), *["price"] * is_price])
    )


def _kinds(label: ParsedQuestion, values: Sequence[str], relation: Relation, lexicon: Lexicon) -> Floats:
    """How likely each of ANSWER_TYPES is, going by the label's last word and by the values."""
    shares = dict.fromkeys(ANSWER_TYPES, 0.0)
    for value in values:
        first = next(iter(find_quantities(value[:32])), None)
        if first and (first.dimension == DATE or re.match(r"(?:1[5-9]|20)\d\d\b|.{0,6}(?:\d月|世纪|年代)", value)):
            shares["time"] += 1 / len(values)
        elif first and first.start < 4 and (first.dimension or value[first.end - 1].isdigit()):
            shares["amount"] += 1 / len(values)
        shares["place"] += bool(_PLACE.search(value)) / len(values)
    last = [cue for cue in label.cues if cue.names and cue.end == len(label.tokens) - 1]
    if last:
        start = min(cue.start for cue in last)
        shares |= {lexicon.attributes[cue.attribute].kind: 1.0 for cue in last if cue.start == start}
    if _PERSON.search(label.text[:-1].strip()) and not relation.dimensions:
        shares["person"] = 1.0
    return np.array([shares[kind] for kind in ANSWER_TYPES], np.float32)


def _value_vector(values: Sequence[str], parser: Parser) -> Floats:
    words = [word for value in values for word in parser.split(value[:24])[:6] if vocabulary().weight(word)]
    return unit_rows(vocabulary().of(words).sum(0))


def write_labels(facts: Facts, relations: Sequence[Relation], parser: Parser, out: Path) -> None:
    prices = {main_price(relations, sheet.relations) for sheet in facts.sheets}
    spellings = [_spellings(facts, relation, relation in prices) for relation in range(len(relations))]
    # A label is parsed as a question whose entity comes last.
    labels = [parser.parse(parser.rewriter.prepare(text)) for texts in spellings for text in texts]
    firsts = np.cumsum([0, *map(len, spellings)]).tolist()
    counts = Counter(token for label in labels for token in set(label.tokens))
    words: dict[str, int] = {"": 0}
    shape = (len(labels), _MAX_TOKENS)
    weights, token_words = np.zeros(shape, np.float32), np.zeros(shape, np.int32)
    attributes = np.full((*shape, _MAX_ATTRIBUTES), -1, np.int16)
    documents = []
    for row, label in enumerate(labels):
        document = Counter[str]()
        # Such a label as "name" has nothing but light words.
        telling = LIGHT_WEIGHT if label.content else -1
        for at, (token, owner) in enumerate(list(zip(label.tokens, label.owners, strict=True))[:-1][:_MAX_TOKENS]):
            weight = 1 if label.weights[owner] > telling else 0.05 + label.weights[owner]
            if at and at == len(label.tokens) - 2 and token.isascii():
                weight = max(weight, _PREPOSITION)
            weights[row, at] = weight * math.log(4 + len(labels) / counts[token])
            token_words[row, at] = words.setdefault(label.words[owner] if weight == 1 else "", len(words))
            own = list(dict.fromkeys(c.attribute for c in label.cues if c.names and c.start <= at < c.end))
            attributes[row, at, : len(own)] = own[:_MAX_ATTRIBUTES]
            document.update(dict.fromkeys((token, *map(attribute_term, own)), weights[row, at]))
        total = max(float(weights[row].sum()), 1e-9)
        weights[row] /= total
        documents.append({term: value / total**0.8 for term, value in document.items()})
    terms, matrix = count_matrix(documents)
    write_postings(out, terms, matrix)
    numbers, tokens = {term: number for number, term in enumerate(terms)}, np.full(shape, -1, np.int32)
    for row, label in enumerate(labels):
        own = [numbers[token] for token in label.tokens[:-1][:_MAX_TOKENS]]
        tokens[row, : len(own)] = own
    samples = [
        [fold(facts.names[node]) for node in triples[:: 1 + len(triples) // _SAMPLED_VALUES, 2].tolist()]
        for triples in by_relation(facts)
    ]
    kinds = (_kinds(labels[firsts[n]], samples[n], relation, parser.lexicon) for n, relation in enumerate(relations))
    used = max(1, int((weights > 0).sum(1).max()))
    write_arrays(
        out,
        relations=np.repeat(np.arange(len(relations)), np.diff(firsts)),
        tokens=tokens[:, :used],
        token_weights=weights[:, :used],
        token_words=token_words[:, :used],
        attributes=attributes[:, :used],
        word_vectors=vocabulary().of(list(words)),
        vectors=np.array([label.vector for label in labels]),
        values=np.array([_value_vector(values, parser) for values in samples]),
        kinds=np.array(list(kinds)),
    )
    gists: dict[str, list[int]] = {}
    for row, label in enumerate(labels):
        gists.setdefault(label.gist, []).append(row)
    texts = [f" {' '.join(label.tokens[:-1])} " for label in labels]
    # The columns of a sheet are different attributes, while a graph's relations may be synonyms.
    distinct = bool(facts.sheets)
    write_json(out / "labels.json", {"texts": texts, "firsts": firsts, "gists": gists, "distinct": distinct})
