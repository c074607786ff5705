import random
import shutil

import pytest
from servers import environment_of
from support import botmux, eventually, serving

from botmux.cli.main import main
from botmux.client import Client, Outcome
from botmux.router.canary.verdict import Observed, add_evidence, compared, verdict
from botmux.v1.bot_pb2 import ProposeResponse
from botmux.v1.rollout_pb2 import CanaryEvidence

SESSIONS = [f"s{number}" for number in range(60)]


def last(admin, server):
    return admin(server, "list_canaries").canaries[0]


def ended(admin, server):
    return eventually(lambda: (canary := last(admin, server)).state != "CANARY_STATE_RUNNING" and canary)


def releases(server, text):
    with Client(server.address) as client:
        return {session: client.ask(text, session_id=session).release for session in SESSIONS}


def test_two_routers_split_alike_roll_a_bad_release_back_and_promote_a_good_one(bot, admin, load, location):
    arguments, env = (bot.folder, "--state", location.folder), environment_of(location)
    with serving(*arguments, env=env) as one, serving(*arguments, env=env) as two:
        assert botmux("canary", "start", one.address, "--release", bot.bad, "--weight", "50%").returncode == 0
        with load(one, two):
            assert "answered differently" in ended(admin, two).reason
        for router in (one, two):
            eventually(lambda router=router: set(releases(router, bot.questions[0]).values()) == {bot.stable})

        taken = []
        for weight in (0.3, 0.7):
            admin(one, "start_canary", plan={"release": bot.good, "weight": weight})
            split = releases(one, bot.questions[0])
            eventually(lambda split=split: releases(two, bot.questions[1]) == split)
            taken.append({session for session, release in split.items() if release == bot.good})
        assert 5 < len(taken[0]) < 30 < len(taken[1]) < 55
        assert taken[0] < taken[1]
        assert "still has traffic" in admin(two, "start_canary", plan={"release": bot.bad, "weight": 1}).message

        with load(one, two) as replies:
            promoted = botmux("canary", "promote", two.address)
        assert (promoted.returncode, bot.store.current_id()) == (0, bot.good), promoted.stdout
        assert "handled 4 right" in promoted.stdout
        assert {reply.outcome for reply in replies} == {Outcome.OUTCOME_ANSWERED}
        eventually(lambda: set(releases(one, bot.questions[0]).values()) == {bot.good})


def test_a_shadow_is_judged_though_no_user_sees_it_and_promotion_fails_one_that_is_confidently_wrong(bot, admin, load):
    with serving(bot.folder, "--split") as server:
        admin(server, "start_canary", plan={"release": bot.bad, "weight": 1, "shadow": True})
        with load(server) as replies:
            canary = ended(admin, server)
        assert (canary.state, canary.evidence.disagreements) == ("CANARY_STATE_ROLLED_BACK", canary.evidence.turns)
        assert {reply.release for reply in replies} == {bot.stable}

        admin(server, "start_canary", plan={"release": bot.bad, "weight": 0.01})
        refused = botmux("canary", "promote", server.address)
        assert (refused.returncode, bot.store.current_id()) == (1, bot.stable)
        assert "rolled back" in refused.stdout
        assert f"worse: {bot.questions[0]}" in refused.stdout

        shutil.rmtree(bot.folder / "tests")
        admin(server, "start_canary", plan={"release": bot.good, "weight": 0.01})
        assert "no test cases" in admin(server, "promote_canary").message
        bot.store.make_current(bot.bad)
        assert (ended(admin, server).state, bot.store.current_id()) == ("CANARY_STATE_ABORTED", bot.bad)


