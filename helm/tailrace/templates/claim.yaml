{{- range $pipeline := include "tailrace.pipelines" . | fromJsonArray }}
{{- if and .persistence.enabled (not .persistence.existingClaim) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "tailrace.metadata" (list $ $pipeline) | nindent 2 }}
  annotations:
    # Without its position, a pipeline would miss every delete until its next snapshot.
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  accessModes: {{ toJson .persistence.accessModes }}
  {{- with .persistence.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ quote .persistence.size }}
{{- end }}
{{- end }}
