# For `promtool test rules`. Each case shows when an alert fires, and beside it what must not make it fire.
rule_files: [../../deploy/monitoring/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a deletion that is stuck, whatever its reason at the moment, but not one that is paused or braked
    interval: 1m
    input_series:
      - {series: 'capwasm_objects_deleting_oldest_seconds{plugin="a",kind="AMachine",reason="Deleting"}', values: 0+60x7 stale}
      - {series: 'capwasm_objects_deleting_oldest_seconds{plugin="a",kind="AMachine",reason="Unreachable"}', values: _x8 480+60x10}
      - {series: 'capwasm_objects_deleting_oldest_seconds{plugin="a",kind="ACluster",reason="Paused"}', values: 0+60x20}
      - {series: 'capwasm_objects_deleting_oldest_seconds{plugin="b",kind="BMachine",reason="DeletionBraked"}', values: 0+60x20}
    alert_rule_test:
      - {eval_time: 9m, alertname: CapwasmDeletionStuck}
      - eval_time: 14m
        alertname: CapwasmDeletionStuck
        exp_alerts:
          - exp_labels: {plugin: a, kind: AMachine, severity: warning}
            exp_annotations: {summary: An object of kind AMachine has been deleting for over 10 minutes. See `capwasm status`.}

  - name: the brake, at once and until it is released
    interval: 1m
    input_series:
      - {series: 'capwasm_objects_deleting{plugin="a",kind="AMachine",reason="Deleting"}', values: 5x5}
      - {series: 'capwasm_objects_deleting{plugin="a",kind="AMachine",reason="DeletionBraked"}', values: _ 3 3 stale}
    alert_rule_test:
      - eval_time: 1m
        alertname: CapwasmDeletionBraked
        exp_alerts:
          - exp_labels: {plugin: a, severity: critical}
            exp_annotations:
              summary: The brake of a holds deletions. See `capwasm status`, and set spec.brake.allowUntil if they are wanted.
      - {eval_time: 3m, alertname: CapwasmDeletionBraked}

  - name: an object that stays unready, but not a stream of new ones or a paused one
    interval: 1m
    input_series:
      - {series: 'capwasm_objects_not_ready_oldest_seconds{plugin="a",kind="AMachine",reason="TaskFailed"}', values: 0+60x40}
      - {series: 'capwasm_objects_not_ready_oldest_seconds{plugin="b",kind="BMachine",reason="Cloning"}', values: 200x40}
      - {series: 'capwasm_objects_not_ready_oldest_seconds{plugin="b",kind="BMachine",reason="Paused"}', values: 0+60x40}
    alert_rule_test:
      - {eval_time: 29m, alertname: CapwasmObjectsNotReady}
      - eval_time: 31m
        alertname: CapwasmObjectsNotReady
        exp_alerts:
          - exp_labels: {plugin: a, kind: AMachine, severity: warning}
            exp_annotations: {summary: An object of kind AMachine has not been ready for over 30 minutes. See `capwasm status`.}

  - name: an endpoint that fails beside a busy one that only says what it does not have
    interval: 1m
    input_series:
      - {series: 'capwasm_endpoint_requests_total{plugin="a",endpoint="https://down",result="ok"}', values: 100x30}
      - {series: 'capwasm_endpoint_requests_total{plugin="a",endpoint="https://down",result="timeout"}', values: 1+1x30}
      - {series: 'capwasm_endpoint_requests_total{plugin="a",endpoint="https://up",result="client_error"}', values: 0+100x30}
      - {series: 'capwasm_endpoint_requests_total{plugin="a",endpoint="https://up",result="server_error"}', values: 0+5x30}
    alert_rule_test:
      - {eval_time: 5m, alertname: CapwasmEndpointFailing}
      - eval_time: 15m
        alertname: CapwasmEndpointFailing
        exp_alerts:
          - exp_labels: {plugin: a, endpoint: "https://down", severity: warning}
            exp_annotations: {summary: "Most requests of a to https://down fail."}

  - name: a slow endpoint beside a quick one
    interval: 1m
    input_series:
      - {series: 'capwasm_endpoint_request_duration_seconds_bucket{plugin="a",endpoint="https://slow",le="5.0"}', values: 0+7x30}
      - {series: 'capwasm_endpoint_request_duration_seconds_bucket{plugin="a",endpoint="https://slow",le="10.0"}', values: 0+10x30}
      - {series: 'capwasm_endpoint_request_duration_seconds_bucket{plugin="a",endpoint="https://slow",le="+Inf"}', values: 0+10x30}
      - {series: 'capwasm_endpoint_request_duration_seconds_bucket{plugin="a",endpoint="https://quick",le="5.0"}', values: 0+99x30}
      - {series: 'capwasm_endpoint_request_duration_seconds_bucket{plugin="a",endpoint="https://quick",le="10.0"}', values: 0+100x30}
      - {series: 'capwasm_endpoint_request_duration_seconds_bucket{plugin="a",endpoint="https://quick",le="+Inf"}', values: 0+100x30}
    alert_rule_test:
      - {eval_time: 10m, alertname: CapwasmEndpointSlow}
      - eval_time: 20m
        alertname: CapwasmEndpointSlow
        exp_alerts:
          - exp_labels: {plugin: a, endpoint: "https://slow", severity: warning}
            exp_annotations: {summary: "Over a tenth of the requests of a to https://slow take more than 5 seconds."}
