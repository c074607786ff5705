import pytest
from support import Talk, built

from botmux.errors import BotmuxError
from botmux.runtime.rpc.webhooks import Delivery, mocked_webhooks
from botmux.v1.answer_pb2 import OUTCOME_DECLINED

NLU = r"""
version: "3.1"
nlu:
- intent: greet
  examples: |
    - hello
    - good morning
- intent: opening_hours
  examples: |
    - When do you open?
    - what are the hours of the [Leeds](city) shop; on Sundays too?
- intent: faq/helmets
  examples:
  - text: |
      Do you lend helmets?
    metadata: {sentiment: neutral}
- intent: chitchat/name
  examples: |
    - what is your name
- intent: hire
  examples: |
    - I want to hire a bike
    - hire a [push bike]{"entity": "bike", "value": "city bike"} from [Leeds]{"entity": "city", "role": "from"}
    - rent a [tandem](bike) and leave it in [York][{"entity": "city", "role": "to"}]
- intent: track
  examples: |
    - where is booking [BK1234](booking)
    - track my booking
- intent: affirm
  examples: |
    - yes
- intent: out_of_scope
  examples: |
    - order a pizza
- synonym: electric bike
  examples: |
    - e-bike
- lookup: city
  examples: |
    - Leeds
    - York
    - Hull
- lookup: colour
  examples: |
    - red
- regex: booking
  examples: |
    - \bBK\d{4}\b
"""
RULES = """
rules:
- rule: faq
  steps: [{intent: faq}, {action: utter_faq}]
- rule: hours
  steps: [{intent: opening_hours}, {action: utter_hours}, {action: utter_more}]
- rule: unsure
  steps: [{intent: nlu_fallback}, {action: utter_rephrase}]
- rule: track
  steps: [{intent: track}, {action: action_track}]
- rule: start
  condition: [{active_loop: null}]
  steps: [{intent: hire}, {action: hire_form}, {active_loop: hire_form}]
- rule: submit
  condition: [{active_loop: hire_form}]
  steps:
  - action: hire_form
  - active_loop:
  - slot_was_set: [{requested_slot: null}]
  - action: action_hire
  - action: utter_hired
stories:
- story: welcome
  steps: [{intent: greet}, {action: utter_greet}, {intent: affirm}, {action: utter_more}]
"""
RESPONSES = """
responses:
  utter_greet: [{text: Hello!}, {text: "Hello, {start}!"}, {text: Hi there!}]
  utter_hours:
  - text: We open at nine.
    buttons:
    - {title: Helmets, payload: /faq/helmets}
    - {title: Hire, payload: /hire}
    - {title: Sure, payload: /affirm}
    - {title: Map, type: web_url, url: "https://example.com/map"}
  - text: From nine.
  - {text: Slack says nine., channel: slack}
  utter_more: [{text: Anything else?}]
  utter_faq/helmets:
  - {text: "Yes, for free.", image: "https://example.com/h.png", custom: {card: 1}}
  - text: 免费借用。
  utter_chitchat/name: [{text: Spoke.}]
  utter_rephrase: [{text: Say that again?}]
  utter_ask_bike: [{text: Which bike?, buttons: [{title: For two, payload: '/inform{{"bike": "tandem"}}'}]}]
  utter_ask_start: [{text: Not this one.}]
  utter_ask_hire_form_start: [{text: Where from?}]
  utter_ask_days: [{text: "How many days for the {bike}?"}]
  utter_ask_confirm: [{text: "Hire a {bike} for {days} days?"}]
  utter_hired: [{text: "Your {bike} is booked as {reference}."}]
actions: [action_hire, action_track, validate_hire_form]
session_config: {session_expiration_time: 15}
"""
VERSION_3 = """
slots:
  bike: {type: categorical, values: [city bike, tandem, electric bike], mappings: [{type: from_entity, entity: bike}]}
  start:
    type: text
    mappings:
    - {type: from_entity, entity: city, role: from}
    - {type: from_text, conditions: [{active_loop: another_form}]}
  days: {type: float, mappings: [{type: from_entity, entity: number}]}
  booking: {type: text, mappings: [{type: from_entity, entity: booking}]}
  confirm:
    type: any
    mappings: [{type: from_intent, intent: affirm, value: true}, {type: from_intent, intent: deny, value: false}]
forms:
  hire_form:
    required_slots: [bike, start, days, confirm]
"""
SLOTS_2 = """
slots:
  bike: {type: categorical, values: [city bike, tandem, electric bike]}
  start: {type: text}
  days: {type: float}
  booking: {type: text}
  confirm: {type: any}
"""
MAPPINGS_2 = """{
    bike: [{type: from_entity, entity: bike}],
    start: [{type: from_entity, entity: city, role: from}],
    days: [{type: from_entity, entity: number}],
    confirm: [{type: from_intent, intent: affirm, value: true}, {type: from_intent, intent: deny, value: false}]}
"""
PROJECT = {
    "data/nlu.yml": NLU,
    "data/core/rules.yml": RULES,
    "domain/responses.yml": RESPONSES,
    "domain/hire/slots.yaml": VERSION_3,
    "tests/test_stories.yml": "stories: [{story: t, steps: [{intent: greet}, {action: utter_more}]}]",
    "helm/deployment.yaml": "a: {{ .Values.b }}",
    "data/old.md": "## intent:old\n- hi\n",
}


