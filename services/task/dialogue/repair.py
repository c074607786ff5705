"""A message in the middle of a task: an answer, a correction, a way out, or something else altogether."""

from collections.abc import Mapping
from dataclasses import replace

from botmux.language.analysis import folded_of
from botmux.language.folding import fold
from botmux.language.lexicon.negation import NEGATOR
from botmux.language.lexicon.yes_no import opening_word, says, yes_or_no
from botmux.language.values.found import Found
from botmux.language.words import units
from botmux.services.task.dialogue import cues
from botmux.services.task.dialogue.consent import is_consent
from botmux.services.task.dialogue.extraction import SlotExtractor
from botmux.services.task.dialogue.flow import Flow
from botmux.services.task.dialogue.free_text import may_be_keywords
from botmux.services.task.dialogue.prompts import question_of
from botmux.services.task.dialogue.reading import SlotUpdate
from botmux.services.task.dialogue.yes_no_answers import yes_no_answer
from botmux.services.task.recognition.speech_act import KEY_SHARE, speech_act, weight
from botmux.services.task.slots.slot import Problem, Slot
from botmux.v1.answer_pb2 import OUTCOME_DECLINED, TASK_RESULT_ABANDONED
from botmux.v1.bot_pb2 import ProposeRequest, ProposeResponse

_KEYS = {"1": "yes", "2": "no"}
# A longer message with a value among unknown words may be about something else.
_SHORT_ANSWER = 8
_ABOUT_THE_QUESTION = frozenset(("that", "this", "it", "这", "那", "ask", "问"))


