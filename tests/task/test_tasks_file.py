import pytest
from support import LoneBot, write_files

from botmux.building.context import Name
from botmux.content.files.folder import BotFolder
from botmux.content.settings.bot import Settings
from botmux.errors import ContentError
from botmux.runtime.release.files import checksums
from botmux.services.task.builder import read

HEAD = "tasks:\n  order:\n    examples: [order a lamp]\n"
MUSIC = """
tasks:
  play:
    examples:
      - play [Yellow River](song) by [Ada Stone](artist)
      - play [Night Train](song)
      - play the song [Blue Morning Light](song) by [The Foxes](artist)
      - I want to hear [Hello Again](song) by [Milo](artist)
      - play something by [Jo Park](artist)
      - put on [Summer](song) please
    slots: {song: {type: text}, artist: {type: text}}
  buy:
    examples: ["buy a [Dune Light](lamp)", "I'd like to order a lamp"]
    slots:
      lamp: {type: choice, from_graph: {subject_of: price}, ask: "Which lamp?"}
"""
NAMES = [
    Name("Dune Light", (), ("Price",)),
    Name("Cove Lamp", ("night lamp",), ("Price",)),
    Name("Acme", (), ("city",)),
]


@pytest.fixture(scope="module")
def music(tmp_path_factory):
    root = write_files(tmp_path_factory.mktemp("music"), {"tasks.yaml": MUSIC})
    return LoneBot("task", root, tmp_path_factory.mktemp("work"), NAMES)


def test_unseen_text_values_are_tagged_and_spelled_as_typed(music):
    assert music.propose("Play Café  Nights by ＺＯＥ Hart").slots == {"song": "Café  Nights", "artist": "ＺＯＥ Hart"}


def test_a_complaint_inside_a_value_does_not_hold_the_task_back(music):
    assert music.propose("play Summer Cannot Last by Milo").slots["song"] == "Summer Cannot Last"


def test_choices_come_from_the_graph_with_their_aliases(music):
    assert music.propose("buy a night lamp").slots == {"lamp": "Cove Lamp"}
    assert list(music.propose("I'd like to order a lamp").suggestions) == ["Dune Light", "Cove Lamp"]


def test_the_longest_message_is_handled(music):
    assert music.propose("play " + "1 more song by " * 130).candidates


def test_a_build_is_repeatable(music, tmp_path):
    again = LoneBot("task", write_files(tmp_path / "bot", {"tasks.yaml": MUSIC}), tmp_path, NAMES)
    assert checksums(again.out) == checksums(music.out)


def test_one_example_is_enough_for_other_codes(tmp_path):
    text = "tasks: {track: {examples: ['track parcel [KD2048](code)'], slots: {code: {pattern: 'KD\\d{4}'}}}}"
    bot = LoneBot("task", write_files(tmp_path / "bot", {"tasks.yaml": text}), tmp_path)
    assert bot.propose("track my parcel KD7777").slots == {"code": "KD7777"}


def test_one_example_is_enough_for_other_text(tmp_path):
    text = "tasks: {send: {examples: ['send my parcel to [York](city)'], slots: {city: {ask: Where}}}}"
    bot = LoneBot("task", write_files(tmp_path / "bot", {"tasks.yaml": text}), tmp_path)
    assert bot.propose("send my parcel to Bath please").slots == {"city": "Bath"}


def test_a_task_with_seventy_slots_is_taken_to_its_end(tmp_path):
    slots = "".join(f"      q{n}: {{type: number, ask: Score {n}}}\n" for n in range(70))
    bot = LoneBot("task", write_files(tmp_path / "bot", {"tasks.yaml": f"{HEAD}    slots:\n{slots}"}), tmp_path)
    reply = bot.propose("order a lamp")
    for n in range(70):
        reply = bot.propose(str(n), state=reply.state)
    assert (reply.text, reply.slots) == ("Done.", {f"q{n}": str(n) for n in range(70)})


def test_a_filter_that_finds_nothing_in_the_graph_is_an_error(tmp_path):
    with pytest.raises(ContentError, match=r"line 15: .*no such entities"):
        LoneBot("task", write_files(tmp_path / "bot", {"tasks.yaml": MUSIC}), tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tasks:\n  order:\n    reply: Hi\n", "line 2: order: it needs `examples`"),
        ("tasks:\n  a:\n    examples:\n      - to [York](cty)\n    slots: {city: {}}\n", "line 4.*Did you mean city"),
        ("tasks:\n  a:\n    examples:\n      - to [York] (city)\n    slots: {city: {}}\n", "line 4.*mark a value"),
        (HEAD + "    reply: Sent to {city}\n", "line 4.*not a slot"),
        (HEAD + "    action: {url: 'https://{id}.example.com/'}\n", "line 4.*cannot hold"),
        (HEAD + "    action: {url: 'https://jo:pw@example.com/'}\n", "line 4.*password"),
        (HEAD + "    action: {url: example.com}\n", "line 4.*whole URL"),
        (HEAD + "    slots:\n      n: {type: numeral}\n", "line 5.*number"),
        (HEAD + "    slots:\n      n: {type: number, max: lots}\n", "line 5.*lots is not a value"),
        (HEAD + "    slots:\n      n: {type: number, max: 5, default: 9}\n", "line 5.*outside"),
        (HEAD + "    slots:\n      n: {type: date, currency: USD}\n", "line 5.*only for"),
        (HEAD + "    slots:\n      n: {type: choice}\n", "line 5.*needs `values`"),
        (HEAD + "    slots:\n      n: {type: choice, values: {a: x, b: X}}\n", "line 5.*both a and b"),
        (HEAD + "    slots:\n      n: {pattern: '(a'}\n", "line 5.*regular expression"),
        (HEAD + "    slots:\n      n: {when: {m: a}}\n      m: {}\n", "line 5.*earlier slot"),
        (HEAD + "    slots:\n      m: {values: [a]}\n      n: {when: {m: b}}\n", "line 6.*b is not a value"),
        (HEAD + "    slots:\n      n: {from_client: true, ask: Who}\n", "line 5.*never asked"),
    ],
)
def test_a_fault_names_its_line(tmp_path, text, message):
    with pytest.raises(ContentError, match=f"tasks.yaml, {message}"):
        read(BotFolder(write_files(tmp_path, {"tasks.yaml": text}), print), Settings())