def test_whoever_means_a_canary_that_has_ended_does_not_act_on_the_next(bot, admin, capsys):
    with serving(bot.folder) as server:
        assert main(["canary", "start", server.address, "--release", bot.good]) == 0
        admin(server, "abort_canary", id=1)
        assert "no canary" in admin(server, "start_canary", id=1, plan={"release": bot.good, "weight": 1}).message
        admin(server, "start_canary", plan={"release": bot.bad, "weight": 0.01})
        for step in ("promote", "abort"):
            assert admin(server, f"{step}_canary", id=1).code == "FAILED_PRECONDITION"
            assert main(["canary", step, server.address]) == 2
            assert f"canary 2, of release {bot.bad}" in capsys.readouterr().err
        assert (last(admin, server).state, bot.store.current_id()) == ("CANARY_STATE_RUNNING", bot.stable)
        assert main(["canary", "abort", server.address, "--id", "2"]) == 0


@pytest.mark.parametrize("service", ["faq", "router"])
def test_one_service_is_promoted_and_its_users_get_the_stable_side_s_reply_if_it_dies(
    bot, admin, load, service, tmp_path
):
    alone = ("--only", "faq") if service == "faq" else ()
    gifts = "Do you sell gift cards?"
    with (
        serving(bot.folder) as router,
        serving(bot.store.named(bot.good).folder, *alone, "--state", tmp_path / "own") as canary,
        Client(router.address) as client,
    ):
        plan = {"service": service, "address": canary.address, "weight": 0.01}
        admin(router, "start_canary", plan=plan)
        assert admin(router, "promote_canary").canary.state == "CANARY_STATE_PROMOTED"
        assert {client.ask(gifts).text for _ in range(10)} == {"From $10."}
        assert admin(router, "abort_canary").canary.state == "CANARY_STATE_FINISHED"
        assert client.ask(gifts).outcome == Outcome.OUTCOME_DECLINED

        admin(router, "start_canary", plan=plan | {"weight": 1})
        with load(router) as replies:
            canary.kill()
            assert "failed" in ended(admin, router).reason
        assert {reply.outcome for reply in replies} == {Outcome.OUTCOME_ANSWERED}
        assert admin(router, "start_canary", plan=plan).code == "UNAVAILABLE"


def test_with_postgres_down_a_router_still_stops_a_bad_canary(bot, admin, load, real_location, postgres):
    with serving(bot.folder, env=environment_of(real_location)) as server:
        admin(server, "start_canary", plan={"release": bot.bad, "weight": 1})
        with postgres.down(), load(server) as replies:
            eventually(lambda: replies and replies[-1].release == bot.stable)
        assert replies[0].release == bot.bad
        assert ended(admin, server).state == "CANARY_STATE_ROLLED_BACK"


def turns_until_rollback(chance, canary_turn):
    evidence = CanaryEvidence()
    while evidence.turns < 1500:
        outcome = Outcome.OUTCOME_DECLINED if chance.random() < 0.15 else Outcome.OUTCOME_ANSWERED
        stable = Observed(None if chance.random() < 0.01 else ProposeResponse(outcome=outcome, text="a"), 0.01)
        add_evidence(evidence, compared(stable, canary_turn(stable)))
        if reason := verdict(evidence, 0):
            return evidence.turns, reason
    return None


@pytest.mark.parametrize(
    ("instead", "harmless", "harmful", "reason"),
    [
        (Observed(None, 0.01), 0.005, 0.1, "failed"),
        (Observed(ProposeResponse(outcome=Outcome.OUTCOME_DECLINED), 0.01), 0.03, 0.3, "no answer"),
        (Observed(ProposeResponse(outcome=Outcome.OUTCOME_ANSWERED, text="b"), 0.01), 0.15, 0.45, "differently"),
        (Observed(ProposeResponse(outcome=Outcome.OUTCOME_ANSWERED, text="a"), 0.5), 0.2, 0.5, "slower"),
    ],
)
def test_chance_rolls_no_harmless_canary_back_and_a_harmful_one_goes_soon(instead, harmless, harmful, reason):
    for seed in range(8):
        chance = random.Random(seed)

        def in_share(share, chance=chance):
            return lambda stable: instead if chance.random() < share else stable

        assert turns_until_rollback(chance, in_share(harmless)) is None
        turns, why = turns_until_rollback(chance, in_share(harmful))
        assert turns < 300
        assert reason in why
