"""`botmux enrich` against a stand-in: the file that it writes, what it sends again, and the LLM's faults."""

import csv
import json

import pytest
from stand_in_llm import Raw, teaching
from support import TINY_FAQ, faq_sheet, write_files

from botmux.building.reading import read_folder
from botmux.cli.main import main
from botmux.content.files.folder import BotFolder
from botmux.errors import ContentError

POSTAGE, HOURS = TINY_FAQ["postage"][0], TINY_FAQ["hours"][0]
MANY = {f"e{n}": (f"Question number {n}?", "An answer.") for n in range(30)}
WELL = teaching(lambda title: ([f"one on {title}", f"two on {title}"], [f"miss on {title}"]))


class Folder:
    def __init__(self, root, llm):
        self.root, self.llm, llm.reply = root, llm, WELL
        self.write(TINY_FAQ)
        self.configure()

    def write(self, entries):
        write_files(self.root, {"faq.csv": faq_sheet(entries)})

    def configure(self, **more):
        write_files(self.root, {"bot.yaml": json.dumps({"llm": {"url": self.llm.url, "model": "m1"} | more})})

    def enrich(self, status=0):
        """The titles of the items that were sent."""
        self.llm.asked.clear()
        assert main(["enrich", str(self.root)]) == status
        return [title for asked in self.llm.asked for title in asked.numbered.values()]

    def rows(self):
        with (self.root / "wordings.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def save(self, rows, encoding="utf-8"):
        with (self.root / "wordings.csv").open("w", encoding=encoding, newline="") as file:
            csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])

    def used(self):
        """What a build would take, by id."""
        self.warnings = []
        found = read_folder(BotFolder(self.root, self.warnings.append), tuple).wordings
        return {one.item.id: one.wordings + one.near_misses for one in found}


@pytest.fixture
def bot(tmp_path, llm):
    return Folder(tmp_path, llm)


def test_it_writes_a_marked_sheet_and_shows_progress_and_tokens(bot, capsys):
    assert len(bot.enrich()) == 4
    own = [(row["wording"], row["use"], row["written by"]) for row in bot.rows() if row["id"] == "postage"]
    assert own == [
        (f"one on {POSTAGE}", "answer", "model: m1"),
        (f"two on {POSTAGE}", "answer", "model: m1"),
        (f"miss on {POSTAGE}", "decline", "model: m1"),
    ]
    assert "4 of 4 items, 100 tokens in and 10 out" in capsys.readouterr().err
    assert len(bot.used()["hours"]) == 3 and not bot.warnings


def test_only_new_and_changed_content_is_sent_again_and_old_wordings_are_not_used(bot):
    bot.enrich()
    assert bot.enrich() == []
    kept = {name: entry for name, entry in TINY_FAQ.items() if name != "password"}
    bot.write(kept | {"hours": (HOURS, "Ten to six."), "gift": ("Do you wrap gifts?", "Yes.")})
    assert [name for name, texts in bot.used().items() if texts] == ["postage", "delivery"]
    assert "6 rows are not used" in bot.warnings[0]
    assert sorted(bot.enrich()) == ["Do you wrap gifts?", HOURS]
    assert "Three days." in bot.llm.asked[0].user.partition("Items:")[0]
    assert [len(texts) for texts in bot.used().values()] == [3] * 4 and not bot.warnings
    assert "password" not in {row["id"] for row in bot.rows()}


def test_what_staff_edited_added_or_deleted_stays_so(bot):
    bot.enrich()
    rows = [row | {"checked by": ""} for row in bot.rows() if row["id"] != "delivery"]
    rows = [row for row in rows if row["wording"] != f"two on {POSTAGE}"]
    rows[0] |= {"wording": "寄回去谁出钱", "checked by": "Li"}
    rows.append(dict.fromkeys(rows[0], "") | {"bot": "faq", "id": "postage", "wording": "free returns?"})
    bot.save(rows, "gb18030")
    assert bot.enrich() == []
    assert bot.used()["postage"] == ["寄回去谁出钱", "free returns?", f"miss on {POSTAGE}"]
    bot.write(TINY_FAQ | {"postage": (POSTAGE, "You do.")})
    assert bot.enrich() == [POSTAGE]
    assert bot.used()["postage"] == ["free returns?", f"miss on {POSTAGE}"] and not bot.used()["delivery"]
    assert {row["wording"]: row["checked by"] for row in bot.rows()}["寄回去谁出钱"] == "Li"
    assert not {f"one on {POSTAGE}", f"two on {POSTAGE}"} & {row["wording"] for row in bot.rows()}


def test_a_sheet_that_is_saved_during_a_run_is_not_overwritten(bot):
    bot.write(MANY)
    bot.configure(parallel=1)

    def reply(asked):
        if len(bot.llm.asked) == 2:
            bot.save([row | {"wording": "by hand"} for row in bot.rows()[:1]])
        return WELL(asked)

    bot.llm.reply = reply
    bot.enrich()
    assert bot.used()["e0"] == ["by hand"] and len(bot.used()["e29"]) == 3


def test_deleting_the_sheet_starts_again_and_losing_the_lock_does_not(bot):
    bot.enrich()
    (bot.root / "wordings.lock.txt").unlink()
    assert bot.enrich() == []
    (bot.root / "wordings.csv").unlink()
    assert len(bot.enrich()) == 4


