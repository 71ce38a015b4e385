{{- if (.Values.serve).enabled }}
{{- $serve := list . "serve" }}
{{- $values := .Values.serve }}
{{- $model := required "Set serve.model, such as models:/NAME@champion." $values.model }}
{{- $secret := required "Set serve.apiKey.secret to a Secret that holds the server's key." $values.apiKey.secret }}
{{- $gpus := dict }}
{{- if and .Values.gpu.resource $values.gpus }}
{{- $gpus = dict .Values.gpu.resource $values.gpus }}
{{- end }}
{{- $env := include "caspo.env" . | fromYaml }}
{{- if .Values.modelCache.existingClaim }}
{{- $env = merge $env (dict "HF_HUB_CACHE" "/models/hub" "CASPO_CACHE" "/models/caspo") }}
{{- end }}
{{- $secretEnv := set (include "caspo.secretEnv" . | fromYaml) "CASPO_API_KEY" $values.apiKey }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "caspo.metadata" $serve | nindent 2 }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
automountServiceAccountToken: false
---
apiVersion: v1
kind: Service
metadata: {{- include "caspo.metadata" $serve | nindent 2 }}
spec:
  selector: {{- include "caspo.selector" $serve | nindent 4 }}
  ports:
    - {name: http, port: 8000, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "caspo.metadata" $serve | nindent 2 }}
spec:
  replicas: {{ $values.replicas }}
  progressDeadlineSeconds: 3600
  selector:
    matchLabels: {{- include "caspo.selector" $serve | nindent 6 }}
  template:
    metadata:
      labels: {{- include "caspo.podLabels" $serve | nindent 8 }}
    spec: {{- include "caspo.pod" (list . 10001 (ternary "gpu" "cpu" (gt (int $values.gpus) 0))) | nindent 6 }}
      serviceAccountName: {{ .Release.Name }}-serve
      # On SIGTERM it finishes the requests in flight.
      terminationGracePeriodSeconds: 300
      containers:
        - name: serve
          image: {{ include "caspo.image" (list . "evaluate") }}
          {{- include "caspo.container" (list . $values.resources $gpus) | nindent 10 }}
          args:
            - serve
            - --host=0.0.0.0
            - --port=8000
            {{- range prepend $values.args (printf "--model=%s" $model) }}
            - {{ replace "$" "$$" . | quote }}
            {{- end }}
          env:
            {{- include "caspo.fromValues" $env | indent 12 }}
            {{- include "caspo.fromSecrets" $secretEnv | indent 12 }}
          ports:
            - {name: http, containerPort: 8000}
          # A first start downloads the model and compiles kernels.
          startupProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 1800
          readinessProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          lifecycle:
            # The Service takes a moment to stop sending requests here.
            preStop:
              exec: {command: [sleep, "5"]}
          volumeMounts:
            - {name: home, mountPath: /home/caspo}
            - {name: tmp, mountPath: /tmp}
            {{- include "caspo.caMount" . | nindent 12 }}
            - {name: shared-memory, mountPath: /dev/shm}
            {{- if .Values.modelCache.existingClaim }}
            - {name: models, mountPath: /models}
            {{- end }}
      volumes:
        - {name: home, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        {{- include "caspo.caVolume" . | nindent 8 }}
        - {name: shared-memory, emptyDir: {medium: Memory, sizeLimit: {{ .Values.gpu.sharedMemory }}}}
        {{- with .Values.modelCache.existingClaim }}
        - {name: models, persistentVolumeClaim: {claimName: {{ quote . }}}}
        {{- end }}
{{- end }}
