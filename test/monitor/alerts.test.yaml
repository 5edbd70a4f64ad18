rule_files: [../../monitoring/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a healthy leader in a long snapshot, and its standby, raise nothing
    interval: 1m
    input_series:
      - { series: 'tailrace_leader{pipeline="p", instance="a"}', values: 1+0x30 }
      - { series: 'tailrace_ready{pipeline="p", instance="a"}', values: 1+0x30 }
      - { series: 'tailrace_source_connected{pipeline="p", instance="a"}', values: 1+0x30 }
      - { series: 'tailrace_sink_up{pipeline="p", instance="a", sink="kafka"}', values: 1+0x30 }
      - { series: 'tailrace_checkpoint_age_seconds{pipeline="p", instance="a"}', values: 1+0x30 }
      - { series: 'tailrace_leader{pipeline="p", instance="b"}', values: 0+0x30 }
      - { series: 'tailrace_ready{pipeline="p", instance="b"}', values: 1+0x30 }
      - { series: 'tailrace_dead_letters_total{pipeline="p", instance="b"}', values: 0+0x30 }
      - { series: 'process_start_time_seconds{pipeline="p", instance="b"}', values: 0+0x30 }
    promql_expr_test:
      - { expr: 'last_over_time(ALERTS[1h])', eval_time: 30m, exp_samples: [] }

  - name: a take-over is no alert, but no leader is, with a standby or with nothing at all
    interval: 1m
    input_series:
      - { series: 'tailrace_leader{pipeline="moved", instance="a"}', values: 1 1 stale }
      - { series: 'tailrace_leader{pipeline="moved", instance="b"}', values: 0 0 0 1+0x30 }
      - { series: 'tailrace_leader{pipeline="waiting", instance="c"}', values: 0+0x30 }
      - { series: 'tailrace_leader{pipeline="gone", instance="d"}', values: 1 1 stale }
    promql_expr_test:
      - expr: &fired count by (alertname, pipeline) (last_over_time(ALERTS{alertstate="firing"}[1h]))
        eval_time: 30m
        exp_samples:
          - { labels: '{alertname="TailraceNoLeader", pipeline="waiting"}', value: 1 }
          - { labels: '{alertname="TailraceNoLeader", pipeline="gone"}', value: 1 }

  - name: each outage raises its own alert, and a short one none
    interval: 1m
    input_series:
      - { series: 'tailrace_ready{pipeline="source"}', values: 0+0x10 }
      - { series: 'tailrace_source_connected{pipeline="source"}', values: 0+0x10 }
      - { series: 'tailrace_ready{pipeline="sink"}', values: 0+0x10 }
      - { series: 'tailrace_source_connected{pipeline="sink"}', values: 1+0x10 }
      - { series: 'tailrace_sink_up{pipeline="sink", sink="kafka"}', values: 0+0x10 }
      - { series: 'tailrace_sink_up{pipeline="sink", sink="http"}', values: 1+0x10 }
      - { series: 'tailrace_ready{pipeline="registry"}', values: 0+0x10 }
      - { series: 'tailrace_source_connected{pipeline="registry"}', values: 1+0x10 }
      - { series: 'tailrace_sink_up{pipeline="registry", sink="kafka"}', values: 1+0x10 }
      - { series: 'tailrace_checkpoint_age_seconds{pipeline="store"}', values: 0+60x10 }
      - { series: 'tailrace_source_connected{pipeline="blip"}', values: 1 0 0 1+0x7 }
      - { series: 'tailrace_lag_seconds{pipeline="blip"}', values: 0 90 150 30 0+0x6 }
    promql_expr_test:
      - expr: *fired
        eval_time: 10m
        exp_samples:
          - { labels: '{alertname="TailraceSourceDown", pipeline="source"}', value: 1 }
          - { labels: '{alertname="TailraceSinkDown", pipeline="sink"}', value: 1 }
          - { labels: '{alertname="TailraceStalled", pipeline="registry"}', value: 1 }
          - { labels: '{alertname="TailraceCheckpointStale", pipeline="store"}', value: 1 }

  - name: restarts, and dead letters from before the first scrape too
    interval: 1m
    input_series:
      - { series: 'tailrace_leader{pipeline="crashing"}', values: 1+0x10 }
      - { series: 'process_start_time_seconds{pipeline="crashing"}', values: 0+60x10 }
      - { series: 'process_start_time_seconds{pipeline="not ours"}', values: 0+60x10 }
      - { series: 'tailrace_dead_letters_total{pipeline="later"}', values: 0 0 0 2+0x7 }
      - { series: 'tailrace_dead_letters_total{pipeline="at once"}', values: 2+0x10 }
      - { series: 'process_start_time_seconds{pipeline="at once"}', values: 0+0x10 }
      - { series: 'tailrace_dead_letters_total{pipeline="long ago"}', values: 2+0x10 }
      - { series: 'process_start_time_seconds{pipeline="long ago"}', values: -9000+0x10 }
    promql_expr_test:
      - expr: *fired
        eval_time: 10m
        exp_samples:
          - { labels: '{alertname="TailraceRestarting", pipeline="crashing"}', value: 1 }
          - { labels: '{alertname="TailraceDeadLetters", pipeline="later"}', value: 1 }
          - { labels: '{alertname="TailraceDeadLetters", pipeline="at once"}', value: 1 }

  - name: lag that lasts
    interval: 1m
    input_series:
      - { series: 'tailrace_lag_seconds{pipeline="p"}', values: 150+0x10 }
    alert_rule_test:
      - { alertname: TailraceLagHigh, eval_time: 4m, exp_alerts: [] }
      - alertname: TailraceLagHigh
        eval_time: 5m
        exp_alerts:
          - exp_labels: { pipeline: p, severity: warning }
            exp_annotations:
              summary: p is 2m 30s behind its database.
              description: If the send duration is high the sink is the limit; if a core is full, Tailrace is.
