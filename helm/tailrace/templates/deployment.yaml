{{- range $pipeline := include "tailrace.pipelines" . | fromJsonArray }}
{{- $both := list $ $pipeline }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "tailrace.metadata" $both | nindent 2 }}
  annotations:
    {{- include "tailrace.stateAnnotations" $both | nindent 4 }}
spec:
  replicas: {{ ternary 1 (int .replicas) .inMaintenance }}
  strategy:
    {{- if or .inMaintenance .persistence.enabled (has .store (list "file" "memory")) }}
    type: Recreate
    {{- else }}
    # The new pod waits as a standby, and takes over when the old one stops.
    type: RollingUpdate
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
    {{- end }}
  selector:
    matchLabels:
      {{- include "tailrace.selector" $both | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "tailrace.selector" $both | fromYaml) $.Values.podLabels | toYaml | nindent 8 }}
      annotations:
        kubectl.kubernetes.io/default-container: tailrace
        checksum/config: {{ include "tailrace.files" $both | sha256sum | quote }}
        {{- with $.Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "tailrace.serviceAccount" $ | quote }}
      # Tailrace never calls Kubernetes. Cloud identity mounts a token of its own.
      automountServiceAccountToken: false
      # A service named debezium-something would add variables that look like properties.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ int $.Values.terminationGracePeriodSeconds }}
      securityContext:
        {{- toYaml $.Values.podSecurityContext | nindent 8 }}
      {{- range $key, $value := pick $.Values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" "topologySpreadConstraints" }}
      {{- if $value }}
      {{- dict $key $value | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- if not $.Values.topologySpreadConstraints }}
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "tailrace.selector" $both | nindent 14 }}
        {{- end }}
      {{- end }}
      containers:
        - name: tailrace
          image: {{ include "tailrace.image" $ | quote }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          workingDir: /debezium
          {{- if .inMaintenance }}
          command: [tini, --, sleep, infinity]
          {{- else }}
          args: [run]
          {{- range $probe, $path := dict "startup" "started" "liveness" "live" "readiness" "ready" }}
          {{ $probe }}Probe:
            httpGet: { path: /q/health/{{ $path }}, port: http }
            {{- with get $.Values.probes $probe }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- end }}
          {{- end }}
          ports:
            - name: http
              containerPort: {{ int .port }}
          {{- with .env }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- with $.Values.envFrom }}
          envFrom:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          resources:
            {{- toYaml .resources | nindent 12 }}
          securityContext:
            {{- toYaml $.Values.securityContext | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - { name: config, mountPath: /debezium/config, readOnly: true }
            - { name: tmp, mountPath: /tmp }
            {{- if .persistence.enabled }}
            - { name: data, mountPath: /debezium/data }
            {{- end }}
            {{- if .secrets }}
            - { name: secrets, mountPath: /debezium/secrets, readOnly: true }
            {{- end }}
            {{- with $.Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: config
          secret:
            secretName: {{ .fullname }}
        - name: tmp
          emptyDir: {}
        {{- if .persistence.enabled }}
        - name: data
          persistentVolumeClaim:
            claimName: {{ .persistence.existingClaim | default .fullname | quote }}
        {{- end }}
        {{- with .secrets }}
        - name: secrets
          projected:
            sources:
              {{- /* By path: in a fixed order, and once however many properties use it. */}}
              {{- $byPath := dict }}
              {{- range . }}{{ $_ := set $byPath (printf "%s/%s" .name .key) . }}{{ end }}
              {{- range $path, $secret := $byPath }}
              - secret:
                  name: {{ quote $secret.name }}
                  items:
                    - { key: {{ quote $secret.key }}, path: {{ quote $path }} }
              {{- end }}
        {{- end }}
        {{- with $.Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
