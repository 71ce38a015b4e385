{{- define "caspo.store" -}}
{{ printf "s3://%s/%s" .Values.s3.bucket (trimAll "/" .Values.s3.prefix) | trimSuffix "/" }}
{{- end }}

{{/* The variables, volume and mount by which a pod trusts caBundle. Each is empty without one. */}}
{{- define "caspo.caEnv" -}}
{{- if .Values.caBundle.configMap }}
{{- range list "SSL_CERT_FILE" "REQUESTS_CA_BUNDLE" "AWS_CA_BUNDLE" }}
{{ . }}: /etc/caspo-ca/{{ $.Values.caBundle.key }}
{{- end }}
{{- end }}
{{- end }}

{{- define "caspo.caVolume" -}}
{{- with .Values.caBundle.configMap -}}
- {name: caspo-ca, configMap: {name: {{ quote . }}}}
{{- end }}
{{- end }}

{{- define "caspo.caMount" -}}
{{- if .Values.caBundle.configMap -}}
- {name: caspo-ca, mountPath: /etc/caspo-ca}
{{- end }}
{{- end }}

{{- define "caspo.s3Env" -}}
AWS_DEFAULT_REGION: {{ quote .Values.s3.region }}
{{- $endpoint := .Values.s3.endpoint }}
{{- if .Values.s3.bundled }}
{{- $endpoint = printf "http://%s-s3.%s.svc:8333" .Release.Name .Release.Namespace }}
{{- end }}
{{- with $endpoint }}
AWS_ENDPOINT_URL: {{ quote . }}
MLFLOW_S3_ENDPOINT_URL: {{ quote . }}
{{- end }}
{{- if or .Values.s3.bundled .Values.s3.existingSecret }}
AWS_EC2_METADATA_DISABLED: "true"
{{- end }}
{{- include "caspo.caEnv" . }}
{{- end }}

{{- define "caspo.s3Secrets" -}}
{{- if .Values.s3.bundled }}
AWS_ACCESS_KEY_ID: {secret: {{ include "caspo.credentials" . }}, key: s3-access-key}
AWS_SECRET_ACCESS_KEY: {secret: {{ include "caspo.credentials" . }}, key: s3-secret-key}
{{- else if .Values.s3.existingSecret }}
AWS_ACCESS_KEY_ID: {secret: {{ quote .Values.s3.existingSecret }}, key: AWS_ACCESS_KEY_ID}
AWS_SECRET_ACCESS_KEY: {secret: {{ quote .Values.s3.existingSecret }}, key: AWS_SECRET_ACCESS_KEY}
{{- end }}
{{- end }}

{{/* The variables of a run's pods. */}}
{{- define "caspo.env" -}}
{{- $env := include "caspo.s3Env" . | fromYaml }}
{{- if .Values.mlflow.bundled }}
{{- $_ := set $env "MLFLOW_TRACKING_URI" (printf "http://%s-mlflow.%s.svc:5000" .Release.Name .Release.Namespace) }}
{{- $_ := set $env "MLFLOW_TRACKING_USERNAME" "admin" }}
{{- else }}
{{- $_ := set $env "MLFLOW_TRACKING_URI" (required "Set mlflow.url, or mlflow.bundled=true." .Values.mlflow.url) }}
{{- end }}
{{- mergeOverwrite $env .Values.env | toYaml }}
{{- end }}

{{- define "caspo.secretEnv" -}}
{{- $env := include "caspo.s3Secrets" . | fromYaml }}
{{- if .Values.mlflow.bundled }}
{{- $_ := set $env "MLFLOW_TRACKING_PASSWORD" (dict "secret" (include "caspo.credentials" .) "key" "mlflow-password") }}
{{- end }}
{{- mergeOverwrite $env .Values.secretEnv | toYaml }}
{{- end }}

{{/* A pool, as caspo.cluster.site.Pool reads it. Takes (list $ NAME). */}}
{{- define "caspo.pool" -}}
{{- $root := first . }}
{{- $pool := get $root.Values (last .) }}
{{- if and $pool.scratch.storageClass (not $pool.scratch.size) }}
{{- fail (printf "Set %s.scratch.size, which a storageClass needs." (last .)) }}
{{- end -}}
node_selector: {{ toJson $pool.nodeSelector }}
tolerations: {{ toJson $pool.tolerations }}
affinity: {{ toJson $pool.affinity }}
labels: {{ toJson $pool.labels }}
annotations: {{ toJson $pool.annotations }}
queue: {{ quote $pool.queue }}
priority_class: {{ quote $pool.priorityClassName }}
deadline_seconds: {{ int $pool.deadlineSeconds }}
grace_seconds: {{ int $pool.gracePeriodSeconds }}
scratch: {size: {{ quote $pool.scratch.size }}, storage_class: {{ quote $pool.scratch.storageClass }}}
volumes: {{ concat $pool.volumes (include "caspo.caVolume" $root | fromYamlArray) | default list | toJson }}
volume_mounts: {{ concat $pool.volumeMounts (include "caspo.caMount" $root | fromYamlArray) | default list | toJson }}
extra_resources:
  {{- range $name, $amount := $pool.extraResources }}
  {{ quote $name }}: {{ quote $amount }}
  {{- else }} {}
  {{- end }}
{{- end }}

{{/* The installation, as caspo.cluster.site.Site reads it. */}}
{{- define "caspo.site" -}}
store: {{ include "caspo.store" . }}
recipe: {{ quote .Values.recipe }}
rounds_drawn: {{ .Values.steps.roundsDrawn }}
kfp_url: {{ trimSuffix "/" .Values.kfp.uiUrl | quote }}
{{- $ingress := .Values.bundled.mlflow.hosts | first | default "" }}
{{- $bundled := ternary "http://localhost:5000" (print "https://" $ingress) (empty $ingress) }}
mlflow_url: {{ coalesce .Values.mlflow.uiUrl .Values.mlflow.url $bundled | trimSuffix "/" | quote }}
images:
  {{- range list "core" "generate" "critic" "train" "evaluate" }}
  {{ . }}: {{ include "caspo.image" (list $ .) }}
  {{- end }}
pull_policy: {{ .Values.images.pullPolicy }}
pull_secrets: {{ toJson .Values.images.pullSecrets }}
pod_labels: {{- include "caspo.selector" (list . "step") | nindent 2 }}
environment: {{- include "caspo.env" . | nindent 2 }}
secrets:
  {{- range $variable, $source := include "caspo.secretEnv" . | fromYaml }}
  - {variable: {{ $variable }}, secret: {{ quote $source.secret }}, key: {{ quote $source.key }}}
  {{- else }} []
  {{- end }}
cpu_pool: {{- include "caspo.pool" (list . "cpu") | nindent 2 }}
gpu_pool: {{- include "caspo.pool" (list . "gpu") | nindent 2 }}
  scales_from_zero: {{ .Values.gpu.scalesFromZero }}
  gpus_per_node: {{ .Values.gpu.gpusPerNode }}
gpu_resource: {{ quote .Values.gpu.resource }}
resources:
  {{- range $size, $request := .Values.resources }}
  {{ $size }}: {cpu: {{ quote $request.cpu }}, memory: {{ quote $request.memory }}}
  {{- end }}
shared_memory: {{ .Values.gpu.sharedMemory }}
model_cache: {{ quote .Values.modelCache.existingClaim }}
parallel_shards: {{ .Values.steps.parallelShards }}
retries: {{ .Values.steps.retries }}
retry_policy: {{ quote .Values.steps.retryPolicy }}
{{- end }}
