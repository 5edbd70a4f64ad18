{{- range $pipeline := include "tailrace.pipelines" . | fromJsonArray }}
---
# Not a ConfigMap, since URLs, salts and JAAS lines often hold secrets.
apiVersion: v1
kind: Secret
metadata:
  {{- include "tailrace.metadata" (list $ $pipeline) | nindent 2 }}
data:
  {{- include "tailrace.files" (list $ $pipeline) | nindent 2 }}
{{- end }}