class Repair:
    """Handles a message during a task: `unambiguous` first, then the engine tries other tasks, then `fallback`."""

    def __init__(self, flow: Flow, extractor: SlotExtractor, request: ProposeRequest) -> None:
        self._flow, self._extractor, self._request = flow, extractor, request
        self._frame, self._text = flow.frame, request.analysis.folded
        self._asked = flow.task.slots[self._frame.asked] if self._frame.stage == "slot" else None
        self._update = SlotUpdate()

    @property
    def wants_free_text(self) -> bool:
        return bool(self._asked and self._asked.type == "text")

    def _verdict(self) -> str:
        """A yes may repeat the task's own words, as "yes, cancel it" does where cancelling is the task."""
        text, words = self._text, self._flow.task.words
        if plain := (_KEYS.get(text) if self._request.keypad else "") or yes_or_no(text):
            return plain
        word, rest = opening_word(text)
        own = all(words.get(unit, 0) >= KEY_SHARE for unit in units(cues.FILLER.sub(" ", rest)))
        doubtful = cues.asks(text) or NEGATOR.search(rest) or cues.CORRECTING.match(text)
        return "yes" if word == "yes" and own and weight(rest, words) and not doubtful else ""

    def _echo(self, with_reason: bool = False) -> str:
        return yes_no_answer(self._text, fold(question_of(self._flow)), with_reason)

    def unambiguous(self) -> ProposeResponse | None:
        """Handles a message that can only be for this task. None if it may be a request for something else."""
        flow, frame, verdict = self._flow, self._frame, self._verdict()
        if frame.offered_person:
            frame.offered_person, frame.failures = False, 0
            if verdict:
                return flow.hand_off() if verdict == "yes" else flow.ask()
        if self._asked and verdict and self._asked.name in frame.proposed:
            return self._settle_proposed(self._asked, verdict == "yes")
        if self._asked and self._asked.type == "yes_no" and (said := verdict or self._echo()):
            return self._take({self._asked.name: Found(0, 0, said)})
        if says(cues.UNDO, self._text) and (frame.replaced or frame.stage == "change" or frame.asked in frame.values):
            return self._undo()
        if self._asked and (answer := self._extractor.bare_answer(self._asked, frame)):
            return self._take(answer)
        if cues.is_noise(self._text):
            return self._not_understood(question=False)
        if not self._asked and (proposal := self._decided(verdict)):
            return proposal
        if proposal := self._steered():
            return proposal
        if proposal := self._answer_beside_question():
            return proposal
        self._update = update = self._extractor.following(frame, self._request.unprompted)
        if update.reopened and update.explained:
            return self._reopen(flow.task.slots[update.reopened])
        is_answer = self._is_short_answer() and self._is_request() and not cues.asks(self._text)
        if is_answer and not self._names_other_task():
            return self._take(update.values)
        # "Can I cancel FL20481?" may hold nothing but this task's words and still be about another.
        if not update.explained or not self._is_request():
            return None
        return self._answer_to_offer() or self._take(update.values)

    def _is_short_answer(self) -> bool:
        is_short = len(self._request.analysis.words) <= _SHORT_ANSWER
        return is_short and self._frame.asked in self._update.values and not self.wants_free_text

    def _names_other_task(self) -> bool:
        others = (task for name, task in self._flow.tasks.items() if name != self._frame.task)
        return any(weight(self._text, task.words) >= KEY_SHARE for task in others)

    def _answer_to_offer(self) -> ProposeResponse | None:
        """A yes or a no with more words, which may be values for later steps. One for an earlier step corrects it."""
        flow, values = self._flow, self._update.values
        word = opening_word(self._text)[0] if self._frame.stage == "offer" and not cues.asks(self._text) else ""
        if not word or flow.scope().reached().keys() & values.keys():
            return None
        flow.take(values)
        return self._decided(word)

    def _settle_proposed(self, slot: Slot, agreed: bool) -> ProposeResponse:
        flow = self._flow
        if agreed and not is_consent(self._request, flow):
            return flow.ask("slot", slot.name)
        value = self._frame.proposed.pop(slot.name)
        if agreed:
            return self._take({slot.name: Found(0, 0, value)})
        return flow.advance() if slot.name in self._frame.values else flow.ask()

    def _undo(self) -> ProposeResponse:
        """Drops the change that is being asked about, or else takes back the last one."""
        frame = self._frame
        under_way = frame.proposed or frame.stage == "change" or frame.asked in frame.values
        frame.proposed.clear()
        return self._take({} if under_way else {name: Found(0, 0, value) for name, value in frame.replaced.items()})

    def _answer_beside_question(self) -> ProposeResponse | None:
        """Takes the "4th floor" of "4th floor. Can I pay by card?", and leaves the question to the other bots."""
        asked, halves = self._asked, cues.statement_and_question(self._text)
        if not asked or not halves or (self.wants_free_text and not asked.kind):
            return None
        statement, question = self._text[slice(*halves[0])], self._text[slice(*halves[1])]
        part, other = self._extractor.within(*halves[0]), self._extractor.within(*halves[1])
        if other.has_values() or not units(cues.NEUTRAL.sub(" ", question)):
            return None
        if asked.type == "yes_no":
            # The "right" of "right, what does it cover?" only takes the floor.
            values = {asked.name: Found(0, 0, "" if says(cues.ACKNOWLEDGES, statement) else yes_or_no(statement))}
        elif cues.only_steers(statement):
            return None
        else:
            values = part.free_text(asked, self._frame) if asked.kind else part.bare_answer(asked, self._frame)
        if asked.name not in values or not values[asked.name].value or (asked.kind and values[asked.name].tentative):
            return None
        proposal = self._take(values)
        proposal.remainder = folded_of(self._request.analysis).as_typed(*halves[1])
        return proposal

    def _is_request(self) -> bool:
        kind = speech_act(self._text, self._flow.task.words)
        return not kind or kind in self._flow.task.speech_acts or self.wants_free_text

    def _decided(self, verdict: str) -> ProposeResponse | None:
        """The answer to a question that takes a yes or a no."""
        flow, stage = self._flow, self._frame.stage
        verdict = verdict or (self._echo() if stage == "offer" else "")
        if verdict == "yes" or (stage == "retry" and says(cues.RETRY, self._text)):
            if stage != "change" and not is_consent(self._request, flow):
                flow.note("to_be_sure")
                return flow.ask(stage)
            return flow.advance(agreed=stage in ("confirm", "retry", "offer"))
        if verdict == "no" and stage == "offer":
            return flow.ask() if self._request.unprompted else flow.advance(declined=True)
        if stage == "change" and says(cues.NOTHING, self._text):
            return flow.advance()
        if verdict == "no":
            may_change = stage == "confirm" and self._frame.values and not flow.unsettled
            return flow.ask("change") if may_change else self.stop()
        return None

    def _steered(self) -> ProposeResponse | None:
        """Handles control phrases: stop, start over, skip, "I don't know", why, wait, options and repeat."""
        flow, text, asked = self._flow, self._text, self._asked
        if says(cues.STOP, text):
            # In reply to "Shall I cancel the order?", a bare "cancel" could mean yes or stop, so ask again.
            if self._frame.stage == "confirm" and weight(text, flow.task.words) >= KEY_SHARE:
                flow.note("yes_or_no")
                return flow.ask()
            return self.stop()
        if says(cues.START_OVER, text) and not flow.unsettled:
            flow.start_over()
            return flow.advance()
        passes = says(cues.SKIP, text) or says(cues.WONT_SAY, text)
        if asked and passes and (asked.spec.default or not asked.spec.ask):
            self._frame.proposed.pop(asked.name, None)
            default = asked.parse(asked.spec.default, flow.calendar) if asked.spec.default else ""
            return self._take({asked.name: Found(0, 0, default)} if default else {})
        if passes or says(cues.DONT_KNOW, text):
            self._say_why()
            return self._failed()
        if cues.asks_why(text) and not self._about_something_else():
            self._say_why()
        elif says(cues.WAIT, text):
            flow.note("waiting")
        elif asked and asked.choices and says(cues.OPTIONS, text):
            flow.list_choices(asked)
        elif not says(cues.REPEAT, text):
            return self.stop() if self._withdraws() else None
        return flow.ask()

    def _withdraws(self) -> bool:
        """Whether the user takes the request back: "don't cancel it after all", 不退了.

        With a new value in it, it is a correction instead: "don't send it to Leeds".
        """
        task = self._flow.task
        kind = speech_act(self._text, task.words)
        own = task.words.get(kind.removeprefix("negated "), 0) >= KEY_SHARE
        if not kind.startswith("negated") or not own or kind in task.speech_acts:
            return False
        values = self._extractor.following(self._frame, True).values
        return all(found.value in ("", self._frame.values.get(name)) for name, found in values.items())

    def _about_something_else(self) -> bool:
        """Whether a "why" is for the FAQ, as "Why do I have to pay postage?" is unless the FAQ has no answer."""
        said = units(self._text)
        about_this = self._flow.task.mentions(self._text) or not _ABOUT_THE_QUESTION.isdisjoint(said)
        return len(said) > 5 and not about_this and not self._request.unclaimed

    def _say_why(self) -> None:
        flow = self._flow
        mentioned = [flow.task.slots[name] for *_, name in flow.task.mentions(self._text)]
        slot = mentioned[0] if mentioned else self._asked
        if slot and slot.spec.why:
            flow.notes.append(flow.render(slot.spec.why))
        else:
            flow.note("why" if slot else "why_confirm", slot)

    def fallback(self, restated: bool) -> ProposeResponse | None:
        """None lets the other bots answer. If none does, the router asks again with `unclaimed`, and gets a reply."""
        flow, text, request, asked = self._flow, self._text, self._request, self._asked
        question = cues.asks(text)
        # "Who pays for returns?" is about this task, and still a question for another bot.
        restated = restated and (not question or request.unclaimed or self._extractor.is_all_own_words())
        if proposal := self._answer_to_offer():
            return proposal
        if asked and self.wants_free_text and not (restated and self._extractor.is_all_own_words()):
            aside = question and not asked.spec.takes_questions
            no_answer = says(cues.SMALL_TALK, text) or self._is_unwanted_verdict()
            ready = not aside and not no_answer and (request.unclaimed or not request.unprompted)
            if ready and (answer := self._extractor.free_text(asked, self._frame)):
                return self._take_text(asked, answer)
        elif proposal := self._values_among_other_words(restated, question):
            return proposal
        elif asked and asked.type == "yes_no" and (said := self._echo(with_reason=True)):
            return self._take({asked.name: Found(0, 0, said)})
        wants_change = opening_word(text)[0] == "no" or (
            (request.unclaimed or restated) and cues.CORRECTING.search(text)
        )
        if self._frame.stage == "confirm" and self._frame.values and not question and wants_change:
            return flow.ask("change")
        if restated:
            return flow.advance() if self._frame.stage == "resume" else flow.ask()
        code_like = asked and not question and len(units(text)) <= 2 and any(char.isdigit() for char in text)
        hedged = asked and asked.type == "yes_no" and not question and opening_word(text)[0]
        return self._not_understood(question) if request.unclaimed or code_like or hedged else None

    def _take_text(self, slot: Slot, values: dict[str, Found]) -> ProposeResponse:
        own = values.get(slot.name) if len(values) == 1 else None
        if not own or not (own.tentative or may_be_keywords(slot, own.value)):
            return self._take(values)
        return self._take_unless_answered({slot.name: replace(own, tentative=True)} if self._request.aside else values)

    def _take_unless_answered(self, values: Mapping[str, Found]) -> ProposeResponse:
        """Takes the values unless another bot has a sure answer to the message.

        It yields only once in a row, or a value that looks like a search could never be given.
        """
        proposal = self._take(values)
        proposal.yields = not self._request.aside and not self._request.unclaimed
        return proposal

    def _values_among_other_words(self, restated: bool, question: bool) -> ProposeResponse | None:
        """A value that was not asked for, or is in doubt, may be part of something else."""
        values, unclaimed = self._update.values, self._request.unclaimed
        answer = values.get(self._frame.asked)
        if question and not restated:
            proposes = answer and answer.value and unclaimed
            return self._take({self._frame.asked: replace(answer, tentative=True)}) if answer and proposes else None
        if self._update.reopened:
            return self._reopen(self._flow.task.slots[self._update.reopened])
        if answer and (answer.tentative or not answer.value) and not restated:
            return self._take_unless_answered(values)
        return self._take(values) if values and (restated or unclaimed or answer) else None

    def _is_unwanted_verdict(self) -> bool:
        """Whether a bare yes or no is no value for a text slot. "No" answers "Any comments?", but it is not a name."""
        verdict = yes_or_no(self._text)
        return verdict == "yes" or (verdict == "no" and not cues.takes_yes_or_no(fold(question_of(self._flow))))

    def _not_understood(self, question: bool) -> ProposeResponse:
        flow, asked = self._flow, self._asked
        tried = asked and not question and not self.wants_free_text and not cues.is_noise(self._text)
        if asked and tried and asked.type != "yes_no":
            flow.explain(asked, Problem("invalid"))
        else:
            flow.note("no_answer" if question else "not_understood")
            if not question and self._frame.stage != "change" and (not asked or asked.type == "yes_no"):
                flow.note("yes_or_no")
        proposal = self._failed()
        if not tried:
            proposal.outcome = OUTCOME_DECLINED
        return proposal

    def _count_failure(self) -> None:
        self._frame.failures += 1
        self._frame.offered_person = self._flow.offers_person(self._frame.failures)

    def _failed(self) -> ProposeResponse:
        self._count_failure()
        proposal = self._flow.ask()
        proposal.not_understood = True
        return proposal

    def _take(self, values: Mapping[str, Found]) -> ProposeResponse:
        flow = self._flow
        if flow.unsettled:
            flow.note("unsettled")
            return flow.ask("retry")
        if not (refused := flow.take(values)):
            self._frame.failures = 0
            return flow.advance()
        self._count_failure()
        # A refused correction must not trigger a read-only action with the old value.
        all_refused = len(refused) == len(values)
        proposal = flow.ask() if all_refused and refused[0].name in flow.values() else flow.advance(refused)
        proposal.not_understood = all_refused
        return proposal

    def _reopen(self, slot: Slot) -> ProposeResponse:
        flow = self._flow
        if lock := "unsettled" if flow.unsettled else flow.lock_on(slot):
            flow.note(lock, slot)
            return flow.ask()
        return flow.ask("slot", slot.name)

    def stop(self) -> ProposeResponse:
        proposal = self._flow.finish(self._flow.saying(self._flow.stop_reply), TASK_RESULT_ABANDONED)
        proposal.slots.clear()
        return proposal
