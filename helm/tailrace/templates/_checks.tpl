{{/* The chart acts on these keys, so nothing that it cannot read may decide them. */}}
{{- define "tailrace.checkVisible" -}}
{{- $variables := list -}}
{{- range .env }}{{ $variables = append $variables .name }}{{ end -}}
{{- range $key := list
  "debezium.source.database.server.id"
  "debezium.source.topic.prefix"
  "debezium.source.offset.storage"
  "debezium.source.offset.storage.file.filename"
  "tailrace.pipeline.name"
  "quarkus.http.port"
-}}
  {{- $spelling := printf "(?i)^([%%_][^._]+[._])?%s$" (replace "." "[._]" $key) -}}
  {{- range concat $variables (keys (omit $.properties $key)) -}}
    {{- if regexMatch $spelling . -}}
      {{- fail (printf "Pipeline %s sets %s. Set %s under `properties` instead, where the chart can check it." $.name . $key) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- if not (has .store (list "file" "memory" "jdbc" "redis" "kafka")) -}}
  {{- fail (printf "Pipeline %s: debezium.source.offset.storage must be the class name of the File, Memory, Jdbc, Redis or Kafka OffsetBackingStore, written out." .name) -}}
{{- end -}}
{{- if or (lt .port 1) (gt .port 65535) -}}
  {{- fail (printf "Pipeline %s: quarkus.http.port must be a number from 1 to 65535, since the probes use it." .name) -}}
{{- end -}}
{{- end -}}

{{/* Refuses what would lose state, or give it two writers. Takes (list $ pipeline). */}}
{{- define "tailrace.checkState" -}}
{{- $mounts := list -}}
{{- range (first .).Values.extraVolumeMounts }}{{ $mounts = append $mounts .mountPath }}{{ end -}}
{{- with last . -}}
  {{- if .persistence.enabled }}{{ $mounts = append $mounts "/debezium/data" }}{{ end -}}
  {{- if gt .replicas 1 -}}
    {{- if has .store (list "file" "memory") -}}
      {{- fail (printf "Pipeline %s has %d replicas on the %s store, which they cannot share. For a standby, set debezium.source.offset.storage to the Jdbc, Redis or Kafka store; for more throughput, add pipelines." .name .replicas .store) -}}
    {{- end -}}
    {{- if and .persistence.enabled (not (has "ReadWriteMany" .persistence.accessModes)) -}}
      {{- fail (printf "Pipeline %s has %d replicas on a volume that only one node can mount. Remove the volume, or set persistence.accessModes to [ReadWriteMany]." .name .replicas) -}}
    {{- end -}}
  {{- end -}}

  {{- $kept := dict -}}
  {{- if eq .store "file" -}}
    {{- $_ := set $kept "debezium.source.offset.storage.file.filename" "data/offsets.dat" -}}
  {{- end -}}
  {{- if eq (get .properties "tailrace.dead.letter.type" | trim | lower) "file" -}}
    {{- $_ := set $kept "tailrace.dead.letter.file.path" "" -}}
  {{- end -}}
  {{- $pipeline := . -}}
  {{- range $key, $default := $kept -}}
    {{- $path := get $pipeline.properties $key | trim | default $default -}}
    {{- $path = ternary $path (printf "/debezium/%s" $path) (isAbs $path) | clean -}}
    {{- $isKept := false -}}
    {{- range $mounts }}{{ $isKept = or $isKept (hasPrefix (printf "%s/" (clean .)) $path) }}{{ end -}}
    {{- if not $isKept -}}
      {{- fail (printf "Pipeline %s would lose %s with its pod. Set persistence.enabled to true, and keep %s under /debezium/data." $pipeline.name $path $key) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/* Takes (list pipeline pipeline). */}}
{{- define "tailrace.checkPair" -}}
{{- $a := first . -}}
{{- $b := last . -}}
{{- $both := printf "Pipelines %s and %s" $a.name $b.name -}}
{{- if eq $a.name $b.name }}{{ fail (printf "Two pipelines are named %s." $a.name) }}{{ end -}}
{{- $ids := list -}}
{{- range . -}}
  {{- $id := get .properties "debezium.source.database.server.id" | trim -}}
  {{- if not (and $id .prefix) -}}
    {{- fail (printf "Pipeline %s needs debezium.source.database.server.id and debezium.source.topic.prefix among its properties." .name) -}}
  {{- end -}}
  {{- $ids = append $ids (regexReplaceAll "^[+0]+" $id "") -}}
{{- end -}}
{{- if eq (first $ids) (last $ids) -}}
  {{- fail (printf "%s both have debezium.source.database.server.id %s. Give each its own: a server drops one reader when the other connects." $both (first $ids)) -}}
{{- end -}}
{{- if eq $a.prefix $b.prefix -}}
  {{- if not (and $a.tables $b.tables) -}}
    {{- fail (printf "%s both have debezium.source.topic.prefix %s. Give each its own or, to split one database, give each its `tables`." $both $a.prefix) -}}
  {{- end -}}
  {{- include "tailrace.checkShares" . -}}
{{- end -}}
{{- if eq $a.stateName $b.stateName -}}
  {{- fail (printf "%s would both keep their state under the name %s. Give each its own tailrace.pipeline.name." $both $a.stateName) -}}
{{- end -}}
{{- range list "debezium.sink.kafka.producer.transactional.id" "tailrace.delivery.checkpoint.topic" -}}
  {{- $value := get $a.properties . | trim -}}
  {{- if and $value (eq $value (get $b.properties . | trim)) -}}
    {{- fail (printf "%s have the same %s, so each would shut the other out. Remove it, or give each its own." $both .) -}}
  {{- end -}}
{{- end -}}
{{- $claim := $a.persistence.existingClaim -}}
{{- if and $claim (eq $claim $b.persistence.existingClaim) $a.persistence.enabled $b.persistence.enabled (not (has "ReadWriteMany" $a.persistence.accessModes)) -}}
  {{- fail (printf "%s both mount the claim %s. Name it under one pipeline or, if several nodes can mount it, set persistence.accessModes to [ReadWriteMany]." $both $claim) -}}
{{- end -}}
{{- end -}}