def small(intents, rest):
    nlu = "".join(f"- intent: {name}\n  examples: |\n    - {text}\n" for name, text in intents.items())
    return {"bot.yml": f"nlu:\n{nlu}{rest}"}


@pytest.fixture(scope="module")
def bikes(imported):
    return imported(PROJECT, webhook="https://backend.example/hooks/")


def test_intents_get_the_responses_of_their_rules_and_stories(bikes):
    assert bikes.texts() == {
        "opening_hours": (
            ["When do you open?", "what are the hours of the Leeds shop; on Sundays too?"],
            ["We open at nine.\n[Map](https://example.com/map)\n\nAnything else?"],
        ),
        "faq/helmets": (["Do you lend helmets?"], ["Yes, for free.\n![](https://example.com/h.png)", "免费借用。"]),
    }
    assert bikes.texts("chitchat") == {
        "greet": (["hello", "good morning"], ["Hello!", "Hi there!"]),
        "chitchat/name": (["what is your name"], ["Spoke."]),
    }
    assert (bikes.root / "out_of_scope.txt").read_text() == "order a pizza\n"
    assert bikes.yaml("bot") == {
        "replies": {"declined": "Say that again?"},
        "router": {"session_minutes": 15},
        "synonyms": {"electric bike": ["e-bike"]},
    }


def test_a_form_becomes_a_task_with_typed_slots(bikes):
    assert bikes.yaml("tasks")["tasks"]["hire_form"] == {
        "examples": [
            "I want to hire a bike",
            "hire a [push bike](bike) from [Leeds](start)",
            "rent a [tandem](bike) and leave it in York",
        ],
        "slots": {
            "bike": {
                "type": "choice",
                "values": [{"city bike": ["push bike"]}, {"tandem": ["For two"]}, {"electric bike": ["e-bike"]}],
                "ask": "Which bike?",
            },
            "start": {"type": "choice", "values": ["Leeds", "York", "Hull"], "ask": "Where from?"},
            "days": {"type": "number", "ask": "How many days for the {bike}?"},
        },
        "confirm": "Hire a {bike} for {days} days?",
        "action": {"url": "https://backend.example/hooks/hire_form"},
        "reply": "Your {bike} is booked as {reference}.",
    }


def test_a_custom_action_becomes_a_task_that_takes_the_intents_entities(bikes):
    task = bikes.yaml("tasks")["tasks"]["track"]
    assert task["slots"] == {"booking": {"type": "pattern", "pattern": r"BK\d{4}"}}
    assert (task["action"], task["reply"]) == ({"url": "https://backend.example/hooks/track"}, "{text}")


@pytest.mark.parametrize("form", [MAPPINGS_2, f"\n    required_slots: {MAPPINGS_2}"])
def test_the_mappings_of_rasa_2_give_the_same_tasks(imported, bikes, form):
    old = PROJECT | {"domain/hire/slots.yaml": f"{SLOTS_2}forms:\n  hire_form: {form}"}
    assert imported(old, webhook="https://backend.example/hooks").yaml("tasks") == bikes.yaml("tasks")


