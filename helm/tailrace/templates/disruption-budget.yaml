{{- range $pipeline := include "tailrace.pipelines" . | fromJsonArray }}
{{- if and $.Values.podDisruptionBudget.enabled (gt (int .replicas) 1) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "tailrace.metadata" (list $ $pipeline) | nindent 2 }}
spec:
  maxUnavailable: {{ $.Values.podDisruptionBudget.maxUnavailable }}
  # An outage of the source or the sink must not hold up the draining of a node.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "tailrace.selector" (list $ $pipeline) | nindent 6 }}
{{- end }}
{{- end }}
