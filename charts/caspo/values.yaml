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
  # Where a browser reaches KFP's UI, for the links in MLflow. In Kubeflow's dashboard, it ends in /_/pipeline.
  uiUrl: http://localhost:8080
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
  # Set this if an autoscaler adds the pool's nodes, so that the preflight accepts an empty pool.
  scalesFromZero: false
  # GPUs on each of those nodes. 0 is unknown.
  gpusPerNode: 0
  # /dev/shm, which counts towards a pod's memory.
  sharedMemory: 8Gi
  # These are as in a pod.
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  labels: {}
  annotations: {}
  volumes: []
  volumeMounts: []
  # A LocalQueue of Kueue. A Job is then created suspended, and runs once Kueue admits it.
  queue: ""
  # The longest that a Job may run, not counting its time in a queue. 0 is no limit.
  deadlineSeconds: 0
  # How long a worker that is drained or preempted may take to save.
  gracePeriodSeconds: 600
  # A worker's disk, for downloads and checkpoints. With no storageClass, `size` is reserved on the node's own.
  scratch: {size: "", storageClass: ""}
  # For each worker, such as rdma/hca_shared_devices_a: 1.
  extraResources: {}

# The pool for every other pod. The keys mean the same.
cpu:
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  labels: {}
  annotations: {}
  volumes: []
  volumeMounts: []
  queue: ""
  deadlineSeconds: 0
  gracePeriodSeconds: 30
  scratch: {size: "", storageClass: ""}
  extraResources: {}

# A ConfigMap with every certificate authority that the pods of both pools must trust, public ones included.
caBundle: {configMap: "", key: ca.crt}

# Requests for each pod of a run. Memory is also the limit.
resources:
  # A KFP task that watches a Job, and the run's sentinel.
  watcher: {cpu: 50m, memory: 1Gi}
  core: {cpu: "1", memory: 8Gi}
  engine: {cpu: "8", memory: 64Gi}
  train: {cpu: "8", memory: 128Gi}

steps:
  # Crashes that a worker may have. A drain, a preemption or an eviction is not one.
  retries: 2
  # For KFP's own tasks. Empty retries only a pod that vanishes. Always retries any failure, and needs KFP 2.18.
  retryPolicy: ""
  # The most workers that share a stage's shards. 0 is as many as the pool and its quotas can hold at once.
  parallelShards: 0
  # Rounds that get tasks of their own in KFP; one task runs any after them. 0 is the recipe's, or 3 if it is on S3.
  roundsDrawn: 0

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
  # Where a browser reaches it, for the links in KFP. By default url, the first of bundled.mlflow.hosts, or localhost.
  uiUrl: ""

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