def test_all_that_is_left_behind_is_listed(bikes):
    assert bikes.listed("Write a webhook") == ["track: action_track", "hire_form: action_hire"]
    assert bikes.listed("Validation code") == ["validate_hire_form"]
    assert bikes.listed("answer the bot's questions") == ["affirm"]
    assert bikes.listed("Lookup tables") == ["colour"]
    assert bikes.listed("Responses that nothing uses") == ["utter_ask_start"]
    assert bikes.listed("one channel or condition") == ["utter_greet", "utter_hours"]
    assert bikes.listed("Further variations") == ["opening_hours: From nine.  Anything else?"]
    assert bikes.listed("Attachments") == ["utter_faq/helmets: custom"]
    assert bikes.listed("Buttons whose intent") == ["opening_hours: Sure"]
    assert bikes.listed("order of turns") == ["welcome"]
    assert bikes.listed("not YAML") == ["data/old.md"]
    assert bikes.listed("Tests.") == ["tests/test_stories.yml"]
    assert bikes.listed("could not be read")[0].startswith("helm/deployment.yaml")


def test_the_imported_bot_builds_and_holds_a_conversation(bikes):
    calls = []

    async def backend(hook, key, payload):
        calls.append((hook.url, payload["slots"]))
        return Delivery("done", "", {"reference": "BK0001"})

    with mocked_webhooks(backend):
        talk = Talk(built(bikes.root, {}))
        try:
            hours = talk.ask("what time do you open")
            assert hours.text.startswith("We open at nine.")
            assert hours.suggestions == ["Do you lend helmets?", "I want to hire a bike"]
            assert talk.ask("order a pizza").outcome == OUTCOME_DECLINED
            assert [reply.text for reply in talk(hours.suggestions[1], "an e-bike", "Hull", "three", "yes")] == [
                "Which bike?",
                "Where from?",
                "How many days for the electric bike?",
                "Hire a electric bike for 3 days?",
                "Your electric bike is booked as BK0001.",
            ]
        finally:
            talk.close()
    assert calls == [
        ("https://backend.example/hooks/hire_form", {"bike": "electric bike", "start": "Hull", "days": "3"})
    ]


def test_a_reply_that_holds_only_sometimes_is_not_given_to_everyone(imported):
    rest = """
responses: {utter_code: [{text: The door code is 1234.}], utter_a: [{text: A}], utter_b: [{text: B}]}
rules:
- {rule: r, condition: [{slot_was_set: [{staff: true}]}], steps: [{intent: door}, {action: utter_code}]}
- {rule: r, steps: [{action: utter_a}, {intent: after}, {action: utter_code}]}
stories:
- {story: s, steps: [{slot_was_set: [{staff: true}]}, {intent: safe}, {action: utter_code}]}
- {story: s, steps: [{intent: price, entities: [{size: small}]}, {action: utter_a}]}
- {story: s, steps: [{intent: price, entities: [{size: large}]}, {action: utter_b}]}
- {story: s, steps: [{or: [{intent: one}, {intent: two}]}, {action: utter_a}, {intent: later}, {action: utter_b}]}
"""
    bot = imported(small({name: name for name in ("door", "after", "safe", "price", "one", "two", "later")}, rest))
    assert {id: answers for id, (_, answers) in bot.texts().items()} == {"one": ["A"], "two": ["A"], "later": ["B"]}
    assert bot.listed("depends on a slot") == ["door", "after", "safe", "price"]
    assert bot.listed("Only later turns") == ["later"]


def test_a_slot_in_a_response_is_filled_or_the_intent_is_listed(imported):
    rest = """
slots: {name: {type: text}, total: {type: float}}
responses:
  utter_name: [{text: "Welcome, {name}."}]
  utter_total: [{text: "You owe {total}."}]
  utter_syntax: [{text: "Write {placeholder} there."}]
"""
    bot = imported(small({"name": "I am [Ann](name)", "total": "what do I owe", "syntax": "how do I write it"}, rest))
    assert bot.yaml("tasks")["tasks"]["name"] == {
        "examples": ["I am [Ann](name)"],
        "slots": {"name": {"type": "text", "ask": "What is the name?"}},
        "reply": "Welcome, {name}.",
    }
    assert bot.texts() == {"syntax": (["how do I write it"], ["Write {placeholder} there."])}
    assert bot.listed("needs a {slot}") == ["total: utter_total"]


