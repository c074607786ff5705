# They expect job="botmux" and a `service` label, as compose.yaml and kubernetes.yaml give.
groups:
  - name: botmux
    rules:
      - alert: BotmuxRouterDown
        expr: absent(up{job="botmux", service="router"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No router is running.
          description: Read the routers' logs. One does not start without a release, its keys or the database.

      # A canary that is down is rolled back, which has an alert of its own.
      - alert: BotmuxBotUnreachable
        expr: min by (peer) (botmux_peer_replicas{state="up", peer!~".+-canary"}) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A router reaches no replica of {{ $labels.peer }}.
          description: Check that bot's pods, its key and its certificate.

      - alert: BotmuxTurnsUnanswered
        expr: sum(rate(botmux_turns_total{outcome="unavailable"}[5m])) / sum(rate(botmux_turns_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Over 1% of turns are told that a part of the assistant is down.
          description: Look for a bot or a store that is failing.

      - alert: BotmuxCallsFailing
        expr: >-
          sum by (service) (rate(botmux_calls_total{code=~"INTERNAL|UNAVAILABLE"}[5m]))
          / sum by (service) (rate(botmux_calls_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Over 1% of the calls to {{ $labels.service }} fail.
          description: Read its logs.

      - alert: BotmuxStoreFailing
        expr: sum by (store) (increase(botmux_store_failures_total[2m])) > 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: The {{ $labels.store }} store does not answer.
          description: Tasks cannot finish until it is back.

      # A task's turn may wait for its webhook.
      - alert: BotmuxSlowTurns
        expr: histogram_quantile(0.95, sum by (bot, le) (rate(botmux_turn_seconds_bucket{bot!="task"}[5m]))) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of the turns of {{ $labels.bot }} take more than half a second.
          description: Give it more replicas or more CPU.

      - alert: BotmuxOverloaded
        expr: sum by (service) (rate(botmux_refused_total{reason="load"}[2m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.service }} is refusing calls for its load."
          description: Raise its autoscaler's maxReplicas.

      - alert: BotmuxRateLimited
        expr: sum(rate(botmux_refused_total{reason="rate"}[2m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A caller keeps going over its rate limit.
          description: Find the caller, or raise --rate-limit.

      - alert: BotmuxRestarting
        expr: max by (service) (changes(process_start_time_seconds{job="botmux"}[30m])) > 2
        labels: {severity: warning}
        annotations:
          summary: A replica of {{ $labels.service }} keeps starting again.
          description: See whether it runs out of memory.

      - alert: BotmuxLogDropping
        expr: sum(increase(botmux_log_dropped_total[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Turns are being left out of the conversation log.
          description: The database is down, or too slow for the traffic.

      - alert: BotmuxActionUnknown
        expr: sum(increase(botmux_actions_total{status="unknown"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: An action may or may not have been carried out.
          description: List it with botmux actions, and check it in your own system.

      - alert: BotmuxActionsFailing
        expr: >-
          sum(increase(botmux_actions_total{status="failed"}[15m])) / sum(increase(botmux_actions_total[15m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 10% of actions fail.
          description: botmux actions gives each one's cause.

      - alert: BotmuxReleaseNotLoading
        expr: sum by (service) (increase(botmux_reloads_total{result="failed"}[2m])) > 0
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.service }} cannot load a release."
          description: Build it again, or go back with botmux releases --use.

      - alert: BotmuxReleasesDiffer
        expr: count(count by (release) (botmux_release == 1)) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The routers serve different releases.
          description: Check that each sees the same volume.

      - alert: BotmuxCanaryRolledBack
        expr: sum(increase(botmux_canary_rollbacks_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A canary was rolled back.
          description: botmux canary show says why.

      - alert: BotmuxCanaryForgotten
        expr: max(botmux_canary_weight) > 0
        for: 1d
        labels: {severity: info}
        annotations:
          summary: A canary has had traffic for a day.
          description: Promote or abort it.

      - alert: BotmuxMoreDeclines
        expr: >-
          sum(rate(botmux_turns_total{outcome="declined"}[1h])) / sum(rate(botmux_turns_total[1h]))
          - sum(rate(botmux_turns_total{outcome="declined"}[1d] offset 1h)) / sum(rate(botmux_turns_total[1d] offset 1h))
          > 0.15 and sum(increase(botmux_turns_total[1h])) > 200
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The share of turns declined is 15 points above the last day's.
          description: botmux gaps shows what is being asked.
