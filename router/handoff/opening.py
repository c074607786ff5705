"""Begins a hand-off: records it and tells those who take it, or tells the user why nobody can."""

from contextlib import suppress
from dataclasses import replace

from botmux.content.settings.base import worded
from botmux.content.settings.bot import Settings
from botmux.content.settings.inbox import InboxSettings
from botmux.errors import UnavailableError
from botmux.router.actions.execution import in_time
from botmux.router.handoff.events import event_of, handoff_json
from botmux.router.handoff.hours import away_text, is_after_hours
from botmux.router.handoff.nobody import client_can_hand_off, in_place_of_promise, without_person
from botmux.router.handoff.outbox import can_receive
from botmux.router.handoff.tables import Ending, Record
from botmux.router.handoff.transfer import announce, handoff_of
from botmux.router.policy.situation import Decision
from botmux.router.sessions.store import HANDED_OFF_SECONDS
from botmux.router.stores import Stores
from botmux.router.turn import Turn
from botmux.runtime.stores.database import storable
from botmux.v1 import router_pb2 as pb
from botmux.v1.session_pb2 import HandoffDetails, Session


def goes_to_inbox(turn: Turn, settings: Settings) -> bool:
    return settings.router.inbox is not None and turn.request.handoff_mode != pb.HANDOFF_MODE_OWN


def _notices(settings: Settings, language: str) -> dict[int, str]:
    replies = settings.replies
    wordings = {
        pb.MESSAGE_KIND_JOINED: [replies.agent_joined],
        pb.MESSAGE_KIND_AGENT_LEFT: [replies.agent_left],
        pb.MESSAGE_KIND_HANDED_BACK: [replies.handed_back],
        pb.MESSAGE_KIND_CLOSED: [replies.closed],
        pb.MESSAGE_KIND_NOBODY_CAME: [replies.nobody_came, replies.leave_message],
    }
    return {kind: "\n".join(worded(one, language) for one in said) for kind, said in wordings.items()}


class Opening:
    """`session` is as the turn has claimed it, with the hand-off's key. A repeat after a crash adds nothing twice."""

    def __init__(self, turn: Turn, session: Session, settings: Settings, stores: Stores) -> None:
        self._turn, self._session, self._settings, self._stores = turn, session, settings, stores
        self._key, self._handoff = session.handoff_key, handoff_of(session)
        self._event = event_of("handoff", turn, self._key, session.language) | handoff_json(self._handoff)

    async def carry_out(self, decision: Decision) -> Decision | None:
        """None if a person has the session now. Otherwise, what to say in the place of the promise."""
        inbox = self._settings.router.inbox
        with suppress(UnavailableError):
            if inbox and self._session.in_inbox:
                return await self._for_inbox(decision, inbox)
            if await self._for_others():
                return None
        return without_person(decision, self._settings, client_can_hand_off(self._turn.request, self._settings))

    async def _record(self) -> Record:
        turn, session = self._turn, self._session
        return Record(
            key=self._key,
            session_id=turn.session_id,
            caller=session.caller,
            end_user=await self._stores.pseudonyms.of(session.user),
            channel=storable(turn.request.metadata.get("channel", "")),
            language=session.language,
            reason=self._handoff.reason,
            in_inbox=int(session.in_inbox),
            is_test=int(turn.is_test),
            asked_at=turn.now,
            due_at=turn.now + HANDED_OFF_SECONDS,
        )

    async def _for_others(self) -> bool:
        """For a webhook, or a client with agents of its own. False if nobody can have heard of it."""
        stores, hook = self._stores, self._turn.handoff_hook(self._settings)
        async with in_time(), stores.handoffs.opening(await self._record(), None):
            pass
        is_told = await announce(self._event, self._turn.session_id, self._session, hook, stores.ledger)
        if is_told or self._turn.request.handoff_mode == pb.HANDOFF_MODE_OWN:
            return True
        async with in_time():
            await stores.handoffs.end(self._key, "unreachable")
        return False

    def _obstacle(self) -> Ending | None:
        """Why no agent can take the conversation now, if there is a reason."""
        turn = self._turn
        if is_after_hours(self._settings, turn.now):
            return "after_hours"
        takes_no_replies = turn.request.handoff_mode == pb.HANDOFF_MODE_MESSAGE_ONLY
        return "message_only" if takes_no_replies or not can_receive(turn.session_id, turn.owner) else None

    def _offer(self, decision: Decision, obstacle: Ending) -> Decision:
        settings, language = self._settings, decision.language
        apology = worded(settings.replies.message_only, language)
        if obstacle == "after_hours":
            apology = away_text(settings, self._turn.now, language, self._session.time_zone)
        offer = in_place_of_promise(decision, settings, apology, worded(settings.replies.leave_message, language))
        return replace(offer, takes_message_for=self._key)

    async def _for_inbox(self, decision: Decision, inbox: InboxSettings) -> Decision | None:
        """Puts the hand-off in the inbox, or offers to take a message.

        The webhook's event is only queued, so its failure keeps nobody from an agent.
        """
        turn, settings, obstacle = self._turn, self._settings, self._obstacle()
        offer = self._offer(decision, obstacle) if obstacle else None
        if offer and decision.text:  # Staff read what the user was told, and not the promise.
            self._handoff.transcript[-1].text = offer.text
        details = HandoffDetails(
            handoff=self._handoff,
            metadata=turn.request.metadata,
            notices=_notices(settings, decision.language),
            wait_seconds=60 * inbox.wait_minutes,
        )
        async with in_time(), self._stores.handoffs.opening(await self._record(), details) as change:
            if change:
                due_at = change.now + details.wait_seconds
                await change.update(user_id=turn.request.user_id, text=storable(self._last_need()), due_at=due_at)
                if obstacle:
                    await change.end(obstacle)
                elif turn.handoff_hook(settings):
                    await change.queue_event(self._event)
        return offer

    def _last_need(self) -> str:
        """The user's last message but one, for the inbox's list. The last is always the request for a person."""
        said = [line.text for line in self._handoff.transcript if line.speaker == "user"]
        return next(iter(said[-2:]), "")
