{{- if .Values.mlflow.bundled }}
{{- $mlflow := list . "mlflow" }}
{{- $values := .Values.bundled.mlflow }}
{{- $postgresql := .Values.bundled.postgresql }}
{{- $service := printf "%s-mlflow.%s.svc" .Release.Name .Release.Namespace }}
{{- $hosts := list (printf "%s:5000" $service) (printf "%s.cluster.local:5000" $service) "localhost:*" "127.0.0.1:*" }}
{{- $database := "postgresql+psycopg2://mlflow@127.0.0.1/postgres" }}
{{ include "caspo.service" (list . "mlflow" 5000 $postgresql.size) }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "caspo.metadata" $mlflow | nindent 2 }}
data:
  auth.ini: |
    [mlflow]
    database_uri = {{ $database }}
    admin_username = admin
    default_permission = READ
    auth_cache_ttl_seconds = 60
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "caspo.metadata" $mlflow | nindent 2 }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
automountServiceAccountToken: false
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "caspo.metadata" $mlflow | nindent 2 }}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "caspo.selector" $mlflow | nindent 6 }}
  template:
    metadata:
      labels: {{- include "caspo.podLabels" $mlflow | nindent 8 }}
    spec: {{- include "caspo.pod" (list . 999) | nindent 6 }}
      serviceAccountName: {{ .Release.Name }}-mlflow
      initContainers:
        # A sidecar on loopback: it starts before MLflow, stops after it, and nothing else can reach it.
        - name: postgresql
          restartPolicy: Always
          image: {{ $postgresql.image }}
          {{- include "caspo.container" (list . $postgresql.resources) | nindent 10 }}
          command:
            - sh
            - -ec
            - |
              if [ ! -d /data/postgresql ]; then
                rm -rf /data/new
                printenv PGPASSWORD | initdb -D /data/new -U mlflow -A scram-sha-256 --pwfile=/dev/stdin -E UTF8 --locale=C.UTF-8
                mv /data/new /data/postgresql
              fi
              chmod 700 /data/postgresql
              exec postgres -D /data/postgresql -c listen_addresses=127.0.0.1 -c unix_socket_directories=
          env: {{- include "caspo.fromCredentials" (list . (dict "PGPASSWORD" "postgres-password")) | indent 12 }}
          startupProbe:
            exec: {command: [pg_isready, --host=127.0.0.1, --username=mlflow, --dbname=postgres]}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 600
          volumeMounts:
            - {name: data, mountPath: /data}
        # Stored experiments and runs that name the store itself get the server's name for the same files.
        - name: migrate
          image: {{ $postgresql.image }}
          {{- include "caspo.container" (list . $postgresql.resources) | nindent 10 }}
          {{- $direct := printf "%s/mlflow/" (include "caspo.store" .) }}
          command:
            - psql
            - --host=127.0.0.1
            - --username=mlflow
            - --dbname=postgres
            - --command
            - |
              DO 'BEGIN IF to_regclass(''runs'') IS NOT NULL THEN
                {{- range $table, $column := dict "experiments" "artifact_location" "runs" "artifact_uri" }}
                UPDATE {{ $table }} SET {{ $column }} = ''mlflow-artifacts:/'' || substr({{ $column }}, {{ len $direct | add1 }})
                  WHERE starts_with({{ $column }}, ''{{ $direct }}'');
                {{- end }}
              END IF; END'
          env: {{- include "caspo.fromCredentials" (list . (dict "PGPASSWORD" "postgres-password")) | indent 12 }}
      containers:
        - name: mlflow
          image: {{ $values.image }}
          {{- include "caspo.container" (list . $values.resources) | nindent 10 }}
          command:
            - mlflow
            - server
            - --app-name=basic-auth
            - --host=0.0.0.0
            - --port=5000
            - --workers={{ $values.workers }}
            - --backend-store-uri={{ $database }}
            # Files pass through the server, since a browser cannot reach a store inside the cluster.
            - --artifacts-destination={{ include "caspo.store" . }}/mlflow
            - {{ concat $hosts $values.hosts | join "," | printf "--allowed-hosts=%s" | quote }}
            {{- with $values.hosts }}
            - --cors-allowed-origins=https://{{ join ",https://" . }}
            {{- end }}
          workingDir: /tmp
          env:
            - {name: HOME, value: /tmp}
            - {name: MLFLOW_AUTH_CONFIG_PATH, value: /etc/mlflow/auth.ini}
            - {name: MLFLOW_DISABLE_TELEMETRY, value: "true"}
            - {name: MLFLOW_ENABLE_PROXY_MULTIPART_DOWNLOAD, value: "false"}
            - {name: MLFLOW_ENABLE_PROXY_MULTIPART_UPLOAD, value: "false"}
            - {name: MLFLOW_MODEL_CATALOG_URI, value: ""}
            - {name: MLFLOW_SERVER_ENABLE_JOB_EXECUTION, value: "false"}
            {{- $keys := dict "PGPASSWORD" "postgres-password" "MLFLOW_AUTH_ADMIN_PASSWORD" "mlflow-password" "MLFLOW_FLASK_SERVER_SECRET_KEY" "mlflow-session-key" }}
            {{- include "caspo.fromCredentials" (list . $keys) | indent 12 }}
            {{- include "caspo.fromValues" (include "caspo.s3Env" . | fromYaml) | indent 12 }}
            {{- include "caspo.fromSecrets" (include "caspo.s3Secrets" . | fromYaml) | indent 12 }}
          ports:
            - {name: http, containerPort: 5000}
          readinessProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 10
          volumeMounts:
            - {name: settings, mountPath: /etc/mlflow}
            - {name: tmp, mountPath: /tmp}
            {{- include "caspo.caMount" . | nindent 12 }}
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: {{ .Release.Name }}-mlflow}}
        - {name: settings, configMap: {name: {{ .Release.Name }}-mlflow}}
        - {name: tmp, emptyDir: {}}
        {{- include "caspo.caVolume" . | nindent 8 }}
{{- end }}
