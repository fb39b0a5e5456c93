groups:
  - name: orrery
    rules:
      - alert: OrreryDown
        # A service with no pod has no series at all. Only a cluster that has had workers misses them.
        expr: |
          sum by (app) (up{job="orrery"}) == 0
            or absent(up{app="orrery-gateway"})
            or absent(up{app="orrery-graph"})
            or absent(up{app="orrery-translator"})
            or absent(up{app="orrery-simulator"})
            or absent(up{app="orrery-gpu"})
            or absent(up{app="orrery-tracing"})
            or (group by (app) (max_over_time(up{app="orrery-worker"}[1d])) unless on (app) up)
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "No replica of {{ $labels.app }} answers."}
      - alert: OrreryFailing
        expr: |
          sum by (app) (rate(grpc_server_processing_duration_seconds_count{job="orrery", status_code=~"INTERNAL|UNAVAILABLE|UNKNOWN"}[5m]))
            / sum by (app) (rate(grpc_server_processing_duration_seconds_count{job="orrery"}[5m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Over 5% of the calls to {{ $labels.app }} fail."}
      - alert: OrreryOperationsFailing
        expr: |
          sum by (service) (
            increase(orrery_operations_total{job="orrery", status_code=~"INTERNAL|UNAVAILABLE|DATA_LOSS|PERMISSION_DENIED"}[15m])) > 0
        labels: {severity: warning}
        annotations: {summary: "Operations of {{ $labels.service }} have failed through no fault of their requests."}
      - alert: OrreryDiskFull
        expr: max by (service) (orrery_storage_full{job="orrery"}) > 0
        labels: {severity: critical}
        annotations: {summary: "The disk of {{ $labels.service }} is full. Delete what is not needed, or give it more room."}
      - alert: OrreryDiskFilling
        expr: min by (service) (predict_linear(orrery_storage_free_bytes{job="orrery"}[1h], 6 * 3600)) < 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "The disk of {{ $labels.service }} will be full within six hours."}
      - alert: OrreryDamagedData
        # The series is born with its first failure, which increase() alone would miss.
        expr: |
          count by (app) (
            increase(grpc_server_processing_duration_seconds_count{job="orrery", status_code="DATA_LOSS"}[15m]) > 0
            or (grpc_server_processing_duration_seconds_count{job="orrery", status_code="DATA_LOSS"}
              unless grpc_server_processing_duration_seconds_count offset 15m))
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.app }} found damaged data. Restore it from a backup."}
      - alert: OrreryBusy
        expr: min_over_time(orrery_work_waiting{job="orrery"}[10m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Work keeps waiting at {{ $labels.app }}. Add replicas."}
