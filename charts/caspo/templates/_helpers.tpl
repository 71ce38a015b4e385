{{/* These take (list $ COMPONENT). */}}
{{- define "caspo.selector" -}}
app.kubernetes.io/instance: {{ (first .).Release.Name }}
app.kubernetes.io/name: caspo
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "caspo.labels" -}}
{{ include "caspo.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end }}

{{- define "caspo.metadata" -}}
name: {{ (first .).Release.Name }}-{{ last . }}
namespace: {{ (first .).Release.Namespace }}
labels: {{- include "caspo.labels" . | nindent 2 }}
{{- end }}

{{/* A sidecar would keep a Job from ending, and KFP's own pods have none to talk to one with. */}}
{{- define "caspo.podLabels" -}}
{{ include "caspo.selector" . }}
sidecar.istio.io/inject: "false"
{{- end }}

{{- define "caspo.image" -}}
{{- $root := first . }}
{{- $images := $root.Values.images }}
{{- if hasKey $images.overrides (last .) }}
{{- get $images.overrides (last .) }}
{{- else }}
{{- required "Set images.registry to the registry that `make images` pushed to." $images.registry }}/caspo-{{ last . }}:{{ $images.tag | default $root.Chart.AppVersion }}
{{- end }}
{{- end }}

{{/* What every pod of the chart shares. Takes (list $ USER_ID), and then "gpu" for a pod of that pool. */}}
{{- define "caspo.pod" -}}
{{- $values := (first .).Values }}
{{- $user := index . 1 }}
{{- $pool := get $values (slice . 2 | first | default "cpu") -}}
enableServiceLinks: false
nodeSelector: {{ toJson $pool.nodeSelector }}
tolerations: {{ toJson $pool.tolerations }}
affinity: {{ toJson $pool.affinity }}
{{- with $pool.priorityClassName }}
priorityClassName: {{ quote . }}
{{- end }}
{{- with $values.images.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
securityContext:
  runAsNonRoot: true
  runAsUser: {{ $user }}
  runAsGroup: {{ $user }}
  fsGroup: {{ $user }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{/* What every container shares. Takes (list $ RESOURCES), and then a map of any further limits. */}}
{{- define "caspo.container" -}}
imagePullPolicy: {{ (first .).Values.images.pullPolicy }}
resources:
  requests: {{ toJson (index . 1) }}
  limits: {{ merge (pick (index . 1) "memory") (slice . 2 | first | default dict) | toJson }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{- define "caspo.credentials" -}}
{{ .Values.bundled.existingSecret | default (printf "%s-credentials" .Release.Name) }}
{{- end }}

{{/* A container's env entries. Takes a map of variables to {secret, key}. */}}
{{- define "caspo.fromSecrets" -}}
{{- range $variable, $source := . }}
- name: {{ $variable }}
  valueFrom: {secretKeyRef: {name: {{ quote $source.secret }}, key: {{ quote $source.key }}}}
{{- end }}
{{- end }}

{{/* Takes a map of variables to values. */}}
{{- define "caspo.fromValues" -}}
{{- range $variable, $value := . }}
- {name: {{ $variable }}, value: {{ quote $value }}}
{{- end }}
{{- end }}

{{/* env entries from the bundled services' credentials. Takes (list $ MAP), which maps variables to keys. */}}
{{- define "caspo.fromCredentials" -}}
{{- $secret := include "caspo.credentials" (first .) }}
{{- range $variable, $key := last . }}
{{- include "caspo.fromSecrets" (dict $variable (dict "secret" $secret "key" $key)) }}
{{- end }}
{{- end }}

{{/* A bundled service's volume, Service and NetworkPolicy. Takes (list $ COMPONENT PORT SIZE). */}}
{{- define "caspo.service" -}}
{{- $root := first . }}
{{- $part := slice . 0 2 -}}
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {{- include "caspo.metadata" $part | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with $root.Values.bundled.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ index . 3 }}}
---
apiVersion: v1
kind: Service
metadata: {{- include "caspo.metadata" $part | nindent 2 }}
spec:
  selector: {{- include "caspo.selector" $part | nindent 4 }}
  ports:
    - {name: http, port: {{ index . 2 }}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "caspo.metadata" $part | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "caspo.selector" $part | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: {{ index . 2 }}
      from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: caspo
              app.kubernetes.io/instance: {{ $root.Release.Name }}
        {{- range $root.Values.bundled.allowFrom }}
        - {{ toJson . }}
        {{- end }}
{{- end }}
