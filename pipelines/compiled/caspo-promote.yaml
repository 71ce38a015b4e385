# PIPELINE DEFINITION
# Name: caspo-promote
# Description: Makes a model's candidate its champion, if it beats its base and is no worse. A refusal fails the run.
# Inputs:
#    margin: float [Default: 0.02]
#    name: str
#    rollback: bool [Default: False]
components:
  comp-promote:
    executorLabel: exec-promote
    inputDefinitions:
      parameters:
        margin:
          parameterType: NUMBER_DOUBLE
        name:
          parameterType: STRING
        rollback:
          parameterType: BOOLEAN
deploymentSpec:
  executors:
    exec-promote:
      container:
        args:
        - '{{$.inputs.parameters[''name'']}}'
        - '{{$.inputs.parameters[''margin'']}}'
        - '{{$.inputs.parameters[''rollback'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - promote
        - --
        env:
        - name: AWS_DEFAULT_REGION
          value: us-east-1
        - name: AWS_EC2_METADATA_DISABLED
          value: 'true'
        - name: AWS_ENDPOINT_URL
          value: http://caspo-s3.kubeflow.svc:8333
        - name: MLFLOW_S3_ENDPOINT_URL
          value: http://caspo-s3.kubeflow.svc:8333
        - name: MLFLOW_TRACKING_URI
          value: http://caspo-mlflow.kubeflow.svc:5000
        - name: MLFLOW_TRACKING_USERNAME
          value: admin
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":0,"retry_policy":""}'
        image: registry.example.com/ml/caspo-core:0.1.0
        resources:
          cpuRequest: 1.0
          memoryLimit: 8.589934592
          memoryRequest: 8.589934592
          resourceCpuRequest: '1'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 8Gi
pipelineInfo:
  description: Makes a model's candidate its champion, if it beats its base and is
    no worse. A refusal fails the run.
  name: caspo-promote
root:
  dag:
    tasks:
      promote:
        cachingOptions: {}
        componentRef:
          name: comp-promote
        inputs:
          parameters:
            margin:
              componentInputParameter: margin
            name:
              componentInputParameter: name
            rollback:
              componentInputParameter: rollback
        taskInfo:
          name: promote
  inputDefinitions:
    parameters:
      margin:
        defaultValue: 0.02
        description: The loss of accuracy that the comparison must rule out. 0.02
          is two points.
        isOptional: true
        parameterType: NUMBER_DOUBLE
      name:
        description: The model's name in the MLflow registry.
        parameterType: STRING
      rollback:
        defaultValue: false
        description: Give the alias back to the former champion instead.
        isOptional: true
        parameterType: BOOLEAN
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
---
platforms:
  kubernetes:
    deploymentSpec:
      executors:
        exec-promote:
          imagePullPolicy: IfNotPresent
          podMetadata:
            labels:
              app.kubernetes.io/component: step
              app.kubernetes.io/instance: caspo
              app.kubernetes.io/name: caspo
          secretAsEnv:
          - keyToEnv:
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: s3-access-key
            optional: false
            secretName: caspo-credentials
            secretNameParameter:
              runtimeValue:
                constant: caspo-credentials
          - keyToEnv:
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: s3-secret-key
            optional: false
            secretName: caspo-credentials
            secretNameParameter:
              runtimeValue:
                constant: caspo-credentials
          - keyToEnv:
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: mlflow-password
            optional: false
            secretName: caspo-credentials
            secretNameParameter:
              runtimeValue:
                constant: caspo-credentials
