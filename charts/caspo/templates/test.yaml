# The preflight's checks of nodes, quotas, secrets, the bucket and MLflow, as a run's pod would make them.
apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}-test
  namespace: {{ .Release.Namespace }}
  labels: {{- include "caspo.podLabels" (list . "test") | nindent 4 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec: {{- include "caspo.pod" (list . 10001) | nindent 2 }}
  restartPolicy: Never
  serviceAccountName: {{ .Release.Name }}-runner
  containers:
    - name: test
      image: {{ include "caspo.image" (list . "core") }}
      {{- include "caspo.container" (list . (dict "cpu" "100m" "memory" "1Gi")) | nindent 6 }}
      command: [python, -m, caspo.cluster, check]
      env:
        - name: CASPO_SITE
          valueFrom: {configMapKeyRef: {name: {{ .Release.Name }}-site, key: site.yaml}}
        {{- include "caspo.fromValues" (include "caspo.env" . | fromYaml) | indent 8 }}
        {{- range $variable, $source := include "caspo.secretEnv" . | fromYaml }}
        # Optional, so that the pod starts and can say what is missing.
        - name: {{ $variable }}
          valueFrom: {secretKeyRef: {name: {{ quote $source.secret }}, key: {{ quote $source.key }}, optional: true}}
        {{- end }}
      volumeMounts:
        - {name: tmp, mountPath: /tmp}
        - {name: tmp, mountPath: /home/caspo}
        {{- include "caspo.caMount" . | nindent 8 }}
  volumes:
    - {name: tmp, emptyDir: {}}
    {{- include "caspo.caVolume" . | nindent 4 }}
