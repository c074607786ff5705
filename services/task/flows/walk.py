"""Finds a task's next step by walking its graph afresh on every turn.

A step is passed if the frame has what it needs for the present values. So a correction needs no logic of its own: the
first look-up, offer or confirmation that rested on the old value is no longer passed. A write cannot be taken back,
so once one is done every walk begins after it.
"""

import json
import logging
import uuid
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from botmux.services.task.dialogue.state import Frame
from botmux.services.task.dialogue.templates import names_in
from botmux.services.task.flows.conditions import holds
from botmux.services.task.flows.digest import digest
from botmux.services.task.flows.graph import ACTION, Node
from botmux.services.task.flows.options import options_of
from botmux.services.task.flows.requests import BadPathError, request_of
from botmux.services.task.flows.responses import UnreadableError
from botmux.services.task.flows.steps import Ask, Call, Confirm, Goto, If, Offer, Pick, Say, wording_of
from botmux.services.task.slots.slot import Slot
from botmux.v1.answer_pb2 import TASK_RESULT_ABANDONED, TASK_RESULT_FAILED, TASK_RESULT_FINISHED
from botmux.v1.bot_pb2 import Action, ProposeResponse

if TYPE_CHECKING:
    from botmux.services.task.dialogue.flow import Flow

# Where a step leads: to another, to the end of the task, or to the turn's reply.
Next = Node | ProposeResponse | None
_log = logging.getLogger(__name__)


