import json
import logging
from concurrent.futures import ThreadPoolExecutor

import grpc
import httpx
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2, trace_service_pb2_grpc
from prometheus_client.parser import text_string_to_metric_families
from support import free_port, serving

from botmux.client import Client
from botmux.runtime.telemetry.logs import log_to_stderr

KEY, SAID, TRACE = "k" * 20, "who pays the postage for Rumpelstiltskin", "ab" * 16


class Collector(trace_service_pb2_grpc.TraceServiceServicer):
    def __init__(self):
        self.spans = []

    def Export(self, request, context):
        for group in request.resource_spans:
            [service] = [a.value.string_value for a in group.resource.attributes if a.key == "service.name"]
            self.spans += [(service, span) for scope in group.scope_spans for span in scope.spans]
        return trace_service_pb2.ExportTraceServiceResponse()


def scrape(port):
    text = httpx.get(f"http://127.0.0.1:{port}/metrics").text
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    return text, {(s.name, *(value for _, value in sorted(s.labels.items()))): s.value for s in samples}


def test_a_turn_is_one_trace_across_processes_and_no_telemetry_holds_text_or_keys(tiny_folder, tmp_path):
    collector, server, metrics_port = Collector(), grpc.server(ThreadPoolExecutor(1)), free_port()
    trace_service_pb2_grpc.add_TraceServiceServicer_to_server(collector, server)
    endpoint = f"http://127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    arguments = tiny_folder, "--split", "--state", tmp_path, "--json-logs", "--metrics-port", metrics_port
    env = {"OTEL_EXPORTER_OTLP_ENDPOINT": endpoint, "BOTMUX_API_KEYS": KEY}
    with (tmp_path / "log").open("w") as log, serving(*arguments, env=env, stderr=log) as router:
        headers = {"Authorization": f"Bearer {KEY}", "Traceparent": f"00-{TRACE}-{'cd' * 8}-01"}
        for body in ({"text": SAID}, {"time_zone": SAID}):
            httpx.post(f"{router.url}/v1/ask", json=body, headers=headers)
        exposed, values = scrape(metrics_port)
    server.stop(0)

    assert values["botmux_turns_total", "faq", "answered", "stable"] == 1
    assert values["botmux_calls_total", "INVALID_ARGUMENT", "Ask"] == 1
    spans = {span.span_id: (service, span) for service, span in collector.spans if span.trace_id.hex() == TRACE}
    [step], path = [found for found in spans.values() if found[0] == "botmux-faq"], []
    while step:
        path.append((step[0], step[1].name.rpartition("/")[2]))
        step = spans.get(step[1].parent_span_id)
    assert path == [("botmux-faq", "Propose"), ("botmux-router", "Propose"), ("botmux-router", "Ask")]
    logged = (tmp_path / "log").read_text()
    assert all(json.loads(line)["service"] for line in logged.splitlines())
    for private in (KEY, "Rumpelstiltskin"):
        assert private not in exposed + logged + str(collector.spans)


def test_a_fault_is_logged_with_its_place_and_type_but_not_its_message(capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    log_to_stderr("faq", as_json=True)
    try:
        {}[SAID]
    except KeyError:
        logging.getLogger("botmux.test").exception("it failed")
    logging.captureWarnings(False)
    line = json.loads(capsys.readouterr().err)
    assert (line["level"], line["service"], line["message"]) == ("error", "faq", "it failed")
    assert "test_telemetry.py" in line["fault"]
    assert line["fault"].endswith("KeyError")


def test_workers_share_the_port_the_sessions_and_the_metrics(tiny_folder, tmp_path):
    metrics_port = free_port()
    with serving(tiny_folder, "--workers", 2, "--state", tmp_path, "--metrics-port", metrics_port) as router:
        # Each is a connection of its own, which the kernel gives to either worker.
        body = {"text": SAID, "session_id": "s", "request_id": "r"}
        assert len({httpx.post(f"{router.url}/v1/ask", json=body).json()["turn_id"] for _ in range(20)}) == 1
        with Client(router.address) as client:
            assert client.ask(SAID).text == "We do."
        assert scrape(metrics_port)[1]["botmux_calls_total", "OK", "Ask"] == 21
