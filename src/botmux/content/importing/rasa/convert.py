"""Maps each intent of a Rasa project to the FAQ, chit-chat, a task or out_of_scope."""

import math
import re

from botmux.content.importing.draft import ImportedBot, has_words
from botmux.content.importing.rasa.dialogues import Dialogues, Generality
from botmux.content.importing.rasa.files import NULLS
from botmux.content.importing.rasa.project import Project
from botmux.content.importing.rasa.responses import Reply, Responses, payload_entities, payload_intent
from botmux.content.importing.rasa.tasks import Tasks
from botmux.messages import tr
from botmux.v1.content_pb2 import Entry

# Rasa gives an intent no kind, so these go by the names that its starter project and documentation made usual.
_SMALL_TALK = re.compile(
    r"(?:chit_?chat|small_?talk|闲聊)(?:[/_.].*)?|greet(?:ings?)?|hello|(?:good_?)?bye|thanks?(?:_?you)?|bot_challenge"
    r"|mood_\w+|问候|打招呼|再见|感谢"
)
_OUT_OF_SCOPE = re.compile(r"out_?of_?scope(?:/.*)?")
_ANSWERS = re.compile(r"affirm|deny|inform(?:_\w+)?|yes|no|stop")
_PERSON = re.compile(r"(?:\w+_)?hand_?o(?:ff|ver)|(?:talk|speak)_to_(?:a_)?(?:human|agent)|转人工")
_RASAS_OWN = ("nlu_fallback", "session_start", "restart", "back")
_FALLBACKS = ("action_default_fallback", "action_two_stage_fallback")


