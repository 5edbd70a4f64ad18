{{- with .Values.alertRules.file }}
{{- $rules := fromYaml . }}
{{- if not $rules.groups }}
{{- fail "alertRules.file must hold the rules themselves: pass --set-file alertRules.file=monitoring/alerts.yaml." }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "tailrace.fullname" $ }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- merge (dict) $.Values.alertRules.labels (include "tailrace.labels" $ | fromYaml) | toYaml | nindent 4 }}
spec:
  {{- toYaml $rules | nindent 2 }}
{{- end }}
