"""Runs scripted conversations from YAML against a bot, with every webhook mocked."""

import asyncio
import json
import time
import uuid
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from botmux.admin.evaluation.sandbox import sandbox
from botmux.content.files.folder import BotFolder
from botmux.content.files.yaml_files import YamlFile, read_yaml
from botmux.content.settings.base import SettingsSection, Unquoted, as_list
from botmux.content.settings.webhook import Webhook
from botmux.errors import BotmuxError, InvalidRequestError
from botmux.language.values.time_zones import time_zone
from botmux.messages import tr
from botmux.router.api.conversations import Conversations
from botmux.router.policy.situation import Message
from botmux.runtime.release.store import Release
from botmux.runtime.rpc.webhook_responses import Delivery, delivery_of
from botmux.runtime.rpc.webhooks import mocked_webhooks
from botmux.v1.answer_pb2 import Outcome
from botmux.v1.router_pb2 import AskRequest, AskResponse

Texts = Annotated[tuple[str, ...], BeforeValidator(as_list)]
# By call, the mocked JSON response, an HTTP status, or the way that the call fails. A task's `action` has the task's
# name, a step has TASK.CALL, and `handoff` is the hand-off's webhook.
Status = Annotated[int, Field(ge=200, le=599)]
Mocks = dict[str, dict[str, Any] | list[Any] | Literal["failed", "unknown"] | Status]


def _with_zone(moment: datetime) -> datetime:
    if moment.tzinfo is None:
        raise ValueError(tr("give its offset too, as in 2027-03-10T09:00+08:00"))
    return moment


class ScriptTurn(SettingsSection):
    """What the user does, and what must come of it. Whatever is left out is not checked, except `calls`."""

    user: str | None = None
    keys: str = ""
    silence: bool = False
    outcome: Literal["answered", "prompted", "clarify", "declined", "handoff"] | None = None
    bot: str | None = None
    id: str | None = None
    says: Texts = ()
    not_says: Texts = ()
    # An empty value means that the slot must be empty.
    slots: dict[str, str] = Field(default_factory=dict)
    # The calls that this turn makes, in order. Left out, it must make none.
    calls: Texts = ()
    # From this turn on.
    actions: Mocks = Field(default_factory=dict)

    @model_validator(mode="after")
    def _has_one_event(self) -> Self:
        if (self.user is not None) + bool(self.keys) + self.silence != 1:
            raise ValueError(tr("a turn needs exactly one of user, keys and silence"))
        return self

    def message(self) -> Message:
        return Message.keyed(self.keys) if self.keys else Message([] if self.user is None else [(self.user, 1)])


class Fixture(SettingsSection):
    """Given for the whole file, for one conversation, or both."""

    now: Annotated[datetime, AfterValidator(_with_zone)] | None = None
    time_zone: Annotated[str, AfterValidator(lambda name: time_zone(name) and name)] = ""
    known_slots: dict[str, str] = Field(default_factory=dict)
    metadata: dict[str, str] = Field(default_factory=dict)
    actions: Mocks = Field(default_factory=dict)


class Conversation(Fixture):
    name: str = ""
    turns: tuple[ScriptTurn, ...] = Field(min_length=1)


class Script(Fixture):
    conversations: tuple[Conversation, ...] = Field(min_length=1)


def _faults(turn: ScriptTurn, response: AskResponse, calls: list[str]) -> Iterator[str]:
    best = response.candidates[0] if response.candidates else None
    compared = (
        (tr("the outcome"), turn.outcome, Outcome.Name(response.outcome).removeprefix("OUTCOME_").lower()),
        (tr("the bot"), turn.bot, best.bot if best else ""),
        (tr("the id"), turn.id, best.id if best else ""),
        (tr("the action called"), ", ".join(turn.calls), ", ".join(calls)),
        *((tr("slot {name}", name=name), value, response.slots.get(name, "")) for name, value in turn.slots.items()),
    )
    for what, wanted, found in compared:
        if wanted is not None and wanted != found:
            yield tr(
                "{what} is {found}, not {wanted}", what=what, found=found or tr("none"), wanted=wanted or tr("none")
            )
    said = response.text.casefold()
    yield from (tr('the reply lacks "{words}"', words=words) for words in turn.says if words.casefold() not in said)
    yield from (tr('the reply has "{words}"', words=words) for words in turn.not_says if words.casefold() in said)


