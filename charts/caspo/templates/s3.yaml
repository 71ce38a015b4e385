{{- if .Values.s3.bundled }}
{{- $s3 := list . "s3" }}
{{- $values := .Values.bundled.seaweedfs }}
{{ include "caspo.service" (list . "s3" 8333 $values.size) }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "caspo.metadata" $s3 | nindent 2 }}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "caspo.selector" $s3 | nindent 6 }}
  template:
    metadata:
      labels: {{- include "caspo.podLabels" $s3 | nindent 8 }}
    spec: {{- include "caspo.pod" (list . 1000) | nindent 6 }}
      automountServiceAccountToken: false
      containers:
        - name: seaweedfs
          image: {{ $values.image }}
          {{- include "caspo.container" (list . $values.resources) | nindent 10 }}
          # Every port but S3's own asks for no credentials, and S3's admin port cannot be closed or given another
          # address. So all of them listen on loopback only, and the next container opens the one.
          command:
            - weed
            - -logtostderr
            - server
            - -dir=/data
            - -ip=127.0.0.1
            - -ip.bind=127.0.0.1
            - -master.telemetry=false
            - -master.volumeSizeLimitMB=1024
            - -volume.max=10000
            - -volume.preStopSeconds=0
            - -s3
            - -s3.port=8334
            - -s3.iam=false
            - -s3.port.iceberg=0
          workingDir: /data
          env:
            {{- include "caspo.fromSecrets" (include "caspo.s3Secrets" . | fromYaml) | indent 12 }}
            {{- include "caspo.fromCredentials" (list . (dict "WEED_JWT_FILER_SIGNING_KEY" "s3-signing-key")) | indent 12 }}
            - {name: BUCKET, value: {{ quote .Values.s3.bucket }}}
          lifecycle:
            postStart:
              exec:
                command:
                  - sh
                  - -c
                  - |
                    ask() { echo "$1" | timeout 20 weed shell -master=127.0.0.1:9333 -filer=127.0.0.1:8888; }
                    until ask s3.bucket.list | grep -q " ${BUCKET}[[:space:]]size"; do
                      ask "s3.bucket.create -name $BUCKET"
                      sleep 1
                    done
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
        - name: s3-port
          image: {{ include "caspo.image" (list . "core") }}
          {{- include "caspo.container" (list . (dict "cpu" "50m" "memory" "512Mi")) | nindent 10 }}
          command: [python, -m, caspo.cluster.forward, "8333", "8334"]
          ports:
            - {name: http, containerPort: 8333}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 10
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: {{ .Release.Name }}-s3}}
        - {name: tmp, emptyDir: {}}
{{- end }}
