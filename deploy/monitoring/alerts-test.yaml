# promtool test rules deploy/monitoring/alerts-test.yaml
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="orrery", app="orrery-graph", instance="a"}', values: 1x4 0x20}
      - {series: 'up{job="orrery", app="orrery-graph", instance="b"}', values: 1x9 0x15}
      - {series: 'up{job="orrery", app="orrery-gateway"}', values: 1x25}
      - {series: 'up{job="orrery", app="orrery-translator"}', values: 1x25}
      - {series: 'up{job="orrery", app="orrery-simulator"}', values: 1x25}
      - {series: 'up{job="orrery", app="orrery-gpu"}', values: 1x25}
      - {series: 'up{job="orrery", app="orrery-tracing"}', values: 1x12 stale}
      - {series: 'up{job="orrery", app="orrery-worker"}', values: 1x12 stale}
      - {series: 'orrery_operations_total{job="orrery", service="gpu", status_code="INVALID_ARGUMENT"}', values: 0+1x25}
      - {series: 'orrery_operations_total{job="orrery", service="gpu", status_code="UNAVAILABLE"}', values: 0x15 1x10}
      - {series: 'orrery_storage_full{job="orrery", service="graph"}', values: 0x19 1x5}
      - {series: 'orrery_storage_free_bytes{job="orrery", service="graph"}', values: 20000-1000x20 0x4}
      - {series: 'orrery_storage_free_bytes{job="orrery", service="gpu"}', values: 20000-1x25}
      - {series: 'grpc_server_processing_duration_seconds_count{job="orrery", app="gpu", status_code="OK"}', values: 0+100x25}
      - {series: 'grpc_server_processing_duration_seconds_count{job="orrery", app="gpu", status_code="INVALID_ARGUMENT"}', values: 0+100x25}
      - {series: 'grpc_server_processing_duration_seconds_count{job="orrery", app="gpu", status_code="UNAVAILABLE"}', values: 0x9 0+50x15}
      - {series: 'grpc_server_processing_duration_seconds_count{job="orrery", app="gpu", status_code="DATA_LOSS"}', values: _x15 1x10}
      - {series: 'orrery_work_waiting{job="orrery", app="simulator"}', values: 0x4 3x20}
    alert_rule_test:
      # One replica down, users' own mistakes and a short queue are no cause for alarm.
      - {eval_time: 9m, alertname: OrreryDown}
      - {eval_time: 9m, alertname: OrreryFailing}
      - {eval_time: 9m, alertname: OrreryDamagedData}
      - {eval_time: 9m, alertname: OrreryBusy}
      - {eval_time: 9m, alertname: OrreryOperationsFailing}
      - {eval_time: 9m, alertname: OrreryDiskFull}
      - eval_time: 22m
        alertname: OrreryDown
        exp_alerts:  # two have no pod, and so no series
          - {exp_labels: {app: orrery-graph, severity: critical}, exp_annotations: {summary: No replica of orrery-graph answers.}}
          - {exp_labels: {app: orrery-tracing, severity: critical}, exp_annotations: {summary: No replica of orrery-tracing answers.}}
          - {exp_labels: {app: orrery-worker, severity: critical}, exp_annotations: {summary: No replica of orrery-worker answers.}}
      - eval_time: 22m
        alertname: OrreryFailing
        exp_alerts: [{exp_labels: {app: gpu, severity: critical}, exp_annotations: {summary: Over 5% of the calls to gpu fail.}}]
      - eval_time: 22m
        alertname: OrreryDamagedData
        exp_alerts:
          - {exp_labels: {app: gpu, severity: critical}, exp_annotations: {summary: gpu found damaged data. Restore it from a backup.}}
      - eval_time: 22m
        alertname: OrreryBusy
        exp_alerts:
          - exp_labels: {job: orrery, app: simulator, severity: warning}
            exp_annotations: {summary: Work keeps waiting at simulator. Add replicas.}
      - eval_time: 22m
        alertname: OrreryOperationsFailing
        exp_alerts:
          - exp_labels: {service: gpu, severity: warning}
            exp_annotations: {summary: "Operations of gpu have failed through no fault of their requests."}
      - eval_time: 22m
        alertname: OrreryDiskFull
        exp_alerts:
          - exp_labels: {service: graph, severity: critical}
            exp_annotations: {summary: "The disk of graph is full. Delete what is not needed, or give it more room."}
      - eval_time: 22m
        alertname: OrreryDiskFilling
        exp_alerts:
          - exp_labels: {service: graph, severity: warning}
            exp_annotations: {summary: "The disk of graph will be full within six hours."}
