{{/* Short enough to leave room for a pipeline's name. */}}
{{- define "tailrace.fullname" -}}
{{- $name := ternary .Release.Name (printf "%s-tailrace" .Release.Name) (contains "tailrace" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | replace "." "-" | trunc 38 | trimAll "-" -}}
{{- end -}}

{{- define "tailrace.serviceAccount" -}}
{{- $account := .Values.serviceAccount -}}
{{- $account.name | default (ternary (include "tailrace.fullname" .) "default" $account.create) -}}
{{- end -}}

{{- define "tailrace.image" -}}
{{- with .Values.image -}}
{{- .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end -}}
{{- end -}}
{{- end -}}

{{- define "tailrace.releaseSelector" -}}
app.kubernetes.io/name: tailrace
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "tailrace.labels" -}}
{{ include "tailrace.releaseSelector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end -}}

{{/* These two take (list $ pipeline). */}}
{{- define "tailrace.selector" -}}
{{ include "tailrace.releaseSelector" (first .) }}
app.kubernetes.io/component: {{ (last .).name | quote }}
{{- end -}}

{{- define "tailrace.metadata" -}}
name: {{ (last .).fullname }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "tailrace.labels" (first .) | nindent 2 }}
  app.kubernetes.io/component: {{ (last .).name | quote }}
{{- end -}}