def test_a_form_that_two_intents_start_differently_is_two_tasks_and_never_claims_to_be_done(imported):
    rest = """
slots:
  kind:
    mappings:
    - {type: from_trigger_intent, intent: 收入, value: "no"}
    - {type: from_trigger_intent, intent: 支出, value: 007}
  day: {mappings: [{type: from_entity, entity: time}]}
forms: {查询: {required_slots: [kind, day]}}
rules: [{rule: r, steps: [{or: [{intent: 收入}, {intent: 支出}]}, {action: 查询}, {active_loop: 查询}]}]
"""
    tasks = imported(small({"收入": "查【收入】(全部)", "支出": "查支出"}, rest)).yaml("tasks")["tasks"]
    assert {name: task["slots"]["kind"]["default"] for name, task in tasks.items()} == {
        "查询_收入": "no",
        "查询_支出": "007",
    }
    assert tasks["查询_收入"]["slots"]["day"] == {"type": "date", "ask": "请问day是什么？"}
    assert tasks["查询_收入"]["action"]["url"].startswith("https://example.invalid/")


@pytest.mark.parametrize("regex", [r"\d{4}", "(unclosed", "x" * 1001])
def test_a_regex_that_is_only_a_hint_does_not_limit_a_slot(imported, regex):
    rest = f"- regex: code\n  examples: |\n    - {regex}\nintents: [track: {{triggers: action_track}}]\n"
    bot = imported(small({"track": "track [AB1234](code)"}, rest))
    assert bot.yaml("tasks")["tasks"]["track"]["slots"] == {"code": {"type": "text"}}
    assert bot.listed("Regexes") == ["code"]


def test_a_button_of_the_faq_names_small_talk_by_its_question(imported):
    rest = """
responses:
  utter_greet: [{text: Hi}]
  utter_menu: [{text: Pick, buttons: [{title: Greet, payload: /greet}, {title: Both, payload: "this; that"}]}]
"""
    bot = imported(small({"greet": "hello there", "menu": "show the menu"}, rest))
    assert list(bot.entries()["menu"].follow_ups) == ["hello there", "this; that"]


def test_what_a_slot_cannot_keep_is_listed(imported):
    rest = "- lookup: name\n  examples: |\n" + "".join(f"    - name{n}\n" for n in range(5001))
    rest += """
intents: [find: {triggers: action_find}]
slots: {name: {initial_value: Ann, mappings: [{type: from_entity, entity: name}, {type: custom}]}}
"""
    bot = imported(small({"find": "find [Bob](name)"}, rest) | {"endpoints.yml": "action_endpoint: {url: x}"})
    assert bot.yaml("tasks")["tasks"]["find"]["slots"] == {"name": {"type": "text"}}
    assert [bot.listed(words) for words in ("Lookup tables", "initial values", "Code filled")] == [["name"]] * 3
    assert bot.listed("channels and endpoints") == ["endpoints.yml"]


def test_broken_training_data_stops_the_import_at_its_line(imported):
    with pytest.raises(BotmuxError, match=r"data/nlu.yml, line 3: not valid YAML"):
        imported(PROJECT | {"data/nlu.yml": "nlu:\n- intent: a\n   examples: b\n"})
    with pytest.raises(BotmuxError, match=r"domain.yml, line 2: slots.a should hold"):
        imported(PROJECT | {"domain.yml": "slots:\n  a: text\n"})


def test_an_emoji_may_be_written_as_two_escapes(imported):
    domain = r"""
responses: {utter_hours: [{text: "Nine \uD83D\ude0a \\uD83D\\uDE0A"}]}
nlu: [{intent: hours, examples: "- when"}]
"""
    assert imported({"domain.yml": domain}).texts() == {"hours": (["when"], [r"Nine 😊 \uD83D\uDE0A"])}
