import io
import re

import openpyxl
import pytest
from support import write_files

from botmux.content.files.folder import BotFolder
from botmux.content.files.yaml_files import read_yaml
from botmux.content.settings.bot import Settings
from botmux.errors import ContentError
from botmux.services.kg.builder import read

TRIPLES = "subject,relation,object\nLamp,price,$5\nLamp,made by,Acme\n"
SHEET = "kg:\n  sheets:\n    - {file: products.csv, subject: Name, columns: [Price]}\n"
TURTLE = """
@prefix : <http://example.com/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:p1 rdfs:label "price" ; rdfs:range :Money .
:Light a rdfs:Class .
:l1 a :Light ; rdfs:label "Lamp"@en, "台灯"@zh ; skos:altLabel "Lantern" ; :p1 5.50 ;
    :madeBy :Acme_%26_Co ; :colour ("red" "blue") ; :plug [ :pins 3 ] .
:l2 rdfs:label "Lamp" ; :p1 7 .
"""


@pytest.fixture
def content(tmp_path):
    def read_files(files):
        folder = BotFolder(write_files(tmp_path, files), read_files.warnings.append)
        has_settings = "bot.yaml" in files
        return read(folder, read_yaml(folder, tmp_path / "bot.yaml", Settings).value if has_settings else Settings())

    read_files.warnings = []
    return read_files


def triples(content):
    facts = content.facts
    return {(facts.names[s], facts.relations[r], facts.names[o]) for s, r, o in facts.triples.tolist()}


def workbook(*rows):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize(
    "files",
    [
        {"kg.csv": TRIPLES + "Lamp,price,$5\n"},
        {"KG.tsv": "实体\t属性\t值\nLamp\tprice\t$5\nLamp\tmade by\tAcme\n".encode("utf-16")},
        {"kg.xlsx": workbook(*(line.split(",") for line in TRIPLES.splitlines()))},
        {"kg.ttl": '@prefix : <http://example.com/> . :Lamp :price "$5" ; :made_by :Acme .'},
        {"kg.nt": '<x:Lamp> <x:price> "$5" .\n<x:Lamp> <x:made_by> <x:Acme> .\n'},
    ],
)
def test_every_format_gives_the_same_facts(content, files):
    found = content(files)
    assert triples(found) == {("Lamp", "price", "$5"), ("Lamp", "made by", "Acme")}
    assert len(found.facts.triples) == 2


def test_rdf_is_read_by_its_labels_and_namesakes_stay_apart(content):
    found = content({"kg.ttl": TURTLE})
    assert triples(found) == {
        ("Lamp (l1)", "type", "Light"),
        ("Lamp (l1)", "price", "5.50"),
        ("Lamp (l1)", "madeBy", "Acme & Co"),
        ("Lamp (l1)", "colour", "red"),
        ("Lamp (l1)", "colour", "blue"),
        ("Lamp (l1)", "plug", "plug (Lamp)"),
        ("plug (Lamp)", "pins", "3"),
        ("Lamp (l2)", "price", "7"),
    }
    assert next(name.aliases for name in found.names() if name.name == "Lamp (l1)") == ("台灯", "Lantern")


def test_a_wide_sheet_publishes_only_the_listed_columns(content):
    sheet = "Our range\nName,Cost price,Price\nLamp,$2,$5|$6\nBulb,$1,-\n"
    found = content({"bot.yaml": SHEET, "products.csv": sheet})
    assert triples(found) == {("Lamp", "Price", "$5"), ("Lamp", "Price", "$6")}


def test_an_unlisted_column_is_nowhere_in_the_release(lamps, insurance):
    for bot, secrets in ((lamps, ("进货价", "188元")), (insurance, ("内部备注", "人手不足"))):
        stored = b"".join(path.read_bytes() for path in bot.out.rglob("*") if path.is_file())
        assert not any(secret.encode() in stored for secret in secrets)
    assert "188" not in lamps.propose("青禾落地灯的进货价是多少").text


def test_names_and_texts_cover_entities_aliases_relations_and_examples(content):
    aliases = "name,alias\nlamp,Lantern|Torch\nmade_by,brand\n"
    found = content({"kg.csv": TRIPLES, "kg_aliases.csv": aliases, "kg_examples.csv": "question,answer\nLamp?,$5\n"})
    assert set(found.texts()) == {"Lamp", "$5", "Acme", "Lantern", "Torch", "price", "made by", "brand", "Lamp?"}
    lamp, _, acme = found.names()
    assert (lamp.aliases, lamp.subject_of, acme.object_of) == (("Lantern", "Torch"), ("price", "made by"), ("made by",))


def test_a_folder_with_no_facts_turns_the_bot_off(content):
    assert content({"kg.csv": "subject,relation,object\n"}) is None
    assert content.warnings == ["kg.csv holds no facts."]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"kg.csv": TRIPLES + ",price,$1\n"}, "kg.csv, row 4: the subject is empty"),
        ({"kg.csv": TRIPLES + f"Lamp,{'r' * 201},x\n"}, "kg.csv, row 4: over the limit"),
        ({"kg.csv": "Name,Price\nLamp,$5\n"}, "list it under kg.sheets"),
        ({"kg.ttl": "<x:a> <x:b> <x:c> .\n<x:a> <x:b> .\n"}, "kg.ttl, line 2: not valid RDF"),
        ({"kg.ttl": "<x:a> <x:b> " + "[ <x:b> " * 5000 + "1" + " ]" * 5000 + " ."}, "nested over the limit of 16"),
        ({"kg.csv": TRIPLES, "kg_examples.csv": "question,answer\nLamp?,\n"}, "row 2: the answer is empty"),
        ({"kg_examples.csv": "question,answer\nLamp?,$5\n"}, "there are no facts"),
        ({"bot.yaml": SHEET}, "kg.sheets names products.csv"),
        ({"bot.yaml": SHEET, "products.csv": "Name,Price (cost)\nLamp,$2\n"}, "It needs the columns: Name, Price"),
        ({"bot.yaml": "kg:\n  relations:\n    price: {reply: 'It is {cost}'}\n"}, "{cost} is not known"),
    ],
)
def test_a_fault_names_its_file_and_cause(content, files, message):
    with pytest.raises(ContentError, match=re.escape(message)):
        content(files)


def test_rows_that_were_left_out_are_named(content):
    content({"kg.csv": TRIPLES + "Lamp,colour,\nLamp,size,\n", "kg_aliases.csv": "name,alias\nLmap,Torch\n"})
    assert [warning.partition(":")[0] for warning in content.warnings] == [
        "kg.csv, row 4 and 1 more",
        "kg_aliases.csv, row 2",
    ]


def test_settings_give_aliases_templates_and_a_header_s_unit(graph_of):
    settings = """
languages: [en, zh]
kg:
  sheets: [{file: p.csv, subject: Name, columns: [Weight (kg), CRI, Price]}]
  relations:
    cri:
      aliases: [colour fidelity]
      reply: {en: "{subject} scores {object}.", zh: "{subject}的显色指数为{object}。"}
"""
    sheet = "Name,Weight (kg),CRI,Price\nAster,1.5,{subject},$5\nBrio,0.4,80,¥9\n"
    bot = graph_of({"bot.yaml": settings, "p.csv": sheet})
    assert bot.propose("what is the colour fidelity of Aster").text == "Aster scores {subject}."
    assert bot.propose("Brio的CRI是多少").text == "Brio的显色指数为80。"
    assert bot.propose("how heavy is Aster").text == "The weight of Aster is 1.5 kg."
    assert bot.values("which are under 500 g") == ["Brio"]
    assert bot.values("which is the cheapest") is None