def _as_json(mock: object) -> str:
    """As a backend would send it: `true` and `7.50` have no quotes unless the script gave them some."""
    if isinstance(mock, dict):
        return "{" + ",".join(f"{json.dumps(key)}:{_as_json(value)}" for key, value in mock.items()) + "}"
    if isinstance(mock, list):
        return f"[{','.join(map(_as_json, mock))}]"
    return mock if isinstance(mock, Unquoted) else json.dumps(mock)


class _Fakes:
    """The clock and the backend that the conversations see."""

    def __init__(self, script: Script) -> None:
        self._script = script
        self._now = time.time()
        self._mocks: Mocks = {}
        self._calls: list[str] = []

    def clock(self) -> float:
        return self._now

    async def answer(self, hook: Webhook, key: str, body: Mapping[str, Any]) -> Delivery:
        name = body.get("event") or ".".join(filter(None, (body["task"], body.get("call"))))
        if "event" not in body:
            self._calls.append(name)
        mock = self._mocks.get(name, {})
        if isinstance(mock, str):
            return Delivery(mock, "mocked")
        return delivery_of(mock, b"") if isinstance(mock, int) else delivery_of(200, _as_json(mock).encode())

    async def play(self, conversation: Conversation, router: Conversations) -> tuple[int, list[str]] | None:
        """Describes the first turn that fails. Later turns are not run, since they depend on it."""
        script, now = self._script, conversation.now or self._script.now
        self._now, self._mocks = now.timestamp() if now else time.time(), script.actions | conversation.actions
        request = AskRequest(
            session_id=uuid.uuid4().hex,
            time_zone=conversation.time_zone or script.time_zone,
            known_slots=script.known_slots | conversation.known_slots,
            metadata=script.metadata | conversation.metadata,
        )
        for index, turn in enumerate(conversation.turns):
            self._mocks, self._calls, request.text = self._mocks | turn.actions, [], turn.user or ""
            try:
                response = (await router.take_turn(request, turn.message())).response
            except InvalidRequestError as error:
                return index, [str(error)]
            if faults := list(_faults(turn, response, self._calls)):
                return index, [
                    tr("user: {user}", user=turn.user or turn.keys),
                    tr("bot: {text}", text=response.text),
                    *faults,
                ]
        return None


async def _failures(release: Release, script: Script, state: Path | None) -> list[tuple[int, int, list[str]]]:
    stage = _Fakes(script)
    with mocked_webhooks(stage.answer):
        async with sandbox(release, state, stage.clock) as assistant:
            played = [await stage.play(conversation, assistant.conversations) for conversation in script.conversations]
    return [(number, *failure) for number, failure in enumerate(played) if failure]


def read_script(path: Path) -> YamlFile[Script]:
    if not path.is_file():
        raise BotmuxError(tr("{path} is not a file.", path=path))
    return read_yaml(BotFolder(path.parent, print), path, Script)


def run_script(release: Release, file: YamlFile[Script], state: Path | None = None) -> bool:
    """Prints each failure and a summary. Returns whether every conversation passed."""
    conversations = file.value.conversations
    failures = asyncio.run(_failures(release, file.value, state))
    for number, turn, lines in failures:
        place = file.place("conversations", number, "turns", turn)
        print(
            tr(
                "FAILED {name} ({place})",
                name=conversations[number].name or tr("conversation {number}", number=number + 1),
                place=place,
            )
        )
        print(*(f"  {line}".replace("\n", "\n       ") for line in lines), sep="\n")
    print(
        tr(
            "{count} of {conversations} {conversations:conversation|conversations} passed.",
            count=len(conversations) - len(failures),
            conversations=len(conversations),
        )
    )
    return not failures
