{{/*
The annotations that say where a pipeline's position is. An upgrade that feeds the same topics from
other state is refused: it would start again with a snapshot, and miss the deletes before that.
Takes (list $ pipeline).
*/}}
{{- define "tailrace.stateAnnotations" -}}
{{- $namespace := (first .).Release.Namespace -}}
{{- with last . -}}
  {{- $state := printf "%s in the %s store" .stateName .store -}}
  {{- if eq .store "file" -}}
    {{- $file := get .properties "debezium.source.offset.storage.file.filename" | trim | default "data/offsets.dat" -}}
    {{- $state = printf "%s, beside %s" $state (clean $file | trimPrefix "/debezium/") -}}
    {{- if .persistence.enabled }}{{ $state = printf "%s on the claim %s" $state (.persistence.existingClaim | default .fullname) }}{{ end -}}
  {{- end -}}
  {{- if eq .store "kafka" -}}
    {{- $state = printf "%s, beside the topic %s" $state (get .properties "debezium.source.offset.storage.topic" | trim) -}}
  {{- end -}}
  {{- $before := lookup "apps/v1" "Deployment" $namespace .fullname | dig "metadata" "annotations" dict -}}
  {{- $stateBefore := get $before "tailrace/state" -}}
  {{- if and .prefix (eq .prefix (get $before "tailrace/topic-prefix")) (ne $state $stateBefore) (not .inMaintenance) (not (contains " in the memory store" $stateBefore)) -}}
    {{- fail (printf "Pipeline %s would leave its position behind: its state is named %s, and would be %s. Keep it as it is (tailrace.pipeline.name sets the name), or make the change with --set 'maintenance={%s}' and set the position." .name $stateBefore $state .name) -}}
  {{- end -}}
  {{- dict "tailrace/topic-prefix" .prefix "tailrace/state" $state | toYaml -}}
{{- end -}}
{{- end -}}
