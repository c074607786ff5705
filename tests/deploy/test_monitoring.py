"""Tries the alerts and the dashboard on a real Prometheus that scrapes the running services."""

import json
import re
import subprocess
from contextlib import suppress

import grpc
import httpx
import pytest
import yaml
from deploy.containers import SERVICES
from deploy.manual import needed
from support import ROOT, eventually, free_port

from deploy import walkthrough

FOLDER, CASES = ROOT / "deploy/prometheus", ROOT / "tests/deploy/alert_cases.yaml"
RULES = {rule["alert"]: rule for rule in yaml.safe_load((FOLDER / "alerts.yaml").read_text())["groups"][0]["rules"]}
PANELS = json.loads((ROOT / "deploy/grafana/botmux.json").read_text())["panels"]
TARGETS = [target for panel in PANELS for target in panel.get("targets", ())]
_SELECTOR = re.compile(r"\b((?:botmux|process)_\w+|up(?=\{))(?:\{([^}]*)\})?")
# Label values that are right, though a short run may not show them.
_UNSEEN = {"code": {code.name for code in grpc.StatusCode}, "peer": {".+-canary"}, "outcome": {"clarify"}}


def promtool(*arguments):
    done = subprocess.run([needed("promtool"), *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_settings_are_valid():
    promtool("check", "config", FOLDER / "compose.yaml", FOLDER / "kubernetes.yaml")


def test_each_alert_fires_when_it_should_and_not_before():
    promtool("test", "rules", CASES)
    cases = [case for test in yaml.safe_load(CASES.read_text())["tests"] for case in test["alert_rule_test"]]
    assert {(case["alertname"], bool(case["exp_alerts"])) for case in cases} == {
        (alert, fires) for alert in RULES for fires in (False, True)
    }


@pytest.fixture(scope="module")
def prometheus(network, client, tmp_path_factory):
    """Asks a Prometheus that has seen answers, declines, and a bot that was down."""
    folder, address = tmp_path_factory.mktemp("prometheus"), f"127.0.0.1:{free_port()}"
    jobs = []
    # Both files' relabelling, on the targets that DNS would give.
    for file, pattern in (("compose", "{}"), ("kubernetes", "botmux-{}.botmux.svc.cluster.local")):
        (job,) = yaml.safe_load((FOLDER / f"{file}.yaml").read_text())["scrape_configs"]
        (lookup,) = job.pop("dns_sd_configs")
        assert {pattern.format(name) for name in SERVICES} <= set(lookup["names"])
        job["static_configs"] = [
            {"targets": [f"{network.addresses[s]}:{lookup['port']}"], "labels": {"__meta_dns_name": pattern.format(s)}}
            for s in SERVICES
        ]
        jobs.append(job)
    # Each scrapes half of the services.
    jobs[0]["static_configs"], jobs[1]["static_configs"] = jobs[0]["static_configs"][:3], jobs[1]["static_configs"][3:]
    jobs[1]["relabel_configs"].append({"target_label": "job", "replacement": jobs[1]["job_name"]})
    jobs[1]["job_name"] = "second"
    (folder / "settings").write_text(json.dumps({"global": {"scrape_interval": "2s"}, "scrape_configs": jobs}))
    options = f"--config.file={folder / 'settings'}", f"--storage.tsdb.path={folder}", f"--web.listen-address={address}"

    def ask(query):
        with suppress(httpx.ConnectError):
            response = httpx.get(f"http://{address}/api/v1/query", params={"query": query}, timeout=60, trust_env=False)
            assert response.status_code in (200, 503), response.text
            return response.is_success and [series["metric"] for series in response.json()["data"]["result"]]

    with subprocess.Popen([needed("prometheus"), *options], stderr=subprocess.DEVNULL) as process:
        try:
            client.ask("What is the capital of Mongolia?")
            network.server("reader").suspend()
            try:
                client.ask(walkthrough.QUESTIONS["reader"])
            finally:
                network.server("reader").resume()
            eventually(lambda: client.ask(walkthrough.QUESTIONS["reader"]).candidates)
            walkthrough.check_every_bot_answers(client)
            eventually(lambda: len(ask("sum_over_time(up[5m]) > 2") or ()) == len(SERVICES), 120)
            yield ask
        finally:
            process.kill()


def mistakes(prometheus, query, wording=""):
    """The metrics, labels and label values in a query, or in its legend or summary, that no service exposes."""
    for metric, matchers in _SELECTOR.findall(query):
        if not (series := prometheus(f"last_over_time({metric}[5m])")):
            yield metric
        for label, values in re.findall(r'(\w+)[=!~]+"([^"]*)"', matchers):
            seen = {labels[label] for labels in series if label in labels}
            known = seen and seen | _UNSEEN.get(label, set())
            yield from (f"{label}={value}" for value in values.split("|") if value not in known)
        for group in re.findall(r"by \(([^)]*)\)", query):
            yield from (label for label in group.split(", ") if series and label not in series[0])
    grouped = ", ".join(re.findall(r"by \(([^)]*)\)", query)).split(", ")
    yield from (label for label in re.findall(r"\{\{(?: \$labels\.)?(\w+)", wording) if label not in grouped)


def test_every_service_is_scraped_under_its_name(prometheus):
    assert sorted(series["service"] for series in prometheus('max_over_time(up{job="botmux"}[5m])')) == sorted(SERVICES)


def test_the_alerts_use_only_what_the_services_expose(prometheus):
    for rule in RULES.values():
        assert _SELECTOR.search(rule["expr"])
        assert list(mistakes(prometheus, rule["expr"], rule["annotations"]["summary"])) == [], rule["alert"]


def test_every_query_of_the_dashboard_has_data(prometheus):
    for target in TARGETS:
        query = target["expr"].replace("$__rate_interval", "5m")
        assert eventually(lambda query=query: prometheus(query), 20)
        assert list(mistakes(prometheus, query, target["legendFormat"])) == [], query


@pytest.mark.parametrize(
    ("query", "legend", "mistake"),
    [
        ("rate(botmux_turns[5m])", "", "botmux_turns"),
        ('botmux_turns_total{outcome="ANSWERED"}', "", "outcome=ANSWERED"),
        ("sum by (engine) (botmux_turns_total)", "", "engine"),
        ("sum(botmux_turns_total)", "{{bot}}", "bot"),
    ],
)
def test_a_planted_mistake_is_found(prometheus, query, legend, mistake):
    assert list(mistakes(prometheus, query, legend)) == [mistake]
