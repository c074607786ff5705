"""Reads a column's cells as amounts, and judges whether the column is a price."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from math import inf

from botmux.language.folding import fold
from botmux.language.values.quantities import DATE, MONEY, PLAIN, Quantity, find_quantities, measure, unit_named
from botmux.services.kg.parsing.bounds import DOTTED, RANGE, with_plain_dashes
from botmux.services.kg.store.names import split_qualifier

_MEASURED_SHARE, _SAMPLE, _MAX_CHARACTERS = 0.6, 50, 32
_WORDED = dict.fromkeys(("free", "none", "免费", "无"), 0.0) | dict.fromkeys(("unlimited", "不限", "无限"), inf)
_PER = re.compile(r"(?:/ ?|\bper |\ban? |每)([^\W\d])")
_PRICE = re.compile(r"\b(?:price|cost|fee|rate|rent|fare|premium|charge|tuition)s?\b|[价费租票]")
_RECURRING = re.compile(r"\b(?:month|week|year|annual|daily|night|hour)|[日周月年]")
# Money that is paid beside the price, or is not paid at all.
_EXTRA = re.compile(
    r"\b(?:set.?up|install|activat|join|sign.?up|one.?off|upfront|deposit|excess|deliver|shipping|cancel|exit|late|extra"
    r"|discount|limit|cover|salary)|押金|定金|安装|开通|初装|入会|手续|运费|配送|违约|超[时出]|额|原价|优惠"
)


def _ends(cell: str) -> list[Quantity]:
    """The one quantity that a cell holds, or both ends of its range."""
    if quantity := measure(cell):
        return [quantity]
    cell = with_plain_dashes(cell)
    found = find_quantities(cell) if len(cell) <= _MAX_CHARACTERS else []
    if len(found) != 2 or found[0].start or not RANGE.fullmatch(cell, found[0].end, found[1].start):
        return []
    # In "$150-180" the unit is said once. With none, it may be a phone number or a model.
    unit = found[0] if found[0].dimension else found[1]
    ends = [
        Quantity(q.start, q.end, q.value * (1 if q.dimension else unit.size), q.dimension or unit.dimension, unit.size)
        for q in found
    ]
    return ends if ends[0].dimension == ends[1].dimension != PLAIN and ends[0].value < ends[1].value else []


def _basis(cell: str, amount: Quantity) -> str:
    """The first letter of the period that an amount is for, or of a unit that is not known."""
    per = _PER.search(cell)
    return per[1] if per else "" if amount.dimension else cell[amount.end :].strip()[:1]


def _without_grouping(cells: Mapping[int, str]) -> dict[int, str]:
    """Removes the dots that group thousands, judging by the column's other cells.

    €1.299 is over a thousand beside €899, and under two beside €0.95. With no such neighbour, the cell is left out.
    """
    dotted = {node for node, cell in cells.items() if DOTTED.search(cell) and _is_money(cell)}
    others = " ".join(cell for node, cell in cells.items() if node not in dotted) if dotted else ""
    if not dotted or re.search(r"\d\.\d", others):
        return dict(cells)
    if re.search(r"\d\d", others) or any(re.search(r"\.\d{3}[.,]\d", cells[node]) for node in dotted):
        return {node: DOTTED.sub(lambda match: match[0].replace(".", ""), cell) for node, cell in cells.items()}
    return {node: cell for node, cell in cells.items() if node not in dotted}


def _is_money(cell: str) -> bool:
    return any(quantity.dimension in MONEY for quantity in find_quantities(cell[:_MAX_CHARACTERS]))


def read_amounts(header: str, values: Mapping[int, str]) -> dict[int, list[tuple[str, float]]]:
    """The dimension and amount of each value, if most of them are quantities. A range has two."""
    sample = [fold(value) for value in list(values.values())[:: 1 + len(values) // _SAMPLE]]
    sample = [cell for cell in sample if cell not in _WORDED]
    if not sample or sum(bool(_ends(cell)) for cell in sample) < _MEASURED_SHARE * len(sample):
        return {}
    cells = _without_grouping({node: fold(value) for node, value in values.items()})
    found = {node: ends for node, cell in cells.items() if (ends := _ends(cell))}
    # A price by the year is not compared with prices by the month, nor one unknown unit with another.
    bases = {node: basis for node, ends in found.items() if (basis := _basis(cells[node], ends[-1]))}
    usual = max(counts := Counter(bases.values()), key=counts.__getitem__, default="")
    found = {node: ends for node, ends in found.items() if bases.get(node, usual) == usual}
    # A bare number is in the unit of the header, as in "Weight (kg)", or else in the one unit that the others have.
    unit = unit_named(fold(split_qualifier(header)[1]))
    others = {(q.dimension, q.size) for ends in found.values() for q in ends} - {(PLAIN, 1.0)}
    if unit[0] == PLAIN and len(others) == 1:
        unit = others.pop()
    amounts = {
        node: [
            (q.dimension, q.value) if q.dimension else (unit[0], q.value * (1 if unit[0] == DATE else unit[1]))
            for q in ends
        ]
        for node, ends in found.items()
    }
    if len(dimensions := {ends[0][0] for ends in amounts.values()} - {DATE}) == 1:
        amounts |= {node: [(min(dimensions), _WORDED[cell])] for node, cell in cells.items() if cell in _WORDED}
    return amounts


def price_rank(header: str, values: Collection[str], dimensions: Collection[str]) -> int:
    """0 if the column is not money, 1 if it is no price, and more the likelier it is what "how much is it" asks for."""
    name, sample = fold(header), [fold(value) for value in list(values)[:_SAMPLE]]
    named = bool(_PRICE.search(name))
    money = not MONEY.isdisjoint(dimensions) or 2 * sum(map(_is_money, sample)) >= len(sample)
    if not money and not (named and list(dimensions) == [PLAIN]):
        return 0
    if _EXTRA.search(name):
        return 1
    return 2 + named + bool(_RECURRING.search(name) or any(map(_PER.search, sample)))
