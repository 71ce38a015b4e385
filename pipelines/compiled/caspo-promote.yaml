# PIPELINE DEFINITION
# Name: caspo-promote
# Description: Makes a model's candidate its champion, if it beats its base and is no worse. A refusal fails the run.
# Inputs:
#    from_version: int [Default: 0.0]
#    margin: float [Default: 0.02]
#    name: str
#    rollback: bool [Default: False]
components:
  comp-decide:
    executorLabel: exec-decide
    inputDefinitions:
      parameters:
        from_version:
          defaultValue: 0.0
          isOptional: true
          parameterType: NUMBER_INTEGER
        margin:
          defaultValue: 0.02
          isOptional: true
          parameterType: NUMBER_DOUBLE
        name:
          parameterType: STRING
        rollback:
          defaultValue: false
          isOptional: true
          parameterType: BOOLEAN
    outputDefinitions:
      artifacts:
        summary:
          artifactType:
            schemaTitle: system.Markdown
            schemaVersion: 0.0.1
      parameters:
        refusal:
          parameterType: STRING
  comp-outcome:
    executorLabel: exec-outcome
    inputDefinitions:
      parameters:
        refusal:
          parameterType: STRING
deploymentSpec:
  executors:
    exec-decide:
      container:
        args:
        - '{{$}}'
        - '{{$.outputs.artifacts[''summary''].path}}'
        command:
        - python
        - -m
        - caspo.cluster
        - decide
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":0,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
        - name: CASPO_OWN_AWS_DEFAULT_REGION
          value: us-east-1
        - name: CASPO_OWN_AWS_EC2_METADATA_DISABLED
          value: 'true'
        - name: CASPO_OWN_AWS_ENDPOINT_URL
          value: http://caspo-s3.kubeflow.svc:8333
        - name: CASPO_OWN_MLFLOW_S3_ENDPOINT_URL
          value: http://caspo-s3.kubeflow.svc:8333
        - name: CASPO_OWN_MLFLOW_TRACKING_URI
          value: http://caspo-mlflow.kubeflow.svc:5000
        - name: CASPO_OWN_MLFLOW_TRACKING_USERNAME
          value: admin
        image: registry.example.com/ml/caspo-core:0.1.0
        resources:
          cpuRequest: 1.0
          memoryLimit: 8.589934592
          memoryRequest: 8.589934592
          resourceCpuRequest: '1'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 8Gi
    exec-outcome:
      container:
        args:
        - '{{$}}'
        command:
        - python
        - -m
        - caspo.cluster
        - outcome
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":0,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
        - name: CASPO_OWN_AWS_DEFAULT_REGION
          value: us-east-1
        - name: CASPO_OWN_AWS_EC2_METADATA_DISABLED
          value: 'true'
        - name: CASPO_OWN_AWS_ENDPOINT_URL
          value: http://caspo-s3.kubeflow.svc:8333
        - name: CASPO_OWN_MLFLOW_S3_ENDPOINT_URL
          value: http://caspo-s3.kubeflow.svc:8333
        - name: CASPO_OWN_MLFLOW_TRACKING_URI
          value: http://caspo-mlflow.kubeflow.svc:5000
        - name: CASPO_OWN_MLFLOW_TRACKING_USERNAME
          value: admin
        image: registry.example.com/ml/caspo-core:0.1.0
        resources:
          cpuRequest: 0.05
          memoryLimit: 1.073741824
          memoryRequest: 1.073741824
          resourceCpuRequest: 50m
          resourceMemoryLimit: 1Gi
          resourceMemoryRequest: 1Gi
pipelineInfo:
  description: Makes a model's candidate its champion, if it beats its base and is
    no worse. A refusal fails the run.
  name: caspo-promote
root:
  dag:
    tasks:
      decide:
        cachingOptions: {}
        componentRef:
          name: comp-decide
        inputs:
          parameters:
            from_version:
              componentInputParameter: from_version
            margin:
              componentInputParameter: margin
            name:
              componentInputParameter: name
            rollback:
              componentInputParameter: rollback
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: decide
      outcome:
        cachingOptions: {}
        componentRef:
          name: comp-outcome
        dependentTasks:
        - decide
        inputs:
          parameters:
            refusal:
              taskOutputParameter:
                outputParameterKey: refusal
                producerTask: decide
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: outcome
  inputDefinitions:
    parameters:
      from_version:
        defaultValue: 0.0
        isOptional: true
        parameterType: NUMBER_INTEGER
      margin:
        defaultValue: 0.02
        isOptional: true
        parameterType: NUMBER_DOUBLE
      name:
        parameterType: STRING
      rollback:
        defaultValue: false
        isOptional: true
        parameterType: BOOLEAN
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
---
platforms:
  kubernetes:
    deploymentSpec:
      executors:
        exec-decide:
          fieldPathAsEnv:
          - fieldPath: spec.serviceAccountName
            name: CASPO_SERVICE_ACCOUNT
          imagePullPolicy: IfNotPresent
          podMetadata:
            annotations:
              cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
              karpenter.sh/do-not-disrupt: 'true'
            labels:
              app.kubernetes.io/component: step
              app.kubernetes.io/instance: caspo
              app.kubernetes.io/name: caspo
          secretAsEnv:
          - keyToEnv:
            - envVar: CASPO_OWN_AWS_ACCESS_KEY_ID
              secretKey: s3-access-key
            optional: false
            secretName: caspo-credentials
            secretNameParameter:
              runtimeValue:
                constant: caspo-credentials
          - keyToEnv:
            - envVar: CASPO_OWN_AWS_SECRET_ACCESS_KEY
              secretKey: s3-secret-key
            optional: false
            secretName: caspo-credentials
            secretNameParameter:
              runtimeValue:
                constant: caspo-credentials
          - keyToEnv:
            - envVar: CASPO_OWN_MLFLOW_TRACKING_PASSWORD
              secretKey: mlflow-password
            optional: false
            secretName: caspo-credentials
            secretNameParameter:
              runtimeValue:
                constant: caspo-credentials
          securityContext:
            runAsNonRoot: true
        exec-outcome:
          fieldPathAsEnv:
          - fieldPath: spec.serviceAccountName
            name: CASPO_SERVICE_ACCOUNT
          imagePullPolicy: IfNotPresent
          podMetadata:
            annotations:
              cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
              karpenter.sh/do-not-disrupt: 'true'
            labels:
              app.kubernetes.io/component: step
              app.kubernetes.io/instance: caspo
              app.kubernetes.io/name: caspo
          secretAsEnv:
          - keyToEnv:
            - envVar: CASPO_OWN_AWS_ACCESS_KEY_ID
              secretKey: s3-access-key
            optional: false
            secretName: caspo-credentials
            secretNameParameter:
              runtimeValue:
                constant: caspo-credentials
          - keyToEnv:
            - envVar: CASPO_OWN_AWS_SECRET_ACCESS_KEY
              secretKey: s3-secret-key
            optional: false
            secretName: caspo-credentials
            secretNameParameter:
              runtimeValue:
                constant: caspo-credentials
          - keyToEnv:
            - envVar: CASPO_OWN_MLFLOW_TRACKING_PASSWORD
              secretKey: mlflow-password
            optional: false
            secretName: caspo-credentials
            secretNameParameter:
              runtimeValue:
                constant: caspo-credentials
          securityContext:
            runAsNonRoot: true
