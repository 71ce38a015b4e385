{{- if .Values.kfp.upload }}
{{- $upload := list . "upload" }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "caspo.metadata" $upload | nindent 2 }}
automountServiceAccountToken: false
{{- if .Values.kfp.multiUser }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "caspo.metadata" $upload | nindent 2 }}
rules:
  - {apiGroups: [pipelines.kubeflow.org], resources: [pipelines], verbs: [create, get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "caspo.metadata" $upload | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .Release.Name }}-upload}
subjects:
  - {kind: ServiceAccount, name: {{ .Release.Name }}-upload, namespace: {{ .Release.Namespace }}}
{{- end }}
---
# Compiles the pipelines with this release's images and pools, and uploads those that changed.
apiVersion: batch/v1
kind: Job
metadata: {{- include "caspo.metadata" $upload | nindent 2 }}
  annotations:
    helm.sh/hook: post-install,post-upgrade,post-rollback
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  ttlSecondsAfterFinished: 86400
  template:
    metadata:
      labels: {{- include "caspo.podLabels" $upload | nindent 8 }}
    spec: {{- include "caspo.pod" (list . 10001) | nindent 6 }}
      restartPolicy: Never
      serviceAccountName: {{ .Release.Name }}-upload
      containers:
        - name: upload
          image: {{ include "caspo.image" (list . "core") }}
          {{- include "caspo.container" (list . (dict "cpu" "100m" "memory" "1Gi")) | nindent 10 }}
          command: [python, -m, pipelines, --site=/etc/caspo/site.yaml, --out=/tmp]
          args:
            - --upload={{ .Values.kfp.endpoint }}
            {{- if .Values.kfp.multiUser }}
            - --namespace={{ .Release.Namespace }}
            {{- end }}
          env:
            {{- include "caspo.fromValues" (include "caspo.caEnv" . | fromYaml) | indent 12 }}
            {{- if .Values.kfp.multiUser }}
            - {name: KF_PIPELINES_SA_TOKEN_PATH, value: /etc/caspo/token}
            {{- end }}
          volumeMounts:
            - {name: site, mountPath: /etc/caspo}
            - {name: tmp, mountPath: /tmp}
            {{- include "caspo.caMount" . | nindent 12 }}
      volumes:
        - {name: tmp, emptyDir: {}}
        {{- include "caspo.caVolume" . | nindent 8 }}
        - name: site
          projected:
            sources:
              - configMap: {name: {{ .Release.Name }}-site}
              {{- if .Values.kfp.multiUser }}
              - serviceAccountToken: {path: token, audience: pipelines.kubeflow.org, expirationSeconds: 600}
              {{- end }}
{{- end }}
