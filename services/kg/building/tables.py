"""Reads the graph's tables: triples, wide sheets, aliases and example questions."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from botmux.content.files.folder import TABLE_SUFFIXES, BotFolder
from botmux.content.files.tables import Column, Record, read_table
from botmux.content.settings.kg import GraphSettings, SheetSettings
from botmux.errors import ContentError, Place
from botmux.language.folding import fold
from botmux.messages import labelled, tr, worded_in
from botmux.services.kg.building.facts import FactList
from botmux.services.kg.ranking.labels import relation_key
from botmux.services.kg.store.graph import Sheet

MAX_EXAMPLES = 50_000
_TRIPLE = (
    Column("subject", ("实体", "主语", "主体", "头实体", "entity", "head")),
    Column("relation", ("属性", "关系", "谓语", "predicate", "attribute", "property")),
    Column("object", ("值", "属性值", "宾语", "客体", "尾实体", "value", "tail")),
)
_ALIAS = (
    Column("name", ("名称", "标准名", "实体", "entity")),
    Column("alias", ("别名", "aliases", "同义词", "synonym", "synonyms"), repeats=True),
)
_EXAMPLE = (Column("question", ("问题", "问句")), Column("answer", ("答案", "回答", "answers")))
# The rows under "Plan name" are plans, and those under 车型 are 车.
_OF_NAMES = re.compile(r" ?(?:\b(?:name|type|list)s?|名称|名字|类型|种类|列表|[名型表])$")


@dataclass(frozen=True, slots=True)
class QaPair:
    question: str
    answer: str
    place: Place


def split_cell(cell: str, separator: str = "|") -> list[str]:
    pattern = "[|｜]" if separator == "|" else re.escape(separator)
    return [value for part in re.split(rf"{pattern}|\n", cell) if (value := part.strip())]


def _one_line(name: str) -> str:
    return " ".join(name.replace("\0", "").split())


def warn_of_rows(warn: Callable[[str], None], places: list[Place], problem: str) -> None:
    """One warning for a fault that many rows may share."""
    if places:
        more = tr(" and {count:,} more", count=len(places) - 1) if len(places) > 1 else ""
        warn(labelled(str(places[0]) + more, problem))


def _triple_records(folder: BotFolder, path: Path) -> Iterator[Record]:
    try:
        yield from read_table(folder, path, _TRIPLE)
    except ContentError as error:
        if "no header row" in worded_in("en", error):
            advice = tr(" If it has a column for each attribute, list it under kg.sheets in bot.yaml.")
            error.args = (str(error) + advice,)
        raise


def read_triples(folder: BotFolder, path: Path, found: FactList) -> None:
    blank = []
    for record in _triple_records(folder, path):
        subject, relation, value = _one_line(record["subject"]), _one_line(record["relation"]), record["object"]
        if not subject or not relation:
            raise ContentError(record.place, tr("the relation is empty.") if subject else tr("the subject is empty."))
        if not value:
            blank.append(record.place)
            continue
        found.add(subject, relation, value)
        if not found.is_within_limits(relation):
            raise found.over_limit(record.place)
    warn_of_rows(folder.warn, blank, tr("the object is empty, so no fact was taken."))


def sheet_path(folder: BotFolder, sheet: SheetSettings) -> Path:
    name = PurePosixPath(sheet.file.replace("\\", "/"))
    paths = folder.find(str(name.with_suffix("")), (name.suffix,)) if name.suffix.lower() in TABLE_SUFFIXES else []
    if not paths:
        raise ContentError(
            "bot.yaml", tr("kg.sheets names {file}, but the bot folder has no such table.", file=sheet.file)
        )
    return paths[0]


def row_nouns(*titles: str) -> list[str]:
    """What a sheet's rows may be called, going by its first header and its file's name."""
    keys = [relation_key(title.replace("-", " ")) for title in titles]
    return list(dict.fromkeys(noun for key in keys for noun in (key, _OF_NAMES.sub("", key)) if noun))


def read_sheet(folder: BotFolder, path: Path, found: FactList, sheet: SheetSettings) -> None:
    """Only the listed columns are ever taken from a row."""
    published = [column for column in dict.fromkeys(sheet.columns) if column not in (sheet.subject, sheet.aliases)]
    headers = filter(None, (sheet.subject, sheet.aliases, *published))
    first_rows: dict[str, Place] = {}
    repeated, unnamed = [], []
    for record in read_table(folder, path, [Column(header, exact=True) for header in headers]):
        subject = _one_line(record[sheet.subject])
        facts = [(column, value) for column in published for value in split_cell(record[column], sheet.separator)]
        facts = [(column, value) for column, value in facts if value.strip("-—–/")]
        if not subject:
            unnamed += [record.place] * bool(facts)
            continue
        if first_rows.setdefault(subject, record.place) != record.place:
            repeated.append(record.place)
        for column, value in facts:
            found.add(subject, column, value)
            if not found.is_within_limits(column):
                raise found.over_limit(record.place)
        if facts and (aliases := split_cell(record[sheet.aliases], sheet.separator)):
            found.aliases.setdefault(found.nodes[subject], []).extend(aliases)
    rows = [found.nodes[subject] for subject in first_rows if subject in found.nodes]
    relations = [found.relations[column] for column in published if column in found.relations]
    found.sheets.append(Sheet(row_nouns(sheet.subject, path.stem), rows, relations))
    warn_of_rows(folder.warn, unnamed, tr("{subject} is empty, so the row was left out.", subject=sheet.subject))
    problem = tr("an earlier row has this name, so the two are one thing. If not, add a qualifier: Name (2024).")
    warn_of_rows(folder.warn, repeated, problem)


def read_aliases(folder: BotFolder, path: Path, found: FactList) -> None:
    """A name may be an entity's or a relation's. Where it is both, both get the aliases."""
    nodes = {fold(name): node for name, node in reversed(found.nodes.items())}
    relations = {relation_key(name): relation for name, relation in found.relations.items()}
    unknown = []
    for record in read_table(folder, path, _ALIAS):
        name, aliases = record["name"], [alias for cell in record.all("alias") for alias in split_cell(cell)]
        node, relation = found.nodes.get(name, nodes.get(fold(name))), relations.get(relation_key(name))
        if node is not None:
            found.aliases.setdefault(node, []).extend(aliases)
        if relation is not None:
            found.relation_aliases.setdefault(relation, []).extend(aliases)
        if node is None and relation is None:
            unknown.append(record.place)
    warn_of_rows(folder.warn, unknown, tr("the graph has no entity or relation of this name."))


def add_relation_settings(folder: BotFolder, settings: GraphSettings, found: FactList) -> None:
    relations = {relation_key(name): relation for name, relation in found.relations.items()}
    for name, section in settings.relations.items():
        if (relation := relations.get(relation_key(name))) is None:
            folder.warn(tr("bot.yaml: kg.relations names {name}, but the graph has no such relation.", name=name))
        else:
            found.relation_aliases.setdefault(relation, []).extend(section.aliases)


def read_examples(folder: BotFolder, path: Path) -> Iterator[QaPair]:
    for count, record in enumerate(read_table(folder, path, _EXAMPLE), 1):
        if not record["question"] or not record["answer"]:
            raise ContentError(
                record.place, tr("the answer is empty.") if record["question"] else tr("the question is empty.")
            )
        if count > MAX_EXAMPLES:
            raise ContentError(record.place, tr("over the limit of {limit:,} example questions.", limit=MAX_EXAMPLES))
        yield QaPair(record["question"], record["answer"], record.place)
