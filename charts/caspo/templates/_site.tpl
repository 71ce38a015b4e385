{{- define "caspo.store" -}}
{{ printf "s3://%s/%s" .Values.s3.bucket (trimAll "/" .Values.s3.prefix) | trimSuffix "/" }}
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

{{/* The installation, as caspo.cluster.site.Site reads it. */}}
{{- define "caspo.site" -}}
store: {{ include "caspo.store" . }}
recipe: {{ quote .Values.recipe }}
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
cpu_pool:
  node_selector: {{ toJson .Values.cpu.nodeSelector }}
  tolerations: {{ toJson .Values.cpu.tolerations }}
gpu_pool:
  node_selector: {{ toJson .Values.gpu.nodeSelector }}
  tolerations: {{ toJson .Values.gpu.tolerations }}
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
