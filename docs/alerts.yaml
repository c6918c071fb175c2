# Prometheus alert rules for applications with informers. Adjust the thresholds to yours.
groups:
  - name: informers
    rules:
      - alert: InformerNeverSynced
        expr: informer_state{state="SYNCING"} == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Informer {{ $labels.informer }} has not filled its cache. /actuator/informers says why.
      - alert: InformerStale
        expr: informer_state{state="STALE"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Informer {{ $labels.informer }} does not follow the API server. /actuator/informers says why.
      - alert: InformerObjectsDoNotFit
        expr: informer_misfits > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Informer {{ $labels.informer }} holds objects that do not fit its Java type.
      - alert: InformerProjectionFailing
        expr: informer_projection_failures > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A view or an index of informer {{ $labels.informer }} throws on some objects. The log has the exception.
      - alert: InformerHandlerFailing
        expr: informer_handler_failing > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Handler {{ $labels.handler }} keeps failing.
      - alert: InformerHandlerStuck
        expr: informer_handler_running_age_seconds > 300
        labels: {severity: warning}
        annotations:
          summary: A call of handler {{ $labels.handler }} has run for over 5 minutes.
      - alert: InformerWorkHeldBack
        expr: informer_handler_held_back_age_seconds{for!="CALL"} > 300
        labels: {severity: warning}
        annotations:
          summary: Work of handler {{ $labels.handler }} has been held back for over 5 minutes. Health details say why.
      - alert: InformerHandlerBehind
        expr: rate(informer_handler_wait_seconds_sum[10m]) / rate(informer_handler_wait_seconds_count[10m]) > 60
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Events wait over a minute for handler {{ $labels.handler }}.
      - alert: InformerEventsGivenUp
        expr: increase(informer_handler_given_up_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Handler {{ $labels.handler }} has given up on events.
      - alert: InformerChangesMissed
        expr: increase(informer_handler_overflows_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Every-change handler {{ $labels.handler }} fell so far behind that states were merged.
      - alert: InformerReconcilerLoops
        expr: rate(informer_handler_slowed_total[5m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: An object of reconciler {{ $labels.handler }} keeps causing its own runs. The log names it.
      - alert: InformerNoLeader
        expr: sum by (cluster, namespace, job, lease) (informer_leader) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica holds Lease {{ $labels.lease }}, so leader-only handlers do not run.
      - alert: InformerShardsUnowned
        expr: min by (cluster, namespace, job, lease) (informer_shards_unowned) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica has some shards of {{ $labels.lease }}, so their objects are not handled.
      - alert: InformerClusterRefused
        expr: informer_clusters_refused > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A Secret cannot be used as a cluster. /actuator/informers says which, and why.
