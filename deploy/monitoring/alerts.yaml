# Prometheus alerting rules. docs/reference/reasons.md says what to do about each reason in a condition.
groups:
  - name: capwasm
    rules:
      - alert: CapwasmNoLeader
        expr: (max(capwasm_leader) or vector(0)) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No capwasm replica holds its Lease, so no machine is created or deleted.
      - alert: CapwasmPluginNotReady
        expr: min by (plugin) (capwasm_plugin_ready) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Plugin {{ $labels.plugin }} is not ready. See `kubectl get wasmproviders -o wide`."
      - alert: CapwasmReplacementRefused
        expr: min by (plugin) (capwasm_plugin_up_to_date) == 0 and min by (plugin) (capwasm_plugin_ready) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The new file of {{ $labels.plugin }} is refused. The last good one runs only until the pod restarts."
      - alert: CapwasmCredentialsRejected
        expr: sum by (plugin) (rate(capwasm_passes_total{result="credentials_rejected"}[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The infrastructure rejects credentials that {{ $labels.plugin }} uses."
      - alert: CapwasmPassesFailing
        expr: sum by (plugin) (rate(capwasm_pass_errors_total[15m])) / sum by (plugin) (rate(capwasm_passes_total[15m])) > 0.25
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Over a quarter of the passes of {{ $labels.plugin }} fail."
      - alert: CapwasmQueueBacklog
        expr: max by (plugin) (min_over_time(capwasm_queue_depth[15m])) > 100
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.plugin }} cannot keep up. Its endpoint is slow, or spec.limits.concurrentCalls is too low."
      - alert: CapwasmGrantRefusals
        expr: sum by (plugin) (increase(capwasm_refusals_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.plugin }} tries something that its grant does not allow."
      - alert: CapwasmPluginTraps
        expr: sum by (plugin) (increase(capwasm_traps_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.plugin }} crashes or exceeds its limits."
      - alert: CapwasmWebhooksFailing
        expr: sum by (plugin, webhook) (rate(capwasm_webhook_requests_total{result="failed"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.webhook }} webhook of {{ $labels.plugin }} fails."
      - alert: CapwasmDeletionBraked
        expr: sum by (plugin) (capwasm_objects_deleting{reason="DeletionBraked"}) > 0
        labels: {severity: critical}
        annotations:
          summary: "The brake of {{ $labels.plugin }} holds deletions. See `capwasm status`, and set spec.brake.allowUntil if they are wanted."
      - alert: CapwasmDeletionStuck
        expr: max by (plugin, kind) (capwasm_objects_deleting_oldest_seconds{reason!~"DeletionBraked|Paused"}) > 600
        labels: {severity: warning}
        annotations:
          summary: "An object of kind {{ $labels.kind }} has been deleting for over 10 minutes. See `capwasm status`."
      - alert: CapwasmObjectsNotReady
        expr: max by (plugin, kind) (capwasm_objects_not_ready_oldest_seconds{reason!="Paused"}) > 1800
        labels: {severity: warning}
        annotations:
          summary: "An object of kind {{ $labels.kind }} has not been ready for over 30 minutes. See `capwasm status`."
      - alert: CapwasmEndpointFailing
        expr: >-
          sum by (plugin, endpoint) (rate(capwasm_endpoint_requests_total{result!~"ok|client_error"}[15m]))
          / sum by (plugin, endpoint) (rate(capwasm_endpoint_requests_total[15m])) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Most requests of {{ $labels.plugin }} to {{ $labels.endpoint }} fail."
      - alert: CapwasmEndpointSlow
        expr: >-
          histogram_quantile(0.9, sum by (plugin, endpoint, le) (rate(capwasm_endpoint_request_duration_seconds_bucket[15m]))) > 5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Over a tenth of the requests of {{ $labels.plugin }} to {{ $labels.endpoint }} take more than 5 seconds."