def test_an_interrupted_run_resumes(bot, capsys):
    bot.write(MANY)
    bot.configure(parallel=1)
    bot.llm.reply = lambda asked: WELL(asked) if len(bot.llm.asked) == 1 else Raw(400, "out of credit")
    bot.enrich(status=2)
    assert "gave 400: out of credit" in capsys.readouterr().err
    bot.llm.reply = WELL
    assert bot.enrich() == [question for question, _ in MANY.values()][12:]
    assert len(bot.rows()) == 90


def test_a_formula_is_text_in_excel_and_a_repeat_is_left_out(bot):
    bot.llm.reply = teaching(lambda title: (['=HYPERLINK("x")', f"{title} then", HOURS.lower()], [f"{title} then"]))
    bot.enrich()
    assert [row["wording"] for row in bot.rows()[:2]] == ['\'=HYPERLINK("x")', f"{POSTAGE} then"]
    assert len(bot.rows()) == 5 and bot.used()["postage"][0] == '=HYPERLINK("x")'


def test_it_asks_for_the_bots_own_languages(bot):
    bot.write({"a": ("怎么退货", "七天内寄回。"), "b": ("几点开门", "九点。"), "c": TINY_FAQ["postage"]})
    bot.enrich()
    assert "in Simplified Chinese and in English" in bot.llm.asked[0].system and "怎么退货" in bot.llm.asked[0].user


@pytest.mark.parametrize(
    "wrap",
    [
        "Here you are:\n```json\n{}\n```\nAnything else?",
        '<think>Perhaps "1": {{"ask": ["a draft"]}} would do.</think>{}',
        'First I considered "1": {{"ask": ["a draft"]}}, but settled on {}',
    ],
)
def test_fences_and_reasoning_around_the_json_are_passed_over(bot, wrap):
    bot.llm.reply = lambda asked: wrap.format(WELL(asked))
    assert len(bot.enrich()) == 4
    assert len(bot.rows()) == 12 and bot.used()["postage"][0] == f"one on {POSTAGE}"


def test_of_a_reply_that_was_cut_off_only_the_rest_is_asked_for_again(bot):
    bot.llm.reply = lambda asked: WELL(asked)[: -20 if len(asked.numbered) == 4 else None]
    assert bot.enrich()[4:] == [HOURS]
    assert len(bot.rows()) == 12


def test_a_429_is_tried_again(bot):
    bot.llm.reply = lambda asked: WELL(asked) if bot.llm.asked[1:] else Raw(429, headers={"retry-after": "0.05"})
    assert len(bot.enrich()) == 8 and len(bot.rows()) == 12


def test_a_request_that_hangs_is_tried_again(bot):
    bot.configure(timeout=0.5)
    bot.llm.reply = lambda asked: WELL(asked) if bot.llm.asked[1:] else bot.llm.hang(asked)
    assert len(bot.enrich()) > 4 and len(bot.rows()) == 12


def test_a_model_that_talks_nonsense_is_given_up_on(bot, capsys):
    bot.write(MANY)
    bot.configure(parallel=1)
    bot.llm.reply = lambda asked: "I like turtles."
    bot.enrich(status=2)
    assert len(bot.llm.asked) == 8 and "Try a stronger model" in capsys.readouterr().err
    assert not (bot.root / "wordings.csv").exists()


def test_an_address_that_is_no_llm_is_named(bot, capsys):
    bot.llm.reply = lambda asked: Raw(200, "<html>", {"content-type": "text/html"})
    bot.enrich(status=2)
    assert f"{bot.llm.url} gave no chat completion" in capsys.readouterr().err


def test_only_the_llms_own_key_is_sent(bot, monkeypatch, capsys):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "BOTMUX_ADMIN_KEY"):
        monkeypatch.setenv(name, "another-secret")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: another-secret")
    monkeypatch.setenv("BOTMUX_LLM_KEY", "its-own-key")
    bot.llm.reply = lambda asked: Raw(400, f"bad {asked.headers['authorization']}")
    bot.enrich(status=2)
    assert bot.llm.asked[0].headers["authorization"] == "Bearer its-own-key"
    assert "another-secret" not in str(bot.llm.asked) and "its-own-key" not in capsys.readouterr().err


def test_another_variable_is_sent_only_where_the_environment_allows(bot, monkeypatch, capsys):
    monkeypatch.setenv("VENDOR_KEY", "vendor-secret")
    bot.configure(key_env="VENDOR_KEY")
    assert bot.enrich(status=2) == [] and "BOTMUX_ALLOWED_SECRETS does not list VENDOR_KEY" in capsys.readouterr().err
    monkeypatch.setenv("BOTMUX_ALLOWED_SECRETS", f"VENDOR_KEY@{bot.llm.url}")
    bot.enrich()
    assert bot.llm.asked[0].headers["authorization"] == "Bearer vendor-secret"


def test_a_redirect_is_not_followed(bot):
    bot.llm.reply = lambda asked: Raw(307, headers={"location": f"{bot.llm.url}/elsewhere"})
    bot.enrich(status=2)
    assert len(bot.llm.asked) == 1


def test_a_fault_in_the_sheet_is_named_by_its_row(bot):
    bot.enrich()
    bot.save([bot.rows()[0], bot.rows()[1] | {"use": "maybe"}])
    with pytest.raises(ContentError, match=r"wordings\.csv, row 3"):
        bot.used()
