{{- $runner := list . "runner" }}
{{- $default := .Values.kfp.defaultServiceAccount | default (ternary "default-editor" "pipeline-runner" .Values.kfp.multiUser) }}
{{- $secrets := concat .Values.kfp.launcherSecrets .Values.images.pullSecrets }}
{{- range include "caspo.secretEnv" . | fromYaml }}
{{- $secrets = append $secrets .secret }}
{{- end }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "caspo.metadata" $runner | nindent 2 }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "caspo.metadata" $runner | nindent 2 }}
rules:
  # What Argo's executor and KFP's launcher need in every pod.
  - {apiGroups: [argoproj.io], resources: [workflowtaskresults], verbs: [create, patch]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [kfp-launcher], verbs: [get]}
  - {apiGroups: [""], resources: [pods], verbs: [get]}
  {{- with $secrets }}
  # The launcher's secrets, and those that the pods are given anyway.
  - {apiGroups: [""], resources: [secrets], resourceNames: {{ uniq . | toJson }}, verbs: [get]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "caspo.metadata" $runner | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .Release.Name }}-runner}
subjects:
  - {kind: ServiceAccount, name: {{ .Release.Name }}-runner, namespace: {{ .Release.Namespace }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "caspo.metadata" (list . "tasks") | nindent 2 }}
rules:
  # A task runs its stage as a Job, relays its logs, and says why a pod is waiting.
  - {apiGroups: [batch], resources: [jobs], verbs: [create, get, list, patch, delete]}
  - {apiGroups: [""], resources: [pods], verbs: [list, delete]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [""], resources: [events], verbs: [list]}
  # Training pods find each other through a headless Service.
  - {apiGroups: [""], resources: [services], verbs: [create]}
  # For the preflight.
  - {apiGroups: [""], resources: [resourcequotas], verbs: [list]}
  {{- with .Values.modelCache.existingClaim }}
  - {apiGroups: [""], resources: [persistentvolumeclaims], resourceNames: [{{ quote . }}], verbs: [get]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "caspo.metadata" (list . "tasks") | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .Release.Name }}-tasks}
{{- $subjects := list }}
{{- range list (printf "%s-runner" .Release.Name) $default }}
{{- $subjects = append $subjects (dict "kind" "ServiceAccount" "name" . "namespace" $.Release.Namespace) }}
{{- end }}
# A run from the UI has KFP's default account unless its form names another.
subjects: {{ toJson $subjects }}
{{- if .Values.rbac.readNodes }}
{{- $name := printf "%s:%s-preflight" .Release.Namespace .Release.Name }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels: {{- include "caspo.labels" (list . "preflight") | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels: {{- include "caspo.labels" (list . "preflight") | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ quote $name }}}
subjects: {{ toJson $subjects }}
{{- end }}
