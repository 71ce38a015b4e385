# What the chart renders from values-a800.yaml with an example registry. The YAML in compiled/ is made for it.
store: s3://caspo
recipe: "qwen2.5-math-7b"
rounds_drawn: 0
kfp_url: "http://localhost:8080"
mlflow_url: "http://localhost:5000"
images:
  core: registry.example.com/ml/caspo-core:0.1.0
  generate: registry.example.com/ml/caspo-generate:0.1.0
  critic: registry.example.com/ml/caspo-critic:0.1.0
  train: registry.example.com/ml/caspo-train:0.1.0
  evaluate: registry.example.com/ml/caspo-evaluate:0.1.0
pull_policy: IfNotPresent
pull_secrets: []
pod_labels:
  app.kubernetes.io/instance: caspo
  app.kubernetes.io/name: caspo
  app.kubernetes.io/component: step
environment:
  AWS_DEFAULT_REGION: us-east-1
  AWS_EC2_METADATA_DISABLED: "true"
  AWS_ENDPOINT_URL: http://caspo-s3.kubeflow.svc:8333
  MLFLOW_S3_ENDPOINT_URL: http://caspo-s3.kubeflow.svc:8333
  MLFLOW_TRACKING_URI: http://caspo-mlflow.kubeflow.svc:5000
  MLFLOW_TRACKING_USERNAME: admin
secrets:
  - {variable: AWS_ACCESS_KEY_ID, secret: "caspo-credentials", key: "s3-access-key"}
  - {variable: AWS_SECRET_ACCESS_KEY, secret: "caspo-credentials", key: "s3-secret-key"}
  - {variable: MLFLOW_TRACKING_PASSWORD, secret: "caspo-credentials", key: "mlflow-password"}
cpu_pool:
  node_selector: {}
  tolerations: []
  affinity: {}
  labels: {}
  annotations: {}
  queue: ""
  priority_class: ""
  deadline_seconds: 0
  grace_seconds: 30
  scratch: {size: "", storage_class: ""}
  volumes: []
  volume_mounts: []
  extra_resources: {}
gpu_pool:
  node_selector: {"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"}
  tolerations: [{"effect":"NoSchedule","key":"nvidia.com/gpu","operator":"Exists"}]
  affinity: {}
  labels: {}
  annotations: {}
  queue: ""
  priority_class: ""
  deadline_seconds: 0
  grace_seconds: 600
  scratch: {size: "250Gi", storage_class: ""}
  volumes: []
  volume_mounts: []
  extra_resources: {}
  scales_from_zero: false
  gpus_per_node: 8
gpu_resource: "nvidia.com/gpu"
resources:
  core: {cpu: "1", memory: "8Gi"}
  engine: {cpu: "16", memory: "128Gi"}
  train: {cpu: "24", memory: "320Gi"}
  watcher: {cpu: "50m", memory: "1Gi"}
shared_memory: 32Gi
model_cache: ""
parallel_shards: 0
retries: 2
retry_policy: ""