class _Conversion:
    def __init__(self, project: Project, draft: ImportedBot, webhook: str) -> None:
        self._project, self._draft, self._report = project, draft, draft.report
        self._dialogues = Dialogues(project, draft.report)
        self._responses = Responses(project.responses, draft.report)
        self._tasks = Tasks(project, self._dialogues, self._responses, draft.report, webhook)
        entities = (m.entity for examples in project.intents.values() for e in examples for m in e.mentions)
        self._fillable = {*project.slots, *entities}
        self._starters: dict[str, list[str]] = {}
        self._replies: dict[str, Reply] = {}

    def run(self) -> None:
        groups = {intent.partition("/")[0] for intent in self._project.intents if "/" in intent}
        for intent, examples in self._project.intents.items():
            if examples:
                self._convert(intent)
            elif intent not in groups and intent not in _RASAS_OWN:
                self._report.lost(tr("Intents with no examples."), intent)
        for form, intents in self._starters.items():
            self._draft.tasks |= self._tasks.of_form(form, intents)
        for intent, reply in self._replies.items():
            self._add_entry(intent, reply)
        self._add_settings()
        self._list_the_rest()

    def _questions(self, intent: str) -> list[str]:
        return list(dict.fromkeys(" ".join(example.text.split()) for example in self._project.intents[intent]))

    def _actions(self, intent: str) -> list[str]:
        """The actions that follow the intent in any context. If there are none, the report says why."""
        group = intent.partition("/")[0]
        reaction = self._dialogues.after_intent(intent) or self._dialogues.after_intent(group)
        own = f"utter_{intent}"
        if _ANSWERS.fullmatch(intent.lower()) and (not reaction or reaction.generality > Generality.OPENING):
            self._report.lost(
                tr("Intents that answer the bot's questions. Tasks read such answers themselves."), intent
            )
        elif not reaction and own in self._responses:
            if group == intent:
                self._report.changed(
                    tr("No rule or story answers these intents. Each got the response of its name."), intent
                )
            return [own]
        elif not reaction:
            self._report.lost(tr("Intents that no rule or story answers."), intent)
        elif not reaction.actions or reaction.generality == Generality.CONDITIONAL:
            self._report.lost(tr("Intents whose reply depends on a slot, an entity or an earlier turn."), intent)
        else:
            if reaction.generality > Generality.OPENING:
                remark = tr("Only later turns of stories, or turns with entities, answer these. Now they always are.")
                self._report.changed(remark, intent)
            if reaction.varies:
                self._report.lost(tr("Other replies to these intents, which depend on the conversation."), intent)
            return [own if action in (f"utter_{group}", f"respond_{group}") else action for action in reaction.actions]
        return []

    def _convert(self, intent: str) -> None:
        name = intent.lower()
        actions = [] if _OUT_OF_SCOPE.fullmatch(name) else self._actions(intent)
        custom = list(filter(self._tasks.is_custom, actions))
        wordy = any(has_words(example.text) for example in self._project.intents[intent])
        if _OUT_OF_SCOPE.fullmatch(name) or (actions and actions[0] in _FALLBACKS):
            self._draft.out_of_scope += self._questions(intent)
        elif not actions:
            pass
        elif custom and _PERSON.fullmatch(name):
            self._report.to_do(
                tr("botmux notices a request for a person itself. Set router.handoff in bot.yaml."), intent
            )
        elif actions[-1] in self._dialogues.forms and wordy:
            self._starters.setdefault(actions[-1], []).append(intent)
            for action in actions[:-1]:
                self._report.lost(tr("What is said or done before a form starts."), f"{intent}: {action}")
        elif (not custom or _SMALL_TALK.fullmatch(name)) and (reply := self._fixed_reply(actions)):
            self._replies[intent] = reply
        elif wordy and not _SMALL_TALK.fullmatch(name) and (task := self._tasks.of_intent(intent, actions)):
            self._draft.tasks[intent] = task
        else:
            remark = tr(
                "Intents whose reply is missing, comes from code, is only for one channel, or needs a {{slot}}."
            )
            self._report.lost(remark, f"{intent}: {', '.join(actions)}")

    def _fixed_reply(self, actions: list[str]) -> Reply | None:
        """A {name} that is not a slot stays literal, as it does in Rasa."""
        said = [action for action in actions if not self._tasks.is_custom(action)]
        return self._responses.reply(said, set(self._responses.slots_in(said)) - self._fillable)

    def _follow_ups(self, intent: str, reply: Reply) -> list[str]:
        follow_ups = []
        for button in reply.buttons:
            target = payload_intent(button)
            if target in self._replies:
                follow_ups.append(target)
            elif not target and (text := " ".join(str(button.payload or button.title).split())):
                follow_ups.append(text)
            elif target in self._draft.tasks or any(target in intents for intents in self._starters.values()):
                follow_ups.append(self._example_for(target, set(payload_entities(button).values())))
            else:
                self._report.lost(tr("Buttons whose intent was not carried over."), f"{intent}: {button.title}")
        return list(dict.fromkeys(follow_ups))

    def _example_for(self, intent: str, values: set[str]) -> str:
        """A message that starts the intent's task, with a button's values and no others if there is one."""
        examples = self._project.intents[intent]
        return min(examples, key=lambda example: len({m.value for m in example.mentions} ^ values)).text

    def _add_entry(self, intent: str, reply: Reply) -> None:
        small_talk = _SMALL_TALK.fullmatch(intent.lower())
        answers = reply.variants if small_talk else self._responses.one_each(reply, intent).values()
        follow_ups = self._follow_ups(intent, reply)
        entry = Entry(id=intent, questions=self._questions(intent), answers=answers, follow_ups=follow_ups)
        (self._draft.chitchat if small_talk else self._draft.faq).append(entry)

    def _add_settings(self) -> None:
        reactions = map(self._dialogues.after_intent, ("nlu_fallback", "out_of_scope"))
        unsure, outside = (reaction.actions if reaction else [] for reaction in reactions)
        if reply := next(filter(None, map(self._responses.reply, (unsure, ["utter_default"], outside))), None):
            self._draft.settings["replies"] = {"declined": self._responses.wording(reply, tr("the fallback"))}
        if self._project.session_minutes > 0:
            self._draft.settings["router"] = {"session_minutes": math.ceil(self._project.session_minutes)}
        for value, words in self._project.synonyms.items():
            self._draft.add_synonyms(value, words)

    def _list_the_rest(self) -> None:
        project, types = self._project, self._tasks.types
        slots = {slot for task in self._draft.tasks.values() for slot in task.get("slots", ())}
        code = set(project.actions) - self._tasks.replaced - set(project.responses)
        checks = {action for action in code if action.startswith("validate_")}
        for action in sorted(checks):
            remark = tr(
                "Validation code is not run. Give the slots min, max or pattern, or let the webhook reject a value."
            )
            self._report.to_do(remark, action)
        for remark, names in (
            (tr("Forms that no intent starts by itself."), self._dialogues.forms - self._starters.keys()),
            (
                tr("Lookup tables that no task's slot takes its values from."),
                project.lookups.keys() - types.used_lookups,
            ),
            (tr("Regexes that are not the form of a task's slot."), project.regexes.keys() - types.used_regexes),
            (tr("Slots that are in no task."), project.slots.keys() - slots - {"requested_slot"}),
            (
                tr("The initial values of these slots."),
                [n for n, s in project.slots.items() if s.initial_value not in NULLS],
            ),
            (tr("Other custom actions."), code - checks),
            (tr("Responses that nothing uses now."), self._responses.unused()),
        ):
            for name in sorted(names):
                self._report.lost(remark, name)
        for story in project.stories:
            if sum(bool(step.intent or step.either) for step in story.steps) > 1:
                self._report.lost(
                    tr("The order of turns in these stories. Each intent is answered by itself."), story.story
                )


def add_project(draft: ImportedBot, project: Project, webhook: str) -> None:
    """A task that replaces a custom action calls `webhook`/TASK."""
    _Conversion(project, draft, webhook).run()
