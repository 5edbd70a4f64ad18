{{/* The text of a property's value. Takes (list key value). */}}
{{- define "tailrace.text" -}}
{{- $key := first . -}}
{{- $value := last . -}}
{{- if kindIs "slice" $value -}}
  {{- range $index, $item := $value -}}
    {{- if $index }},{{ end -}}
    {{- include "tailrace.text" (list $key $item) | replace "," "\\," -}}
  {{- end -}}
{{- else if kindIs "map" $value -}}
  {{- fail (printf "The property %s holds a map. Write each key whole, with its dots (as \\. after --set), and put JSON in quotes." $key) -}}
{{- else if kindIs "float64" $value -}}
  {{- /* Helm reads each number of a file as a float, and would print a million as 1e+06. */ -}}
  {{- if or (ne $value (floor $value)) (ge $value 9007199254740992.0) (le $value -9007199254740992.0) -}}
    {{- fail (printf "Put the value of %s in quotes: Helm does not keep the digits of a fraction or of so large a number." $key) -}}
  {{- end -}}
  {{- int64 $value -}}
{{- else if not (kindIs "invalid" $value) -}}
  {{- $value -}}
{{- end -}}
{{- end -}}

{{/*
Lays the `properties` and `secretProperties` of some values over those of a pipeline.
Takes (list pipeline values).
*/}}
{{- define "tailrace.addProperties" -}}
{{- $pipeline := first . -}}
{{- range $key, $value := (last .).properties -}}
  {{- $_ := unset $pipeline.secrets $key -}}
  {{- if kindIs "invalid" $value -}}
    {{- $_ = unset $pipeline.properties $key -}}
  {{- else -}}
    {{- $_ = set $pipeline.properties $key (include "tailrace.text" (list $key $value)) -}}
  {{- end -}}
{{- end -}}
{{- range $key, $secret := (last .).secretProperties -}}
  {{- if $secret -}}
    {{- /* A file, since a $ in a variable's value would be expanded. */ -}}
    {{- $_ := set $pipeline.properties $key (printf "${file:secrets/%s/%s}" $secret.name $secret.key) -}}
    {{- $_ = set $pipeline.secrets $key $secret -}}
  {{- else if hasKey $pipeline.secrets $key -}}
    {{- $_ := unset $pipeline.properties $key -}}
    {{- $_ = unset $pipeline.secrets $key -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/*
Makes a pipeline one share of a database. Its rows keep their topics. What describes the pipeline
itself gets a name of its own: in shared topics, one share's heartbeats would hide the silence of
another, and a transaction would end several times, each with a part of its count.
*/}}
{{- define "tailrace.addShare" -}}
{{- $prefix := get .properties "debezium.source.topic.prefix" | trim -}}
{{- $delimiter := get .properties "debezium.source.topic.delimiter" | default "." -}}
{{- $heartbeat := get .properties "debezium.source.topic.heartbeat.prefix" | default "__debezium-heartbeat" -}}
{{- if get .properties "debezium.source.table.include.list" -}}
  {{- fail (printf "Pipeline %s has both `tables` and debezium.source.table.include.list. Keep `tables`." .name) -}}
{{- end -}}
{{- $own := dict
  "debezium.source.table.include.list" (include "tailrace.text" (list "tables" .tables))
  "tailrace.pipeline.name" (printf "%s.%s" $prefix .name)
  "debezium.source.topic.heartbeat.name" (join $delimiter (list $heartbeat $prefix .name))
  "debezium.source.topic.transaction" (printf "transaction-%s" .name)
-}}
{{- range $key, $value := $own -}}
  {{- $_ := set $.properties $key (get $.properties $key | default $value) -}}
{{- end -}}
{{- end -}}

{{/* The files of a pipeline's /debezium/config. Takes (list $ pipeline). */}}
{{- define "tailrace.files" -}}
{{- /* A JSON string is YAML too, and has one way to write each character. */ -}}
{{- $lines := list -}}
{{- range $key, $text := (last .).properties -}}
  {{- $lines = append $lines (printf "%s: %s\n" (toRawJson $key) (toRawJson $text)) -}}
{{- end -}}
application.yaml: {{ join "" $lines | b64enc | quote }}
{{- range $name, $content := (first .).Values.files }}
{{ quote $name }}: {{ b64enc $content | quote }}
{{- end }}
{{- end -}}
