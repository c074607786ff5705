"""Rasa with its default pipeline and policies: an intent, a response and a rule for each item."""

import re
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import yaml
from measuring import callers
from measuring.load import load
from measuring.processes import HOST, Command, CommandError, Cost, free_port

from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_DECLINED
from botmux.v1.router_pb2 import AskResponse

from .items import Item
from .pack import Pack
from .system import Trial
from .thresholds import fitted_threshold

_ENVIRONMENT = {
    "RASA_TELEMETRY_ENABLED": "false",
    # This is also the level of Sanic's access log.
    "LOG_LEVEL_LIBRARIES": "ERROR",
    "TF_CPP_MIN_LOG_LEVEL": "2",
}
_FALLBACK, _OUT_OF_SCOPE = "nlu_fallback", "out_of_scope"
_WHOLE_TURNS, _MOST_TO_FIT = 450, 300
# DIET pads a batch to its longest example, so one whole answer would slow all of its training.
_EXAMPLE_BYTES = 160
# In an example, these mark entities.
_BRACKETS = re.compile(r"[\[\]{}]")
# The default pipeline, but for its tokenizer, which parts words at spaces.
_CHINESE_PIPELINE = [
    {"name": "JiebaTokenizer"},
    {"name": "RegexFeaturizer"},
    {"name": "LexicalSyntacticFeaturizer"},
    {"name": "CountVectorsFeaturizer"},
    {"name": "CountVectorsFeaturizer", "analyzer": "char_wb", "min_ngram": 1, "max_ngram": 4},
    {"name": "DIETClassifier", "epochs": 100, "constrain_similarities": True},
    {"name": "EntitySynonymMapper"},
    {"name": "ResponseSelector", "epochs": 100, "constrain_similarities": True},
    {"name": "FallbackClassifier", "threshold": 0.3, "ambiguity_threshold": 0.1},
]


def _examples(item: Item) -> list[str]:
    """An intent needs two examples, and the start of its answer is the second where it has one question."""
    start = item.text.encode()[:_EXAMPLE_BYTES].decode(errors="ignore")
    return [*item.questions, start] if start else list(item.questions)


def project(data: Pack) -> dict[str, object]:
    """The files of a Rasa project, by name."""
    examples = {intent: _examples(item) for intent, item in data.items.items()}
    if data.out_of_scope:
        examples[_OUT_OF_SCOPE] = data.out_of_scope
    intents = [*examples, _FALLBACK]

    def listed(texts: Sequence[str]) -> str:
        return "".join(f"- {' '.join(_BRACKETS.sub(' ', text).split())}\n" for text in texts)

    nlu = [{"intent": intent, "examples": listed(texts)} for intent, texts in examples.items()]
    rules = [{"rule": intent, "steps": [{"intent": intent}, {"action": f"utter_{intent}"}]} for intent in intents]
    responses = {f"utter_{intent}": [{"text": intent}] for intent in intents}
    # Rasa fills in its default policies, and its default pipeline where there is none.
    pipeline = {"pipeline": _CHINESE_PIPELINE} if data.language == "zh" else {}
    return {
        "config.yml": {"recipe": "default.v1", "assistant_id": "peer", "language": data.language, **pipeline},
        "credentials.yml": {"rest": None},
        "domain.yml": {"version": "3.1", "intents": list(examples), "responses": responses},
        "data/nlu.yml": {"version": "3.1", "nlu": nlu},
        "data/rules.yml": {"version": "3.1", "rules": rules},
    }


def read_parse(data: Pack, parsed: Any) -> AskResponse:
    """The fallback hides the likeliest intent, which still counts as the first candidate. Its text is the intent."""
    ranking = [intent for intent in parsed.get("intent_ranking", ()) if intent["name"] != _FALLBACK]
    best = next((intent for intent in ranking if intent["name"] in data.items), None)
    if best is None:
        return data.reply(None, 0, False)
    # No threshold makes it answer what it takes to be out of scope.
    confidence = best["confidence"] if best is ranking[0] else 0
    reply = data.reply(best["name"], confidence, parsed["intent"]["name"] == best["name"])
    reply.text = best["name"]
    return reply


def _read_turn(messages: Any) -> AskResponse:
    return AskResponse(text=messages[0]["text"] if messages else "")


def _at(threshold: float, reply: AskResponse) -> AskResponse:
    answers = any(candidate.confidence > threshold for candidate in reply.candidates)
    return AskResponse(outcome=OUTCOME_ANSWERED if answers else OUTCOME_DECLINED, candidates=reply.candidates)


@dataclass(frozen=True)
class Rasa:
    python: Path

    def takes(self, data: Pack) -> bool:
        """It has no search of documents. Only beside other content do their sections become intents."""
        return any(item.candidate.bot != "reader" for item in data.items.values())

    def _command(self, work: Path, command: str, *arguments: object) -> Command:
        return Command([self.python, "-m", "rasa", command, *arguments], work / f"{command}.log", _ENVIRONMENT)

    def build(self, data: Pack, work: Path) -> Cost:
        (work / "data").mkdir()
        for name, content in project(data).items():
            (work / name).write_text(yaml.safe_dump(content, allow_unicode=True, sort_keys=False), "utf-8")
        return self._command(work, "train").run()

    def trials(self, data: Pack, work: Path) -> Iterator[Trial]:
        port = free_port()
        parse = partial(callers.posting, port, "/model/parse", lambda text: {"text": text}, partial(read_parse, data))
        turn = partial(
            callers.posting,
            port,
            "/webhooks/rest/webhook",
            lambda text: {"sender": uuid.uuid4().hex, "message": text},
            _read_turn,
        )
        command = self._command(work, "run", "--enable-api", "--interface", HOST, "--port", port)
        with command.serving("Rasa server is up and running") as server:
            judged = parsed = load(server, parse, data.messages)
            if dev := data.dev_cases(_MOST_TO_FIT):
                replies = load(server, parse, [one.text for one in dev]).replies
                firsts = [(each.text, each.candidates[0].confidence if each.candidates else 0) for each in replies]
                threshold = fitted_threshold(dev, firsts)
                judged = replace(parsed, replies=[_at(threshold, each) for each in parsed.replies])
            yield Trial("Rasa", judged)
            turns = load(server, turn, data.messages[:_WHOLE_TURNS])
        for parse_reply, turn_reply in zip(parsed.replies, turns.replies, strict=False):
            if (parse_reply.outcome == OUTCOME_ANSWERED) != (turn_reply.text in data.items):
                raise CommandError("Rasa's rules did not give the answers that its parses call for.")
        yield Trial("Rasa, whole turn", turns, judged=False)
