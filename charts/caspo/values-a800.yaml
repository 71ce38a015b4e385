# The paper's setting: four A800 80 GB to a pod.
gpu:
  # The label that NVIDIA's GPU feature discovery sets. `kubectl get nodes -L nvidia.com/gpu.product` shows yours.
  nodeSelector:
    nvidia.com/gpu.product: NVIDIA-A800-SXM4-80GB
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
  gpusPerNode: 8
  sharedMemory: 32Gi
  # Two 90 GB checkpoints, one resumed from and one being written, and the 7B models before and after.
  scratch: {size: 250Gi}

resources:
  engine: {cpu: "16", memory: 128Gi}
  train: {cpu: "24", memory: 320Gi}
