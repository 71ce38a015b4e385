{{- if and .Values.s3.bundled (or .Values.s3.endpoint .Values.s3.existingSecret) }}
{{- fail "s3.endpoint and s3.existingSecret are for your own service. Set s3.bundled=false too." }}
{{- end }}
{{- if and .Values.mlflow.bundled .Values.mlflow.url }}
{{- fail "mlflow.url is for your own server. Set mlflow.bundled=false too." }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "caspo.metadata" (list . "site") | nindent 2 }}
data:
  site.yaml: | {{- include "caspo.site" . | nindent 4 }}
