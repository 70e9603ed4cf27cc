# promtool test rules alerts_test.yml
# Each case has a moment that is quiet, and one at which its alert fires.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: a short restart is quiet, and a longer outage is not
    interval: 1m
    input_series:
      - series: up{job="footnotes", instance="a"}
        values: 1 0 1 1 0x10
    alert_rule_test:
      - {alertname: FootnotesDown, eval_time: 2m, exp_alerts: []}
      - alertname: FootnotesDown
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "No gateway answers Prometheus."
              mend: Check the process, its database, and the token that Prometheus sends.

  - name: a job that is not scraped at all counts as down
    interval: 1m
    input_series:
      - series: up{job="other"}
        values: 1x10
    alert_rule_test:
      - {alertname: FootnotesDown, eval_time: 1m, exp_alerts: []}
      - alertname: FootnotesDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, job: footnotes}
            exp_annotations:
              summary: "No gateway answers Prometheus."
              mend: Check the process, its database, and the token that Prometheus sends.

  - name: one gateway of two is a warning
    interval: 1m
    input_series:
      - series: up{job="footnotes", instance="a"}
        values: 1x20
      - series: up{job="footnotes", instance="b"}
        values: 1 0x20
    alert_rule_test:
      - {alertname: FootnotesGatewayDown, eval_time: 4m, exp_alerts: []}
      - alertname: FootnotesGatewayDown
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, job: footnotes, instance: b}
            exp_annotations:
              summary: "b does not answer, and another gateway does."
              mend: Read that gateway's log.

  - name: a failing check is named
    interval: 1m
    input_series:
      - series: footnotes_ready{job="footnotes", instance="a", check="database"}
        values: 1 0x10
      - series: footnotes_ready{job="footnotes", instance="a", check="monitor"}
        values: 1x10
    alert_rule_test:
      - {alertname: FootnotesNotReady, eval_time: 2m, exp_alerts: []}
      - alertname: FootnotesNotReady
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical, job: footnotes, instance: a, check: database}
            exp_annotations:
              summary: "The database check fails on a."
              mend: Read the log, and check the database and the disk's free space.

  - name: a change of leader is quiet, and none at all is not
    interval: 1m
    input_series:
      - series: footnotes_leader{job="footnotes", instance="a"}
        values: 1 0x20
      - series: footnotes_leader{job="footnotes", instance="b"}
        values: 0 0 1 1 1 0x10
    alert_rule_test:
      - {alertname: FootnotesNoLeader, eval_time: 4m, exp_alerts: []}
      - alertname: FootnotesNoLeader
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical, job: footnotes}
            exp_annotations:
              summary: "No gateway holds the lease, so nothing is heard from chat or sent to it."
              mend: Check that the database takes writes.

  - name: the last worker is missed
    interval: 1m
    input_series:
      - series: footnotes_run_slots{job="footnotes", instance="a"}
        values: 8 4 4 4 0x10
    alert_rule_test:
      - {alertname: FootnotesNobodyWorks, eval_time: 3m, exp_alerts: []}
      - alertname: FootnotesNobodyWorks
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, job: footnotes}
            exp_annotations:
              summary: "No process takes runs."
              mend: Start a worker.

  - name: a platform is down only when it is for every gateway
    interval: 1m
    input_series:
      - series: footnotes_platform_up{job="footnotes", instance="a", platform="slack", direction="outbound"}
        values: 0x30
      - series: footnotes_platform_up{job="footnotes", instance="b", platform="slack", direction="outbound"}
        values: 1x9 0x20
    alert_rule_test:
      - {alertname: FootnotesPlatformDown, eval_time: 9m, exp_alerts: []}
      - alertname: FootnotesPlatformDown
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical, job: footnotes, platform: slack, direction: outbound}
            exp_annotations:
              summary: "slack is down (outbound)."
              mend: Run `footnotes doctor --live`.

  - name: two gateways raise one alert for a late message
    interval: 1m
    input_series:
      - series: footnotes_delivery_wait_seconds{job="footnotes", instance="a"}
        values: 0+60x30
      - series: footnotes_delivery_wait_seconds{job="footnotes", instance="b"}
        values: 0+60x30
    alert_rule_test:
      - {alertname: FootnotesDeliveriesLate, eval_time: 15m, exp_alerts: []}
      - alertname: FootnotesDeliveriesLate
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: warning, job: footnotes}
            exp_annotations:
              summary: "A message has waited for more than 15 minutes."
              mend: Run `footnotes status`.

  - name: people get an hour to settle a delivery
    interval: 1m
    input_series:
      - series: footnotes_deliveries_unsettled{job="footnotes", instance="a"}
        values: 1x70
    alert_rule_test:
      - {alertname: FootnotesDeliveriesUnsettled, eval_time: 59m, exp_alerts: []}
      - alertname: FootnotesDeliveriesUnsettled
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: warning, job: footnotes}
            exp_annotations:
              summary: "Uncertain or refused messages need a person."
              mend: Find them with `footnotes status`, and resend or mark them.

  - name: a queue is a backlog when it stays longer than the slots
    interval: 1m
    input_series:
      - series: footnotes_runs{job="footnotes", instance="a", status="queued"}
        values: 4x19 5x20
      - series: footnotes_runs{job="footnotes", instance="a", status="completed"}
        values: 99x40
      - series: footnotes_run_slots{job="footnotes", instance="a"}
        values: 4x40
    alert_rule_test:
      - {alertname: FootnotesQueueBacklog, eval_time: 19m, exp_alerts: []}
      - alertname: FootnotesQueueBacklog
        eval_time: 36m
        exp_alerts:
          - exp_labels: {severity: warning, job: footnotes}
            exp_annotations:
              summary: "More runs wait than can work at once."
              mend: Raise `runs.at_once`, or add a worker.

  - name: old failures and deletions are quiet, and new failures are not
    interval: 1m
    input_series:
      - series: footnotes_runs{job="footnotes", instance="a", status="failed"}
        values: 90x30 20x40 25x5
    alert_rule_test:
      - {alertname: FootnotesRunsFailing, eval_time: 35m, exp_alerts: []}
      - alertname: FootnotesRunsFailing
        eval_time: 73m
        exp_alerts:
          - exp_labels: {severity: warning, job: footnotes}
            exp_annotations:
              summary: "Five or more runs failed in half an hour."
              mend: Run `footnotes status`.

  - name: a refused key is told, and a rate limit is left to the product
    interval: 1m
    input_series:
      - series: footnotes_provider_trouble{job="footnotes", instance="a", provider="brave", trouble="rate_limited"}
        values: 1x20
      - series: footnotes_provider_trouble{job="footnotes", instance="a", provider="openai", trouble="auth_failed"}
        values: 0x6 1x10
    alert_rule_test:
      - {alertname: FootnotesProviderRefuses, eval_time: 6m, exp_alerts: []}
      - alertname: FootnotesProviderRefuses
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: warning, job: footnotes, provider: openai, trouble: auth_failed}
            exp_annotations:
              summary: "openai refuses calls: auth_failed."
              mend: Check its key and its credit.

  - name: each store is held to its own allowance
    interval: 1m
    input_series:
      - series: footnotes_storage_used_bytes{job="footnotes", instance="a", store="reports"}
        values: 80x19 95x20
      - series: footnotes_storage_allowed_bytes{job="footnotes", instance="a", store="reports"}
        values: 100x40
      - series: footnotes_storage_used_bytes{job="footnotes", instance="a", store="library wiki"}
        values: 95x40
      - series: footnotes_storage_allowed_bytes{job="footnotes", instance="a", store="library wiki"}
        values: 1000x40
    alert_rule_test:
      - {alertname: FootnotesStorageNearlyFull, eval_time: 19m, exp_alerts: []}
      - alertname: FootnotesStorageNearlyFull
        eval_time: 36m
        exp_alerts:
          - exp_labels: {severity: warning, job: footnotes, store: reports}
            exp_annotations:
              summary: "reports has taken over 90% of its allowance."
              mend: Delete what is not needed. At 100%, new work is refused.
