"""Every Prometheus metric. A label's values come from the code or the operator, never from a request."""

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics

disable_created_metrics()  # type: ignore[no-untyped-call]
_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)

CALLS = Counter("botmux_calls", "Calls that this service handled, by gRPC status", ["method", "code"])
CALL_SECONDS = Histogram("botmux_call_seconds", "How long they took", ["method"], buckets=_SECONDS)
REFUSED = Counter("botmux_refused", "Calls refused by the rate limit or by load shedding", ["reason"])
IN_FLIGHT = Gauge("botmux_in_flight", "Calls under way", multiprocess_mode="livesum")
TURNS = Counter("botmux_turns", "Turns, by the bot that replied, or router", ["bot", "outcome", "side"])
TURN_SECONDS = Histogram("botmux_turn_seconds", "How long they took", ["bot"], buckets=_SECONDS)
PEER_FAILURES = Counter("botmux_peer_failures", "Calls to another service's replica that failed", ["peer", "code"])
PEER_REPLICAS = Gauge(
    "botmux_peer_replicas",
    "Replicas of another service, by their breaker",
    ["peer", "state"],
    multiprocess_mode="livemax",
)
STORE_FAILURES = Counter("botmux_store_failures", "Times that a store did not answer", ["store"])
ACTIONS = Counter("botmux_actions", "Actions and hand-offs, by what came of them", ["status"])
LOG_WRITTEN = Counter("botmux_log_written", "Turns written to the conversation log")
LOG_DROPPED = Counter("botmux_log_dropped", "Turns left out of it, because its queue was full")
RELEASE = Gauge("botmux_release", "1 for the release that the router serves", ["release"], multiprocess_mode="livemax")
RELOADS = Counter("botmux_reloads", "Loads of a release after the first", ["result"])
CANARY_WEIGHT = Gauge("botmux_canary_weight", "The canary's share of sessions", multiprocess_mode="livemax")
ROLLBACKS = Counter("botmux_canary_rollbacks", "Canaries that this router rolled back")
JUDGED = Counter("botmux_judged", "Turns that were unsure enough for the judge, by what came of it", ["result"])
JUDGE_TOKENS = Counter("botmux_judge_tokens", "Tokens of its calls, as the LLM reports them", ["direction"])
JUDGE_SECONDS = Histogram("botmux_judge_seconds", "How long its calls took", buckets=_SECONDS)

# An alert on an increase misses the first one, unless the series starts at zero.
for _counter, _values in (
    (REFUSED, ("rate", "load")),
    (STORE_FAILURES, ("sessions", "database")),
    (ACTIONS, ("done", "rejected", "failed", "unknown")),
    (RELOADS, ("loaded", "failed")),
):
    for _value in _values:
        _counter.labels(_value)
