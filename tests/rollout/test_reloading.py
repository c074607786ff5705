import json
import time

import psutil
import pytest
from support import botmux, eventually, serving, write_files

from botmux.client import Client, Outcome


@pytest.mark.parametrize(("layout", "reloads"), [((), 30), (("--split",), 4)])
def test_reloads_under_load_fail_no_call_and_do_not_grow_the_process(bot, admin, load, layout, reloads):
    with serving(bot.folder, *layout) as server, load(server) as replies:
        memory = []
        for number in range(reloads):
            wanted = (bot.bad, bot.stable)[number % 2]
            admin(server, "use_release", release=wanted)
            eventually(lambda wanted=wanted: replies and replies[-1].release == wanted)
            memory.append(psutil.Process(server.pid).memory_info().rss)
    assert {reply.outcome for reply in replies} == {Outcome.OUTCOME_ANSWERED}
    # The router and its bots never disagree on the release.
    for reply in replies:
        place = bot.questions.index(reply.candidates[0].question) + (reply.release == bot.bad)
        assert reply.text == bot.answers[place % 4]
    assert memory[-1] < 1.25 * memory[1]


def test_a_build_is_taken_up_with_a_bot_that_is_new_in_it(bot):
    with serving(bot.folder, "--split") as server, Client(server.address) as client:
        write_files(bot.folder, {"chitchat.csv": "question,answer\ngood morning,Morning!\n"})
        assert botmux("build", bot.folder).returncode == 0
        eventually(lambda: client.ask("good morning").text == "Morning!")


def test_a_damaged_release_is_not_taken_up(bot, admin):
    entries = bot.store.named(bot.good).folder / "faq/entries.json"
    entries.write_text("[]")
    with serving(bot.folder) as server, Client(server.address) as client:
        assert "damaged" in admin(server, "use_release", release=bot.good).message
        assert "damaged" in botmux("releases", bot.folder, "--use", bot.good).stderr
        assert admin(server, "use_release", release="../..").code == "NOT_FOUND"
        bot.store.make_current(bot.good)
        time.sleep(1)
        assert client.ask(bot.questions[0]).release == bot.stable


def test_testing_the_folder_changes_nothing_for_a_server_on_it(bot):
    cases, hours = bot.folder / "tests/cases.csv", bot.questions[-1]
    with serving(bot.folder) as server, Client(server.address) as client:
        write_files(bot.folder, {"faq.csv": (bot.folder / "faq.csv").read_text().replace("Nine to five.", "Never.")})
        assert botmux("eval", bot.folder, cases).returncode == 1
        assert botmux("ask", bot.folder, hours).stdout == "Never.\n"
        assert f"broken: {hours}" in botmux("diff", bot.folder, bot.folder, "--cases", cases).stdout
        assert client.ask(hours).release == bot.store.current_id() == bot.stable
    with serving(bot.folder) as server, Client(server.address) as client:
        assert client.ask(hours).release == bot.stable


def test_diff_shows_the_answers_that_change_for_logged_questions_and_for_cases(bot):
    assert "--cases" in botmux("diff", bot.folder, bot.good).stderr
    with serving(bot.folder) as server, Client(server.address) as client:
        for text in (*bot.questions, "Do you sell gift cards?", "Do you sell gift cards?"):
            client.ask(text)
    logged = botmux("diff", bot.folder, bot.good)
    assert logged.returncode == 1
    assert logged.stdout.splitlines() == [
        "newly answered: Do you sell gift cards? (asked 2 times)",
        "  - (no answer)",
        "  + [faq] From $10.",
        f"{bot.stable} → {bot.good}: of 5 questions, 4 the same, 1 newly answered",
    ]
    cases = "--cases", bot.folder / "tests/cases.csv", "--json"
    broken = botmux("diff", bot.stable, bot.store.named(bot.bad).folder, *cases).stdout
    assert [json.loads(line)["change"] for line in broken.splitlines()] == ["broken"] * 4
    assert botmux("diff", bot.stable, bot.good, "--bot", bot.folder, *cases).returncode == 0
