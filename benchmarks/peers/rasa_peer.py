"""Rasa with its default pipeline and policies: an intent, a response and a rule for each entry."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import yaml
from measuring import callers
from measuring.load import load
from measuring.processes import HOST, Command, CommandError, Cost, free_port

from botmux.v1.answer_pb2 import OUTCOME_ANSWERED
from botmux.v1.router_pb2 import AskResponse

from .faq_set import FaqSet
from .system import Trial, reply

_ENVIRONMENT = {
    "RASA_TELEMETRY_ENABLED": "false",
    # This is also the level of Sanic's access log.
    "LOG_LEVEL_LIBRARIES": "ERROR",
    "TF_CPP_MIN_LOG_LEVEL": "2",
}
_FALLBACK, _OUT_OF_SCOPE = "nlu_fallback", "out_of_scope"
_WHOLE_TURNS = 450


def intents_of(data: FaqSet) -> dict[str, str]:
    """Each intent's entry. An entry's own id could hold a slash, or be a name that Rasa keeps for itself."""
    return {f"entry_{number}": entry for number, entry in enumerate(data.questions)}


def project(data: FaqSet) -> dict[str, object]:
    """The files of a Rasa project, by name."""
    examples = {intent: data.questions[entry] for intent, entry in intents_of(data).items()}
    if data.out_of_scope:
        examples[_OUT_OF_SCOPE] = data.out_of_scope
    intents = [*examples, _FALLBACK]

    def listed(texts: Sequence[str]) -> str:
        return "".join(f"- {' '.join(text.split())}\n" for text in texts)

    nlu = [{"intent": intent, "examples": listed(texts)} for intent, texts in examples.items()]
    rules = [{"rule": intent, "steps": [{"intent": intent}, {"action": f"utter_{intent}"}]} for intent in intents]
    responses = {f"utter_{intent}": [{"text": intent}] for intent in intents}
    return {
        # With no pipeline and no policies, Rasa fills in its defaults.
        "config.yml": {"recipe": "default.v1", "assistant_id": "peer", "language": "en"},
        "credentials.yml": {"rest": None},
        "domain.yml": {"version": "3.1", "intents": list(examples), "responses": responses},
        "data/nlu.yml": {"version": "3.1", "nlu": nlu},
        "data/rules.yml": {"version": "3.1", "rules": rules},
    }


def read_parse(entries: dict[str, str], parsed: Any) -> AskResponse:
    """The fallback hides the likeliest intent, which still counts as the first candidate."""
    best = next((intent for intent in parsed.get("intent_ranking", ()) if intent["name"] in entries), None)
    if best is None:
        return reply(None, 0, False)
    return reply(entries[best["name"]], best["confidence"], parsed["intent"]["name"] == best["name"])


def _read_turn(entries: dict[str, str], messages: Any) -> AskResponse:
    return reply(entries.get(messages[0]["text"]) if messages else None, 1, True)


def _answers(replies: Sequence[AskResponse]) -> list[str | None]:
    return [each.candidates[0].id if each.outcome == OUTCOME_ANSWERED else None for each in replies]


@dataclass(frozen=True)
class Rasa:
    python: Path

    def _command(self, work: Path, command: str, *arguments: object) -> Command:
        return Command([self.python, "-m", "rasa", command, *arguments], work / f"{command}.log", _ENVIRONMENT)

    def build(self, data: FaqSet, work: Path) -> Cost:
        (work / "data").mkdir()
        for name, content in project(data).items():
            (work / name).write_text(yaml.safe_dump(content, allow_unicode=True, sort_keys=False), "utf-8")
        return self._command(work, "train").run()

    def trials(self, data: FaqSet, work: Path) -> Iterator[Trial]:
        port, entries = free_port(), intents_of(data)
        parse = partial(
            callers.posting, port, "/model/parse", lambda text: {"text": text}, partial(read_parse, entries)
        )
        turn = partial(
            callers.posting,
            port,
            "/webhooks/rest/webhook",
            lambda text: {"sender": uuid.uuid4().hex, "message": text},
            partial(_read_turn, entries),
        )
        command = self._command(work, "run", "--enable-api", "--interface", HOST, "--port", port)
        with command.serving("Rasa server is up and running") as server:
            yield Trial("Rasa, parse only", parsed := load(server, parse, data.messages))
            turns = load(server, turn, data.messages[:_WHOLE_TURNS])
        if _answers(turns.replies) != _answers(parsed.replies[:_WHOLE_TURNS]):
            raise CommandError("Rasa's rules did not give the answers that its parses call for.")
        yield Trial("Rasa, whole turn", turns, judged=False)
