image:
  # Build the Dockerfile, push it to your registry and name it here.
  repository: tailrace
  # The chart's appVersion by default.
  tag: ''
  # Wins over the tag.
  digest: ''
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The keys of application.properties, for every pipeline. Backslashes are not doubled.
#   debezium.source.database.hostname: mysql
#   debezium.source.table.include.list: ['shop\.orders', 'shop\.customers']
properties: {}

# Properties whose values are in Secrets of yours.
#   debezium.source.database.password: { name: mysql-capture, key: password }
secretProperties: {}

# More files for /debezium/config, by name: a sink module, a CA certificate.
files: {}

# Each is a Deployment with its own state. Beside its name, a pipeline may have:
#   properties, secretProperties   laid over the shared ones; null removes one
#   tables                         its share of a database whose topic.prefix others have too
#   replicas, resources            in place of the shared ones
#   persistence                    laid over the shared settings
#   env                            added to the shared ones
# The name identifies its volume, so a new name starts a new pipeline.
pipelines:
  - name: main

# The names of pipelines whose pod runs no gateway, for `kubectl exec ... tailrace position set`.
maintenance: []

# Pods for each pipeline: a leader and its standbys. More than one needs a Jdbc, Redis or Kafka
# offset store.
replicas: 1

# The volume at /debezium/data. It stays when the pipeline or the release is removed.
persistence:
  # `auto` is true with the file store, and false with the others.
  enabled: auto
  # A claim of your own, such as that of Debezium Server.
  existingClaim: ''
  # The cluster's default if empty.
  storageClass: ''
  accessModes: [ReadWriteOnce]
  size: 1Gi

resources:
  requests:
    cpu: 100m
    memory: 256Mi
  limits:
    memory: 512Mi

# The paths are fixed: /q/health/started, /q/health/live and /q/health/ready.
probes:
  startup: { periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 300 }
  liveness: { periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6 }
  readiness: { periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 3 }

# Keep it above debezium.termination.wait.
terminationGracePeriodSeconds: 30

# For each pipeline that has a standby. A single pod gets none, which would block draining its node.
podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

# These two need the Prometheus Operator.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 30s
alertRules:
  # --set-file alertRules.file=monitoring/alerts.yaml, in one release: the rules cover them all.
  file: ''
  labels: {}

serviceAccount:
  create: true
  # The release's full name by default.
  name: ''
  # For cloud identity: eks.amazonaws.com/role-arn, iam.gke.io/gcp-service-account.
  annotations: {}

# 185 is the user of Debezium Server's image. On OpenShift, set the three ids to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 185
  runAsGroup: 185
  fsGroup: 185
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

# As in a pod's specification.
env: []
envFrom: []
extraVolumes: []
extraVolumeMounts: []
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ''
# By default a pipeline's pods prefer different nodes and zones.
topologySpreadConstraints: []

fullnameOverride: ''
