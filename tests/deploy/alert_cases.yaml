# For `promtool test rules`. Each alert is silent at one time, and fires at a later one.
rule_files: [../../deploy/prometheus/alerts.yaml]
tests:
  - name: one router of two is enough
    interval: 1m
    input_series:
      - {series: 'up{job="botmux", service="router", instance="a"}', values: 1x4 0x20}
      - {series: 'up{job="botmux", service="router", instance="b"}', values: 1x10 0x14}
      - {series: 'up{job="botmux", service="faq", instance="c"}', values: 1x25}
    alert_rule_test:
      - {alertname: BotmuxRouterDown, eval_time: 10m, exp_alerts: []}
      - alertname: BotmuxRouterDown
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No router is running.
              description: Read the routers' logs. One does not start without a release, its keys or the database.

  - name: a bot is cut off from one router, and a canary does not count
    interval: 1m
    input_series:
      - {series: 'botmux_peer_replicas{peer="faq", state="up", instance="a"}', values: 2x4 1x4 0x10}
      - {series: 'botmux_peer_replicas{peer="faq", state="up", instance="b"}', values: 2x20}
      - {series: 'botmux_peer_replicas{peer="kg", state="down", instance="a"}', values: 0x20}
      - {series: 'botmux_peer_replicas{peer="kg-canary", state="up", instance="a"}', values: 0x20}
    alert_rule_test:
      - {alertname: BotmuxBotUnreachable, eval_time: 11m, exp_alerts: []}
      - alertname: BotmuxBotUnreachable
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical, peer: faq}
            exp_annotations:
              summary: A router reaches no replica of faq.
              description: Check that bot's pods, its key and its certificate.

  - name: half a percent of turns go unanswered, then five
    interval: 1m
    input_series:
      - {series: 'botmux_turns_total{outcome="answered"}', values: 0+1000x30}
      - {series: 'botmux_turns_total{outcome="unavailable"}', values: 0+5x15 125+50x14}
    alert_rule_test:
      - {alertname: BotmuxTurnsUnanswered, eval_time: 15m, exp_alerts: []}
      - alertname: BotmuxTurnsUnanswered
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Over 1% of turns are told that a part of the assistant is down.
              description: Look for a bot or a store that is failing.

  - name: a caller's own mistakes are no failures
    interval: 1m
    input_series:
      - {series: 'botmux_calls_total{service="kg", code="OK"}', values: 0+100x30}
      - {series: 'botmux_calls_total{service="kg", code="INVALID_ARGUMENT"}', values: 0+50x30}
      - {series: 'botmux_calls_total{service="kg", code="INTERNAL"}', values: 0x15 10+10x14}
    alert_rule_test:
      - {alertname: BotmuxCallsFailing, eval_time: 15m, exp_alerts: []}
      - alertname: BotmuxCallsFailing
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: critical, service: kg}
            exp_annotations:
              summary: Over 1% of the calls to kg fail.
              description: Read its logs.

  - name: a store fails once, and later for good
    interval: 1m
    input_series:
      - {series: 'botmux_store_failures_total{store="sessions"}', values: 0 0 3x10 10+10x10}
      - {series: 'botmux_store_failures_total{store="database"}', values: 0x25}
    alert_rule_test:
      - {alertname: BotmuxStoreFailing, eval_time: 5m, exp_alerts: []}
      - alertname: BotmuxStoreFailing
        eval_time: 18m
        exp_alerts:
          - exp_labels: {severity: critical, store: sessions}
            exp_annotations:
              summary: The sessions store does not answer.
              description: Tasks cannot finish until it is back.

  - name: the reader slows down, and tasks may be slow
    interval: 1m
    input_series:
      - {series: 'botmux_turn_seconds_bucket{bot="reader", le="0.5"}', values: 0+100x15 1580+80x20}
      - {series: 'botmux_turn_seconds_bucket{bot="reader", le="1.0"}', values: 0+100x36}
      - {series: 'botmux_turn_seconds_bucket{bot="reader", le="+Inf"}', values: 0+100x36}
      - {series: 'botmux_turn_seconds_bucket{bot="task", le="0.5"}', values: 0x36}
      - {series: 'botmux_turn_seconds_bucket{bot="task", le="1.0"}', values: 0+100x36}
      - {series: 'botmux_turn_seconds_bucket{bot="task", le="+Inf"}', values: 0+100x36}
    alert_rule_test:
      - {alertname: BotmuxSlowTurns, eval_time: 15m, exp_alerts: []}
      - alertname: BotmuxSlowTurns
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, bot: reader}
            exp_annotations:
              summary: Over 5% of the turns of reader take more than half a second.
              description: Give it more replicas or more CPU.

  - name: load is shed for a minute, and later for long
    interval: 1m
    input_series:
      - {series: 'botmux_refused_total{service="faq", reason="load"}', values: 0 0 40x10 50+10x10}
    alert_rule_test:
      - {alertname: BotmuxOverloaded, eval_time: 7m, exp_alerts: []}
      - alertname: BotmuxOverloaded
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, service: faq}
            exp_annotations:
              summary: faq is refusing calls for its load.
              description: Raise its autoscaler's maxReplicas.

  - name: a caller stays over its limit
    interval: 1m
    input_series:
      - {series: 'botmux_refused_total{reason="rate"}', values: 0+10x20}
    alert_rule_test:
      - {alertname: BotmuxRateLimited, eval_time: 9m, exp_alerts: []}
      - alertname: BotmuxRateLimited
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A caller keeps going over its rate limit.
              description: Find the caller, or raise --rate-limit.

  - name: a replica starts again twice, then a third time
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="botmux", service="reader"}', values: 1x4 2x4 3x4 4x4}
      - {series: 'process_start_time_seconds{job="other", service="other"}', values: 1+1x20}
    alert_rule_test:
      - {alertname: BotmuxRestarting, eval_time: 14m, exp_alerts: []}
      - alertname: BotmuxRestarting
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, service: reader}
            exp_annotations:
              summary: A replica of reader keeps starting again.
              description: See whether it runs out of memory.

  - name: a restart drops nothing, and a full queue does
    interval: 1m
    input_series:
      - {series: 'botmux_log_dropped_total', values: 7x4 0x4 1x4}
    alert_rule_test:
      - {alertname: BotmuxLogDropping, eval_time: 9m, exp_alerts: []}
      - alertname: BotmuxLogDropping
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Turns are being left out of the conversation log.
              description: The database is down, or too slow for the traffic.

  - name: one action's outcome is unknown
    interval: 1m
    input_series:
      - {series: 'botmux_actions_total{status="done"}', values: 0+5x10}
      - {series: 'botmux_actions_total{status="unknown"}', values: 0x4 1x5}
    alert_rule_test:
      - {alertname: BotmuxActionUnknown, eval_time: 4m, exp_alerts: []}
      - alertname: BotmuxActionUnknown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: An action may or may not have been carried out.
              description: List it with botmux actions, and check it in your own system.

  - name: a backend rejects some actions, and later fails
    interval: 1m
    input_series:
      - {series: 'botmux_actions_total{status="done"}', values: 0+10x40}
      - {series: 'botmux_actions_total{status="rejected"}', values: 0+10x40}
      - {series: 'botmux_actions_total{status="failed"}', values: 0x19 10+10x20}
    alert_rule_test:
      - {alertname: BotmuxActionsFailing, eval_time: 19m, exp_alerts: []}
      - alertname: BotmuxActionsFailing
        eval_time: 38m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Over 10% of actions fail.
              description: botmux actions gives each one's cause.

  - name: releases load, until one does not
    interval: 1m
    input_series:
      - {series: 'botmux_reloads_total{service="router", result="loaded"}', values: 0+1x20}
      - {series: 'botmux_reloads_total{service="router", result="failed"}', values: 0x9 12+12x10}
    alert_rule_test:
      - {alertname: BotmuxReleaseNotLoading, eval_time: 9m, exp_alerts: []}
      - alertname: BotmuxReleaseNotLoading
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, service: router}
            exp_annotations:
              summary: router cannot load a release.
              description: Build it again, or go back with botmux releases --use.

  - name: one router stays behind
    interval: 1m
    input_series:
      - {series: 'botmux_release{release="old", instance="a"}', values: 1x14 stale}
      - {series: 'botmux_release{release="new", instance="a"}', values: _x15 1x15}
      - {series: 'botmux_release{release="old", instance="b"}', values: 1x30}
    alert_rule_test:
      - {alertname: BotmuxReleasesDiffer, eval_time: 20m, exp_alerts: []}
      - alertname: BotmuxReleasesDiffer
        eval_time: 26m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The routers serve different releases.
              description: Check that each sees the same volume.

  - name: a canary is rolled back
    interval: 1m
    input_series:
      - {series: 'botmux_canary_rollbacks_total', values: 0x4 1x5}
    alert_rule_test:
      - {alertname: BotmuxCanaryRolledBack, eval_time: 4m, exp_alerts: []}
      - alertname: BotmuxCanaryRolledBack
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A canary was rolled back.
              description: botmux canary show says why.

  - name: a canary is left running
    interval: 1m
    input_series:
      - {series: 'botmux_canary_weight', values: 0x59 0.1x1500}
    alert_rule_test:
      - {alertname: BotmuxCanaryForgotten, eval_time: 24h, exp_alerts: []}
      - alertname: BotmuxCanaryForgotten
        eval_time: 25h10m
        exp_alerts:
          - exp_labels: {severity: info}
            exp_annotations:
              summary: A canary has had traffic for a day.
              description: Promote or abort it.

  - name: a bot that always declines a third of turns comes to decline two thirds
    interval: 1m
    input_series:
      - {series: 'botmux_turns_total{outcome="answered"}', values: 0+20x1500 30010+10x120}
      - {series: 'botmux_turns_total{outcome="declined"}', values: 0+10x1500 15020+20x120}
    alert_rule_test:
      - {alertname: BotmuxMoreDeclines, eval_time: 25h, exp_alerts: []}
      - alertname: BotmuxMoreDeclines
        eval_time: 26h
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The share of turns declined is 15 points above the last day's.
              description: botmux gaps shows what is being asked.
