images:
  # Where `make images` pushed them. Required.
  registry: ""
  # By default the chart's appVersion.
  tag: ""
  # Whole references, such as digests, for any of core, generate, critic, train and evaluate.
  overrides: {}
  pullPolicy: IfNotPresent
  # Names of existing Secrets.
  pullSecrets: []

# The recipe that the form offers.
recipe: qwen2.5-math-7b

kfp:
  endpoint: http://ml-pipeline.kubeflow.svc:8888
  # Standalone: install in KFP's own namespace. Multi-user: install in a user's profile, which gets the pipelines.
  multiUser: false
  # Whether a hook uploads the pipelines after each install, upgrade and rollback.
  upload: true
  # The account of a run that names none. By default pipeline-runner, or default-editor if multiUser.
  defaultServiceAccount: ""
  # The Secrets of KFP's own artifact store, which its launcher reads in every pod.
  launcherSecrets: [mlpipeline-minio-artifact]

serviceAccount:
  # For instance a cloud role that gives access to the bucket.
  annotations: {}

rbac:
  # A ClusterRole to list nodes. Without it the preflight cannot tell whether a pod will ever be scheduled.
  readNodes: true

# The pool for generation, critique, training and evaluation.
gpu:
  # Empty runs these steps on CPUs, with the CPU flavour of the images.
  resource: nvidia.com/gpu
  nodeSelector: {}
  tolerations: []
  # Set this if an autoscaler adds the pool's nodes, so that the preflight accepts an empty pool.
  scalesFromZero: false
  # GPUs on each of those nodes. 0 is unknown.
  gpusPerNode: 0
  # /dev/shm, which counts towards a pod's memory.
  sharedMemory: 8Gi

# The pool for every other pod.
cpu:
  nodeSelector: {}
  tolerations: []

# Requests for each pod of a run. Memory is also the limit.
resources:
  core: {cpu: "1", memory: 8Gi}
  engine: {cpu: "8", memory: 64Gi}
  train: {cpu: "8", memory: 128Gi}

steps:
  retries: 2
  # Empty leaves it to KFP, which retries only a lost pod. Always also retries a crash, and needs KFP 2.18.
  retryPolicy: ""
  # The most shards of one stage at a time. 0 is no limit.
  parallelShards: 0

modelCache:
  # A volume claim that keeps downloaded models between pods: ReadWriteMany, and writable by user 10001.
  existingClaim: ""

# Variables for every step, such as HF_ENDPOINT.
env: {}
# Variables from existing Secrets, such as HF_TOKEN: {secret: huggingface, key: token}.
secretEnv: {}

# `caspo serve`, behind the Service RELEASE-serve on port 8000. Turn it on once the model exists.
serve:
  enabled: false
  # models:/NAME@champion follows promotion and rollback. A hub id or an s3:// URI will also do.
  model: ""
  # An existing Secret with the key that clients must send.
  apiKey: {secret: "", key: api-key}
  replicas: 1
  # For each replica, in the gpu pool. 0 puts it in the cpu pool.
  gpus: 1
  resources: {cpu: "8", memory: 64Gi}
  # More options, such as --strategy=greedy or --set=search.max_error=0.05.
  args: []

s3:
  # SeaweedFS in one pod, or false for your own service.
  bundled: true
  bucket: caspo
  prefix: ""
  region: us-east-1
  # For your own service. Empty is AWS.
  endpoint: ""
  # For your own service: a Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. Empty uses the pod's cloud role.
  existingSecret: ""

mlflow:
  # MLflow and PostgreSQL in one pod, or false for your own server.
  bundled: true
  # For your own server. Its credentials go in secretEnv.
  url: ""

bundled:
  # Replaces the generated credentials. Needed where Helm cannot look up a Secret, as under Argo CD.
  # Its keys: s3-access-key, s3-secret-key, s3-signing-key, postgres-password, mlflow-password, mlflow-session-key.
  existingSecret: ""
  # Empty is the cluster's default.
  storageClass: ""
  # NetworkPolicy peers to admit besides this release's own pods, such as an ingress controller.
  allowFrom: []
  seaweedfs:
    image: docker.io/chrislusf/seaweedfs:4.18
    size: 500Gi
    resources: {cpu: 500m, memory: 4Gi}
  mlflow:
    image: ghcr.io/mlflow/mlflow:v3.19.0-full
    workers: 2
    # Host names, with any port, under which an ingress serves it.
    hosts: []
    resources: {cpu: 500m, memory: 3Gi}
  postgresql:
    image: docker.io/library/postgres:15.18
    size: 10Gi
    resources: {cpu: 100m, memory: 1Gi}
