{{/* A JSON list of the pipelines, each with all its settings resolved and checked. */}}
{{- define "tailrace.pipelines" -}}
{{- $pipelines := list -}}
{{- range $own := .Values.pipelines -}}
  {{- $pipeline := dict
    "name" $own.name
    "fullname" (printf "%s-%s" (include "tailrace.fullname" $) $own.name)
    "tables" ($own.tables | default list)
    "properties" dict
    "secrets" dict
    "replicas" (ternary $own.replicas $.Values.replicas (hasKey $own "replicas") | int)
    "resources" ($own.resources | default $.Values.resources)
    "persistence" (mergeOverwrite (deepCopy $.Values.persistence) ($own.persistence | default dict))
    "env" (concat $.Values.env ($own.env | default list))
    "inMaintenance" (has $own.name $.Values.maintenance)
  -}}
  {{- include "tailrace.addProperties" (list $pipeline $.Values) -}}
  {{- include "tailrace.addProperties" (list $pipeline $own) -}}
  {{- if $own.tables }}{{ include "tailrace.addShare" $pipeline }}{{ end -}}

  {{- $class := get $pipeline.properties "debezium.source.offset.storage" | trim | default "FileOffsetBackingStore" -}}
  {{- $store := lower $class | splitList "." | last | trimSuffix "offsetbackingstore" -}}
  {{- $_ := set $pipeline "store" $store -}}
  {{- $_ = set $pipeline "prefix" (get $pipeline.properties "debezium.source.topic.prefix" | trim) -}}
  {{- $_ = set $pipeline "stateName" (get $pipeline.properties "tailrace.pipeline.name" | trim | default $pipeline.prefix) -}}
  {{- $_ = set $pipeline "port" (get $pipeline.properties "quarkus.http.port" | default "8080" | atoi) -}}
  {{- with $pipeline.persistence -}}
    {{- if eq (toString .enabled) "auto" -}}
      {{- $_ = set . "enabled" (or (eq $store "file") (not (empty .existingClaim))) -}}
    {{- end -}}
  {{- end -}}

  {{- include "tailrace.checkVisible" $pipeline -}}
  {{- include "tailrace.checkState" (list $ $pipeline) -}}
  {{- range $pipelines }}{{ include "tailrace.checkPair" (list . $pipeline) }}{{ end -}}
  {{- $pipelines = append $pipelines $pipeline -}}
{{- end -}}

{{- $names := list -}}
{{- range $pipelines }}{{ $names = append $names .name }}{{ end -}}
{{- range .Values.maintenance -}}
  {{- if not (has . $names) -}}
    {{- fail (printf "maintenance names %s, but the pipelines are: %s." . (join ", " $names)) -}}
  {{- end -}}
{{- end -}}
{{- toJson $pipelines -}}
{{- end -}}