{{/* Two pipelines with one prefix must not publish the same thing. Takes (list pipeline pipeline). */}}
{{- define "tailrace.checkShares" -}}
{{- $both := printf "Pipelines %s and %s" (first .).name (last .).name -}}
{{- range $pair := list . (reverse .) -}}
  {{- range $pattern := (first $pair).tables -}}
    {{- range (last $pair).tables -}}
      {{- /* Finds a table that one names and the other matches, but not each overlap of two wildcards. */ -}}
      {{- if or (eq (lower .) (lower $pattern)) (regexMatch (printf "(?i)^(?:%s)$" $pattern) (replace "\\" "" .)) -}}
        {{- fail (printf "%s both capture %s, whose changes would arrive twice and out of order. Give each table to one pipeline." $both .) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- $ddlTopics := list -}}
{{- $transactionTopics := list -}}
{{- $publishesAllDdl := false -}}
{{- range . -}}
  {{- if ne (get .properties "debezium.source.include.schema.changes" | trim | lower) "false" -}}
    {{- $ddlTopics = append $ddlTopics (get .properties "tailrace.topic.ddl") -}}
    {{- $onlyOwn := get .properties "debezium.source.schema.history.internal.store.only.captured.tables.ddl" -}}
    {{- $publishesAllDdl = or $publishesAllDdl (ne ($onlyOwn | trim | lower) "true") -}}
  {{- end -}}
  {{- if eq (get .properties "debezium.source.provide.transaction.metadata" | trim | lower) "true" -}}
    {{- $transactionTopics = append $transactionTopics (get .properties "debezium.source.topic.transaction") -}}
  {{- end -}}
{{- end -}}
{{- if and $publishesAllDdl (ne (len $ddlTopics) (len (uniq $ddlTopics))) -}}
  {{- fail (printf "%s would both publish each DDL statement to one topic. Set debezium.source.include.schema.changes to false for all but one, which publishes the DDL of every table." $both) -}}
{{- end -}}
{{- if ne (len $transactionTopics) (len (uniq $transactionTopics)) -}}
  {{- fail (printf "%s would each end a transaction in one topic, with a part of its count. Remove debezium.source.topic.transaction, or give each its own." $both) -}}
{{- end -}}
{{- end -}}