class Walk:
    """`answer` is a yes or a no. It counts only for the question whose digest is the frame's seal."""

    def __init__(self, flow: "Flow", refused: Sequence[Slot], answer: str) -> None:
        self._flow, self._frame, self._graph = flow, flow.frame, flow.task.graph
        self._refused, self._answer = [slot.name for slot in refused], answer
        self._said_before = set(self._frame.said)
        self._looked_up: set[str] = set()
        # The reply for the end of the task, unless a step has just said something.
        self._closing, self._result = "done", TASK_RESULT_FINISHED

    def run(self) -> ProposeResponse:
        flow, frame, graph = self._flow, self._frame, self._graph
        frame.said, frame.reached = [], list(frame.locked)
        first = [name for name in flow.task.slots if name not in graph.deferred and name not in frame.locked]
        step: Next = self._ask(first) or (graph.start if frame.written is None else graph.nodes[frame.written].next)
        try:
            while isinstance(step, Node):
                step = self._take(step)
        except UnreadableError as error:
            return self._unreadable(error)
        except BadPathError as error:
            return flow.reject(error.name, "")
        return step or flow.finish(flow.saying(self._closing) if self._closing else "", self._result)

    def _take(self, node: Node) -> Next:
        flow, step = self._flow, node.step
        # A digest of the step and of the values that its text shows. It changes when a correction changes one.
        basis = digest(node.id, flow.scope().require(names_in(wording_of(step), self._frame.language)))
        match step:
            case Ask():
                self._frame.reached += step.ask
                return self._ask(step.ask) or node.next
            case Say():
                self._frame.said.append(basis)
                if basis not in self._said_before:
                    flow.notes.append(flow.render(step.say))
                    self._closing = ""
                return node.next
            case If():
                scope = flow.scope()
                met = all(holds(name, one, scope, flow.calendar) for name, one in step.conditions.items())
                return node.next if met else node.otherwise
            case Offer():
                return self._offer(node, basis)
            case Confirm():
                return self._confirm(node)
            case Call():
                return self._call(node, step)
            case Pick():
                return self._pick(node, step)
            case Goto():
                return self._goto(step)
            case "handoff" if self._answer_to(node, basis) != "no":
                return flow.hand_off("offer")
            case "handoff":
                self._closing = "ended"
        return None

    def _ask(self, names: Sequence[str]) -> ProposeResponse | None:
        """A slot with no question is asked for only after its value was refused."""
        flow = self._flow
        missing = {slot.name: slot for slot in flow.missing()}
        wanted = [name for name in self._refused if name in names or name in self._frame.reached]
        wanted += [name for name in names if name in missing and missing[name].spec.ask]
        if slot := next((missing[name] for name in wanted if name in missing), None):
            flow.scope().require(
                name for name in names_in(slot.spec.ask, self._frame.language) if name not in flow.task.slots
            )
            return flow.ask("slot", slot.name)
        return None

    def _answer_to(self, node: Node, seal: str) -> str:
        """Makes this the open question. It has an answer if it was open already."""
        frame, answer = self._frame, self._answer
        self._answer, frame.step = "", node.id
        if seal == frame.seal:
            return answer
        frame.seal, frame.key = seal, self._flow.state.unsettled.get(seal) or uuid.uuid4().hex
        return ""

    def _remembered(self, node: Node, seal: str) -> str:
        answers = self._frame.answers
        if seal not in answers and (answer := self._answer_to(node, seal)):
            answers[seal] = answer
        return answers.get(seal, "")

    def _offer(self, node: Node, basis: str) -> Next:
        if not (answer := self._remembered(node, basis)):
            return self._flow.ask("offer")
        self._closing = "ended"
        return node.next if answer == "yes" else node.otherwise

    def _confirm(self, node: Node) -> Next:
        flow = self._flow
        seal = digest(flow.task.name, flow.scope().sent(), None if node.id == ACTION else node.id)
        return node.next if self._remembered(node, seal) == "yes" else flow.ask("confirm")

    def _seal(self, call: Call) -> str:
        """The same for the same request, so that it gets the same key while its outcome is unknown."""
        scope = self._flow.scope()
        request = request_of(call, scope)
        # Stored sessions hold digests of just these three parts for an `action` that has only a URL, so they must not
        # change.
        subject: list[object] = [scope.task.name, {} if call.is_rest else scope.sent(), [call.url, not call.writes]]
        if call.call != ACTION or call.is_rest or call.names():
            subject += [call.call, asdict(request)]
        return digest(*subject) if call.writes else digest(*subject, self._graph.paths(call.call))

    def _call(self, node: Node, call: Call) -> Next:
        flow, frame, seal = self._flow, self._frame, self._seal(call)
        if not call.writes and frame.fetched.get(call.call) == seal:
            self._looked_up.add(call.call)
            self._closing = "done"
            return node.next
        agreed = self._answer_to(node, seal) == "yes"
        if flow.unsettled and not call.may_repeat:
            return flow.finish(flow.saying("not_again"))
        return self._act(call) if agreed or not (call.writes or call.confirm) else flow.ask("confirm")

    def _act(self, call: Call) -> ProposeResponse:
        """Proposes the call. The proposal's text and state are the fallback if Commit never returns."""
        flow, frame = self._flow, self._frame
        payload = {
            "now": flow.calendar.now.isoformat(),
            "time_zone": str(flow.calendar.now.tzinfo),
            "known": dict(flow.known),
            "can_hand_off": flow.can_hand_off,
            "notes": list(flow.notes),
            "left": flow.left,
            "was_unsettled": flow.unsettled,
        }
        if call.writes:
            flow.state.unsettled[frame.seal] = frame.key
        proposal = flow.ask("retry")
        if not call.may_repeat:  # The fallback closes the task, so Commit needs the state from before that.
            payload["state"] = proposal.state.decode()
            proposal = flow.finish(flow.saying("not_again"))
        name = ".".join(filter(None, (frame.task, call.call)))
        action = Action(name=name, key=frame.key, timeout_seconds=call.timeout, read_only=not call.writes)
        action.payload = json.dumps(payload).encode()
        proposal.action.CopyFrom(action)
        return proposal

    def _pick(self, node: Node, pick: Pick) -> Next:
        flow, frame, name = self._flow, self._frame, pick.pick
        before, label = frame.options.get(name, {}), frame.values.get(name, "")
        options = options_of(pick, flow.scope(), flow.calendar)
        flow.set_options(name, options)
        # Turning a list down holds for that very list.
        seal = digest(node.id, items := list(options.values()))
        if (frame.stage, frame.asked, self._answer) == ("slot", name, "no") and list(before.values()) == items:
            frame.answers[seal], self._answer = "no", ""
        if not options or seal in frame.answers:
            frame.values.pop(name, None)
            self._closing = flow.stop_reply if options else "nothing_to_pick"
            self._result = TASK_RESULT_ABANDONED if options else TASK_RESULT_FAILED
            return node.otherwise
        frame.reached.append(name)
        # The choice stands if a new list, or the list in the other language, still has that very item.
        if kept := next((new for new, item in options.items() if label in before and item == before[label]), ""):
            frame.values[name] = kept
            return node.next
        if frame.values.pop(name, ""):
            flow.note("no_longer_listed", value=label)
        return flow.ask("slot", name)

    def _goto(self, goto: Goto) -> ProposeResponse:
        """The other task takes this one's place, with the values of the slots that they share."""
        flow, scope, target = self._flow, self._flow.scope(), self._flow.tasks[goto.goto]
        shared = [n for n in scope.values if n in target.slots and not target.slots[n].spec.from_client]
        texts = {name: scope.plain(name) for name in shared if name in self._frame.values}
        texts |= {name: scope.filled(template) for name, template in goto.values.items()}
        frame = Frame(target.name, target.language_for(self._frame.language), acted=self._frame.acted)
        for name, text in texts.items():
            slot = target.slots[name]
            as_it_is = name not in goto.values and scope.task.slots[name].type == slot.type
            if value := text if as_it_is else slot.parse(text, flow.calendar):
                frame.values[name] = value
        flow.state.frames[:] = [*(other for other in flow.state.frames[:-1] if other.task != target.name), frame]
        flow.left.append(self._frame.task)
        return flow.advance()

    def _unreadable(self, error: UnreadableError) -> ProposeResponse:
        """A look-up can be tried again, unless a write has been done since."""
        flow, call = self._flow, self._graph.call_of(error.name)
        flow.fault = str(error)
        _log.warning("%s: %s", self._frame.task, error)
        if call not in self._looked_up:
            return flow.finish(flow.saying("no_details" if self._frame.acted else "refused"))
        del self._frame.fetched[call]
        self._frame.step = call
        return flow.failed()
