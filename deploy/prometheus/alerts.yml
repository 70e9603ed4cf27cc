# What Footnotes cannot tell you itself: that it is down, or cannot deliver. See docs/deploying.md.
# Every gateway of an installation reports the same stored figures, so those are taken by `max`.
groups:
  - name: footnotes
    rules:
      - alert: FootnotesDown
        expr: max(up{job="footnotes"}) == 0 or absent(up{job="footnotes"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No gateway answers Prometheus.
          mend: Check the process, its database, and the token that Prometheus sends.

      - alert: FootnotesGatewayDown
        expr: up{job="footnotes"} == 0 and on (job) max by (job) (up) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer, and another gateway does."
          mend: Read that gateway's log.

      - alert: FootnotesNotReady
        expr: footnotes_ready == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.check }} check fails on {{ $labels.instance }}."
          mend: Read the log, and check the database and the disk's free space.

      - alert: FootnotesNoLeader
        expr: max by (job) (footnotes_leader) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No gateway holds the lease, so nothing is heard from chat or sent to it.
          mend: Check that the database takes writes.

      - alert: FootnotesNobodyWorks
        expr: max by (job) (footnotes_run_slots) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No process takes runs.
          mend: Start a worker.

      - alert: FootnotesPlatformDown
        expr: max by (job, platform, direction) (footnotes_platform_up) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.platform }} is down ({{ $labels.direction }})."
          mend: Run `footnotes doctor --live`.

      - alert: FootnotesDeliveriesLate
        expr: max by (job) (footnotes_delivery_wait_seconds) > 900
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A message has waited for more than 15 minutes.
          mend: Run `footnotes status`.

      - alert: FootnotesDeliveriesUnsettled
        expr: max by (job) (footnotes_deliveries_unsettled) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Uncertain or refused messages need a person.
          mend: Find them with `footnotes status`, and resend or mark them.

      - alert: FootnotesQueueBacklog
        expr: max by (job) (footnotes_runs{status="queued"}) > max by (job) (footnotes_run_slots)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: More runs wait than can work at once.
          mend: Raise `runs.at_once`, or add a worker.

      # A count of stored runs also falls, when runs are deleted, so it is no counter.
      - alert: FootnotesRunsFailing
        expr: >-
          max by (job) (footnotes_runs{status="failed"})
          - max by (job) (footnotes_runs{status="failed"} offset 30m) >= 5
        labels: {severity: warning}
        annotations:
          summary: Five or more runs failed in half an hour.
          mend: Run `footnotes status`.

      - alert: FootnotesProviderRefuses
        expr: max by (job, provider, trouble) (footnotes_provider_trouble{trouble=~"auth_failed|payment_required"}) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.provider }} refuses calls: {{ $labels.trouble }}."
          mend: Check its key and its credit.

      - alert: FootnotesStorageNearlyFull
        expr: max by (job, store) (footnotes_storage_used_bytes / footnotes_storage_allowed_bytes) > 0.9
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.store }} has taken over 90% of its allowance."
          mend: Delete what is not needed. At 100%, new work is refused.
