# For trying the pipeline on a cluster without GPUs, with images from `make images FLAVOUR=cpu`.
images:
  tag: 0.1.0-cpu

recipe: smoke

gpu:
  resource: ""
  sharedMemory: 256Mi

resources:
  core: {cpu: 250m, memory: 2Gi}
  engine: {cpu: "1", memory: 4Gi}
  train: {cpu: "1", memory: 8Gi}

serve:
  gpus: 0
  resources: {cpu: "1", memory: 4Gi}

# torch would otherwise start a thread for every core of the node.
env:
  OMP_NUM_THREADS: "2"

bundled:
  seaweedfs:
    size: 20Gi
