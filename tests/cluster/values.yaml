# On top of the chart's own values files: this cluster's images, and requests that fit one small node.
images:
  registry: localhost
  tag: test
  pullPolicy: Never
resources:
  core: {cpu: 50m, memory: 2Gi}
serve:
  resources: {cpu: 50m, memory: 3Gi}
env:
  OMP_NUM_THREADS: "1"
  HF_HUB_OFFLINE: "1"
bundled:
  seaweedfs: {image: localhost/services:test, size: 20Gi, resources: {cpu: 200m, memory: 3Gi}}
  mlflow: {image: localhost/services:test, workers: 1, resources: {cpu: 200m, memory: 2Gi}}
  postgresql: {image: localhost/services:test, resources: {cpu: 50m}}
