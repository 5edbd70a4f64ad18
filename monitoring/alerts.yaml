# Prometheus alert rules for Tailrace. docs/monitoring.md explains each.
groups:
  - name: tailrace
    rules:
      - alert: TailraceNoLeader
        # A gateway that has stopped exports nothing, so this goes by what was there lately.
        expr: |
          count by (namespace, pipeline) (last_over_time(tailrace_leader[6h]))
          unless count by (namespace, pipeline) (tailrace_leader == 1)
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: 'No replica of {{ $labels.pipeline }} is capturing.'
          description: The log of the last leader says why it stopped. Resume before the binlog expires.

      - alert: TailraceRestarting
        expr: changes(process_start_time_seconds{pipeline!=""}[15m]) >= 3 and last_over_time(tailrace_leader[15m])
        labels:
          severity: warning
        annotations:
          summary: 'A replica of {{ $labels.pipeline }} keeps restarting.'
          description: The last line of each run's log names the cause and the remedy.

      - alert: TailraceSourceDown
        expr: tailrace_source_connected == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.pipeline }} cannot read its database.'
          description: It keeps reconnecting, and loses nothing while the binlog is kept.

      - alert: TailraceSinkDown
        expr: tailrace_sink_up == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: 'The {{ $labels.sink }} sink of {{ $labels.pipeline }} is not taking records.'
          description: The log has the service's answer. Capture waits, and loses nothing.

      - alert: TailraceStalled
        expr: |
          tailrace_ready == 0 and tailrace_source_connected == 1
          unless ignoring (sink) tailrace_sink_up == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.pipeline }} is making no progress.'
          description: A transform, the schema registry or the state store holds it up; /q/health says which.

      - alert: TailraceLagHigh
        expr: tailrace_lag_seconds > 60
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.pipeline }} is {{ $value | humanizeDuration }} behind its database.'
          description: If the send duration is high the sink is the limit; if a core is full, Tailrace is.

      - alert: TailraceCheckpointStale
        expr: tailrace_checkpoint_age_seconds > 300
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.pipeline }} has not saved its position for {{ $value | humanizeDuration }}.'
          description: A restart would send again all that was delivered since. Check the state store.

      - alert: TailraceDeadLetters
        # The second half catches a process that had letters before its first scrape.
        expr: |
          increase(tailrace_dead_letters_total[15m]) > 0
          or (tailrace_dead_letters_total > 0 and timestamp(process_start_time_seconds) - process_start_time_seconds < 900)
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.pipeline }} has set records aside.'
          description: Consumers lack those changes. Each letter names its record and the reason.
