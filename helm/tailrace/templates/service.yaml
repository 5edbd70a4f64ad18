{{- range $pipeline := include "tailrace.pipelines" . | fromJsonArray }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "tailrace.metadata" (list $ $pipeline) | nindent 2 }}
spec:
  clusterIP: None
  # A pod is not ready while its source or sink is down, which is when its metrics matter most.
  publishNotReadyAddresses: true
  selector:
    {{- include "tailrace.selector" (list $ $pipeline) | nindent 4 }}
  ports:
    - name: http
      port: {{ int .port }}
      targetPort: http
{{- end }}
