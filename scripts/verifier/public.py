"""People's own writing, from openly licensed public sets. None of it is in the repository: see docs/training.md."""

import csv
import json
import random
import re
from collections.abc import Iterator
from pathlib import Path
from zlib import crc32

import yaml

from botmux.language.detection import Language
from botmux.language.folding import fold
from botmux.runtime.release.files import checksum
from botmux.services.reader.building.sentences import sentence_spans
from scripts.verifier.corpus import Business, Item, Message

Intents = dict[str, list[str]]

# The start of each file's SHA-256.
FILES = {
    "corpora/epqa-dev.csv": "ec5c486592b59f2e",
    "corpora/drcd-dev.json": "e236df03861ba241",
    "corpora/cmrc2018-trial.json": "f3fae95b57da8e03",
    "packs/clinc150/bot/faq.csv": "db35b45565056815",
    "packs/massive-zh/bot/faq.csv": "5ec4c8c42c078d2d",
    "packs/snips/bot/tasks.yaml": "0ebfed1f1d3e14f3",
    "samples/qna/chitchat-en.qna": "bc68f9dfb5d6073f",
    "samples/qna/chitchat-zh.qna": "1cbbc3f297713694",
}
_INTENTS = {"en": "packs/clinc150/bot/faq.csv", "zh": "packs/massive-zh/bot/faq.csv"}


def check(data: Path) -> None:
    wrong = [
        name for name, start in FILES.items() if not (data / name).is_file() or checksum(data / name)[:16] != start
    ]
    if wrong:
        raise SystemExit(f"missing from {data}, or not the expected version: {', '.join(wrong)}")


def _side(name: str, held_out: bool) -> bool:
    return (crc32(name.encode()) % 3 == 0) == held_out


def read_faq(path: Path) -> Intents:
    intents: Intents = {}
    for row in csv.DictReader(path.read_text("utf-8").splitlines()):
        intents.setdefault(row["id"], []).append(row["question"])
    return intents


def read_tasks(path: Path) -> Intents:
    tasks = yaml.load(path.read_text("utf-8"), yaml.CBaseLoader)["tasks"]
    return {
        name: [re.sub(r"\[(.*?)\]\(\w+\)", r"\1", text) for text in task["examples"]] for name, task in tasks.items()
    }


def read_qna(path: Path) -> Intents:
    blocks = [re.findall(r"^- (.+)", block, re.MULTILINE) for block in path.read_text("utf-8").split("\n# ? ")[1:]]
    return {str(number): lines for number, lines in enumerate(blocks) if len(lines) >= 14}


def intents(data: Path, language: Language, held_out: bool, small_talk: bool = False) -> Intents:
    found = (
        read_qna(data / f"samples/qna/chitchat-{language}.qna") if small_talk else read_faq(data / _INTENTS[language])
    )
    return {name: texts for name, texts in found.items() if _side(name, held_out) and len(texts) >= 14}


def intent_business(
    name: str, language: Language, bot: str, every: Intents, shots: int, asked: int, chance: random.Random
) -> Business:
    """A fifth of the intents are left out, and their messages are the near misses."""
    business, groups = Business(name, language), [chance.sample(texts, len(texts)) for texts in every.values()]
    chance.shuffle(groups)
    listed = len(groups) * 4 // 5
    for number, texts in enumerate(groups):
        if number < listed:
            business.items.append(Item(bot, texts[: min(shots, len(texts) - asked)]))
        business.messages += (Message(text, number % listed, number < listed) for text in texts[-asked:])
    return business


def product_questions(data: Path, held_out: bool) -> Iterator[Business]:
    """ePQA: each shopper's question with its product's texts, of which one at most is kept as the answer."""
    by_question: dict[str, list[dict[str, str]]] = {}
    for row in csv.DictReader((data / "corpora/epqa-dev.csv").open(encoding="utf-8", newline="")):
        if row["label"] != "1" and row["source"] != "attribute" and len(row["candidate"]) < 250:
            by_question.setdefault(row["qid"], []).append(row)
    for number, rows in by_question.items():
        answers, others = ([row for row in rows if row["label"] == label] for label in "20")
        if _side(number, held_out) and len(others) > 1:
            business = Business(f"epqa-{number}", "en", messages=[Message(rows[0]["question"], 0, bool(answers))])
            for row in (*answers[:1], *others[:2]):
                text, _, question = row["candidate"].partition(" Question: ")
                title = " ".join(row["title"].split()[:5])
                business.items.append(Item("faq", [question], text) if question else Item("reader", [title], text))
            yield business


def paragraphs(data: Path, held_out: bool) -> Iterator[tuple[str, str, list[tuple[str, str]]]]:
    """DRCD and CMRC 2018: a title, a paragraph, and its questions with their answers."""
    for file in ("drcd-dev", "cmrc2018-trial"):
        for article in json.loads((data / f"corpora/{file}.json").read_bytes())["data"]:
            for paragraph in article["paragraphs"][:1] if _side(article["title"], held_out) else ():
                asked = [(fold(one["question"]), fold(str(one["answers"][0]["text"]))) for one in paragraph["qas"]]
                yield fold(article["title"]), fold(paragraph["context"]), asked


def reading_questions(data: Path) -> Iterator[Business]:
    """A few sentences of each paragraph. A question whose sentence is not among them is a near miss."""
    for title, text, asked in paragraphs(data, held_out=False):
        sentences = [text[start:end] for start, end in sentence_spans(text)]
        holding = [(question, [one for one in sentences if answer in one]) for question, answer in asked]
        answered = [(question, found[0]) for question, found in holding if len(found) == 1]
        kept = list(dict.fromkeys([sentence for _, sentence in answered] + sentences))[:3]
        if len(answered) > 2 and max(map(len, kept)) < 110:
            items = [Item("reader", [title], sentence) for sentence in kept]
            messages = [Message(q, kept.index(own) if own in kept else 0, own in kept) for q, own in answered]
            yield Business(title, "zh", items, messages)
