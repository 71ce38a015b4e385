{{- if and (or .Values.s3.bundled .Values.mlflow.bundled) (not .Values.bundled.existingSecret) }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (include "caspo.credentials" .)).data | default dict }}
apiVersion: v1
kind: Secret
metadata: {{- include "caspo.metadata" (list . "credentials") | nindent 2 }}
  annotations:
    # The volumes outlive the release, and are of no use without these.
    helm.sh/resource-policy: keep
data:
  {{- range list "s3-access-key" "s3-secret-key" "s3-signing-key" "postgres-password" "mlflow-password" "mlflow-session-key" }}
  {{ . }}: {{ get $kept . | default (randAlphaNum 32 | b64enc) }}
  {{- end }}
{{- end }}
