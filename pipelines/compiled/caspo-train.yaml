# PIPELINE DEFINITION
# Name: caspo-train
# Description: Trains a model with CASPO, evaluates it and registers it. An empty or zero field keeps the recipe's value.
# Inputs:
#    benchmarks: str [Default: '']
#    critic: str [Default: '']
#    experiment: str [Default: '']
#    gpus: int [Default: 0.0]
#    model: str [Default: '']
#    nodes: int [Default: 0.0]
#    out: str [Default: '']
#    overrides: str [Default: '']
#    recipe: str [Default: 'qwen2.5-math-7b']
#    register_as: str [Default: '']
#    rounds: int [Default: 0.0]
#    shards: int [Default: 0.0]
#    strategies: str [Default: '']
#    train_data: str [Default: '']
components:
  comp-calibrate:
    executorLabel: exec-calibrate
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-critique-1:
    executorLabel: exec-critique-1
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-critique-2:
    executorLabel: exec-critique-2
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-critique-3:
    executorLabel: exec-critique-3
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-critique-4:
    executorLabel: exec-critique-4
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-critique-5:
    executorLabel: exec-critique-5
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-critique-6:
    executorLabel: exec-critique-6
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-evaluate:
    executorLabel: exec-evaluate
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-generate-1:
    executorLabel: exec-generate-1
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-generate-2:
    executorLabel: exec-generate-2
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-generate-3:
    executorLabel: exec-generate-3
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-generate-4:
    executorLabel: exec-generate-4
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-generate-5:
    executorLabel: exec-generate-5
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-generate-6:
    executorLabel: exec-generate-6
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-later-rounds:
    executorLabel: exec-later-rounds
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-pair-1:
    executorLabel: exec-pair-1
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-pair-2:
    executorLabel: exec-pair-2
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-pair-3:
    executorLabel: exec-pair-3
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-pair-4:
    executorLabel: exec-pair-4
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-pair-5:
    executorLabel: exec-pair-5
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-pair-6:
    executorLabel: exec-pair-6
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-preflight:
    executorLabel: exec-preflight
    inputDefinitions:
      parameters:
        benchmarks:
          defaultValue: ''
          isOptional: true
          parameterType: STRING
        critic:
          defaultValue: ''
          isOptional: true
          parameterType: STRING
        experiment:
          defaultValue: ''
          isOptional: true
          parameterType: STRING
        gpus:
          defaultValue: 0.0
          isOptional: true
          parameterType: NUMBER_INTEGER
        model:
          defaultValue: ''
          isOptional: true
          parameterType: STRING
        nodes:
          defaultValue: 0.0
          isOptional: true
          parameterType: NUMBER_INTEGER
        out:
          defaultValue: ''
          isOptional: true
          parameterType: STRING
        overrides:
          defaultValue: ''
          isOptional: true
          parameterType: STRING
        recipe:
          defaultValue: ''
          isOptional: true
          parameterType: STRING
        register_as:
          defaultValue: ''
          isOptional: true
          parameterType: STRING
        rounds:
          defaultValue: 0.0
          isOptional: true
          parameterType: NUMBER_INTEGER
        run_id:
          parameterType: STRING
        shards:
          defaultValue: 0.0
          isOptional: true
          parameterType: NUMBER_INTEGER
        strategies:
          defaultValue: ''
          isOptional: true
          parameterType: STRING
        train_data:
          defaultValue: ''
          isOptional: true
          parameterType: STRING
  comp-prepare:
    executorLabel: exec-prepare
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-register:
    executorLabel: exec-register
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-report:
    executorLabel: exec-report
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        metrics:
          artifactType:
            schemaTitle: system.Metrics
            schemaVersion: 0.0.1
        page:
          artifactType:
            schemaTitle: system.HTML
            schemaVersion: 0.0.1
        summary:
          artifactType:
            schemaTitle: system.Markdown
            schemaVersion: 0.0.1
  comp-sft:
    executorLabel: exec-sft
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-train-1:
    executorLabel: exec-train-1
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-train-2:
    executorLabel: exec-train-2
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-train-3:
    executorLabel: exec-train-3
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-train-4:
    executorLabel: exec-train-4
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-train-5:
    executorLabel: exec-train-5
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-train-6:
    executorLabel: exec-train-6
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-validate-0:
    executorLabel: exec-validate-0
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-validate-1:
    executorLabel: exec-validate-1
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-validate-2:
    executorLabel: exec-validate-2
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-validate-3:
    executorLabel: exec-validate-3
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-validate-4:
    executorLabel: exec-validate-4
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-validate-5:
    executorLabel: exec-validate-5
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-validate-6:
    executorLabel: exec-validate-6
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
deploymentSpec:
  executors:
    exec-calibrate:
      container:
        args:
        - calibrate
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-critique-1:
      container:
        args:
        - critique-1
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-critique-2:
      container:
        args:
        - critique-2
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-critique-3:
      container:
        args:
        - critique-3
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-critique-4:
      container:
        args:
        - critique-4
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-critique-5:
      container:
        args:
        - critique-5
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-critique-6:
      container:
        args:
        - critique-6
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-evaluate:
      container:
        args:
        - evaluate
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-generate-1:
      container:
        args:
        - generate-1
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-generate-2:
      container:
        args:
        - generate-2
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-generate-3:
      container:
        args:
        - generate-3
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-generate-4:
      container:
        args:
        - generate-4
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-generate-5:
      container:
        args:
        - generate-5
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-generate-6:
      container:
        args:
        - generate-6
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-later-rounds:
      container:
        args:
        - later-rounds
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-pair-1:
      container:
        args:
        - pair-1
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-pair-2:
      container:
        args:
        - pair-2
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-pair-3:
      container:
        args:
        - pair-3
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-pair-4:
      container:
        args:
        - pair-4
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-pair-5:
      container:
        args:
        - pair-5
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-pair-6:
      container:
        args:
        - pair-6
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-preflight:
      container:
        args:
        - caspo-train
        - '{{$}}'
        command:
        - python
        - -m
        - caspo.cluster
        - preflight
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-prepare:
      container:
        args:
        - prepare
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-register:
      container:
        args:
        - register
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-report:
      container:
        args:
        - '{{$.inputs.parameters[''run_id'']}}'
        - '{{$}}'
        - '{{$.outputs.artifacts[''summary''].path}}'
        - '{{$.outputs.artifacts[''page''].path}}'
        command:
        - python
        - -m
        - caspo.cluster
        - report
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-sft:
      container:
        args:
        - sft
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-train-1:
      container:
        args:
        - train-1
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-train-2:
      container:
        args:
        - train-2
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-train-3:
      container:
        args:
        - train-3
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-train-4:
      container:
        args:
        - train-4
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-train-5:
      container:
        args:
        - train-5
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-train-6:
      container:
        args:
        - train-6
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-validate-0:
      container:
        args:
        - validate-0
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-validate-1:
      container:
        args:
        - validate-1
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-validate-2:
      container:
        args:
        - validate-2
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-validate-3:
      container:
        args:
        - validate-3
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-validate-4:
      container:
        args:
        - validate-4
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-validate-5:
      container:
        args:
        - validate-5
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
    exec-validate-6:
      container:
        args:
        - validate-6
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - task
        - --
        env:
        - name: CASPO_SITE
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","rounds_drawn":6,"kfp_url":"http://localhost:8080","mlflow_url":"http://localhost:5000","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":30,"scratch":{"size":"","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"affinity":{},"labels":{},"annotations":{},"queue":"","priority_class":"","deadline_seconds":0,"grace_seconds":600,"scratch":{"size":"250Gi","storage_class":""},"volumes":[],"volume_mounts":[],"extra_resources":{},"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"},"watcher":{"cpu":"50m","memory":"1Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
  description: Trains a model with CASPO, evaluates it and registers it. An empty
    or zero field keeps the recipe's value.
  name: caspo-train
root:
  dag:
    tasks:
      calibrate:
        cachingOptions: {}
        componentRef:
          name: comp-calibrate
        dependentTasks:
        - later-rounds
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: calibrate
      critique-1:
        cachingOptions: {}
        componentRef:
          name: comp-critique-1
        dependentTasks:
        - generate-1
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: critique-1
      critique-2:
        cachingOptions: {}
        componentRef:
          name: comp-critique-2
        dependentTasks:
        - generate-2
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: critique-2
      critique-3:
        cachingOptions: {}
        componentRef:
          name: comp-critique-3
        dependentTasks:
        - generate-3
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: critique-3
      critique-4:
        cachingOptions: {}
        componentRef:
          name: comp-critique-4
        dependentTasks:
        - generate-4
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: critique-4
      critique-5:
        cachingOptions: {}
        componentRef:
          name: comp-critique-5
        dependentTasks:
        - generate-5
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: critique-5
      critique-6:
        cachingOptions: {}
        componentRef:
          name: comp-critique-6
        dependentTasks:
        - generate-6
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: critique-6
      evaluate:
        cachingOptions: {}
        componentRef:
          name: comp-evaluate
        dependentTasks:
        - calibrate
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: evaluate
      generate-1:
        cachingOptions: {}
        componentRef:
          name: comp-generate-1
        dependentTasks:
        - validate-0
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: generate-1
      generate-2:
        cachingOptions: {}
        componentRef:
          name: comp-generate-2
        dependentTasks:
        - validate-1
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: generate-2
      generate-3:
        cachingOptions: {}
        componentRef:
          name: comp-generate-3
        dependentTasks:
        - validate-2
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: generate-3
      generate-4:
        cachingOptions: {}
        componentRef:
          name: comp-generate-4
        dependentTasks:
        - validate-3
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: generate-4
      generate-5:
        cachingOptions: {}
        componentRef:
          name: comp-generate-5
        dependentTasks:
        - validate-4
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: generate-5
      generate-6:
        cachingOptions: {}
        componentRef:
          name: comp-generate-6
        dependentTasks:
        - validate-5
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: generate-6
      later-rounds:
        cachingOptions: {}
        componentRef:
          name: comp-later-rounds
        dependentTasks:
        - validate-6
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: later-rounds
      pair-1:
        cachingOptions: {}
        componentRef:
          name: comp-pair-1
        dependentTasks:
        - critique-1
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: pair-1
      pair-2:
        cachingOptions: {}
        componentRef:
          name: comp-pair-2
        dependentTasks:
        - critique-2
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: pair-2
      pair-3:
        cachingOptions: {}
        componentRef:
          name: comp-pair-3
        dependentTasks:
        - critique-3
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: pair-3
      pair-4:
        cachingOptions: {}
        componentRef:
          name: comp-pair-4
        dependentTasks:
        - critique-4
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: pair-4
      pair-5:
        cachingOptions: {}
        componentRef:
          name: comp-pair-5
        dependentTasks:
        - critique-5
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: pair-5
      pair-6:
        cachingOptions: {}
        componentRef:
          name: comp-pair-6
        dependentTasks:
        - critique-6
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: pair-6
      preflight:
        cachingOptions: {}
        componentRef:
          name: comp-preflight
        inputs:
          parameters:
            benchmarks:
              componentInputParameter: benchmarks
            critic:
              componentInputParameter: critic
            experiment:
              componentInputParameter: experiment
            gpus:
              componentInputParameter: gpus
            model:
              componentInputParameter: model
            nodes:
              componentInputParameter: nodes
            out:
              componentInputParameter: out
            overrides:
              componentInputParameter: overrides
            recipe:
              componentInputParameter: recipe
            register_as:
              componentInputParameter: register_as
            rounds:
              componentInputParameter: rounds
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
            shards:
              componentInputParameter: shards
            strategies:
              componentInputParameter: strategies
            train_data:
              componentInputParameter: train_data
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: preflight
      prepare:
        cachingOptions: {}
        componentRef:
          name: comp-prepare
        dependentTasks:
        - preflight
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: prepare
      register:
        cachingOptions: {}
        componentRef:
          name: comp-register
        dependentTasks:
        - evaluate
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: register
      report:
        cachingOptions: {}
        componentRef:
          name: comp-report
        dependentTasks:
        - register
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: report
      sft:
        cachingOptions: {}
        componentRef:
          name: comp-sft
        dependentTasks:
        - prepare
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: sft
      train-1:
        cachingOptions: {}
        componentRef:
          name: comp-train-1
        dependentTasks:
        - pair-1
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: train-1
      train-2:
        cachingOptions: {}
        componentRef:
          name: comp-train-2
        dependentTasks:
        - pair-2
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: train-2
      train-3:
        cachingOptions: {}
        componentRef:
          name: comp-train-3
        dependentTasks:
        - pair-3
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: train-3
      train-4:
        cachingOptions: {}
        componentRef:
          name: comp-train-4
        dependentTasks:
        - pair-4
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: train-4
      train-5:
        cachingOptions: {}
        componentRef:
          name: comp-train-5
        dependentTasks:
        - pair-5
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: train-5
      train-6:
        cachingOptions: {}
        componentRef:
          name: comp-train-6
        dependentTasks:
        - pair-6
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: train-6
      validate-0:
        cachingOptions: {}
        componentRef:
          name: comp-validate-0
        dependentTasks:
        - sft
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: validate-0
      validate-1:
        cachingOptions: {}
        componentRef:
          name: comp-validate-1
        dependentTasks:
        - train-1
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: validate-1
      validate-2:
        cachingOptions: {}
        componentRef:
          name: comp-validate-2
        dependentTasks:
        - train-2
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: validate-2
      validate-3:
        cachingOptions: {}
        componentRef:
          name: comp-validate-3
        dependentTasks:
        - train-3
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: validate-3
      validate-4:
        cachingOptions: {}
        componentRef:
          name: comp-validate-4
        dependentTasks:
        - train-4
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: validate-4
      validate-5:
        cachingOptions: {}
        componentRef:
          name: comp-validate-5
        dependentTasks:
        - train-5
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: validate-5
      validate-6:
        cachingOptions: {}
        componentRef:
          name: comp-validate-6
        dependentTasks:
        - train-6
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 0s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 10
        taskInfo:
          name: validate-6
  inputDefinitions:
    parameters:
      benchmarks:
        defaultValue: ''
        isOptional: true
        parameterType: STRING
      critic:
        defaultValue: ''
        isOptional: true
        parameterType: STRING
      experiment:
        defaultValue: ''
        isOptional: true
        parameterType: STRING
      gpus:
        defaultValue: 0.0
        isOptional: true
        parameterType: NUMBER_INTEGER
      model:
        defaultValue: ''
        isOptional: true
        parameterType: STRING
      nodes:
        defaultValue: 0.0
        isOptional: true
        parameterType: NUMBER_INTEGER
      out:
        defaultValue: ''
        isOptional: true
        parameterType: STRING
      overrides:
        defaultValue: ''
        isOptional: true
        parameterType: STRING
      recipe:
        defaultValue: qwen2.5-math-7b
        isOptional: true
        parameterType: STRING
      register_as:
        defaultValue: ''
        isOptional: true
        parameterType: STRING
      rounds:
        defaultValue: 0.0
        isOptional: true
        parameterType: NUMBER_INTEGER
      shards:
        defaultValue: 0.0
        isOptional: true
        parameterType: NUMBER_INTEGER
      strategies:
        defaultValue: ''
        isOptional: true
        parameterType: STRING
      train_data:
        defaultValue: ''
        isOptional: true
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
---
platforms:
  kubernetes:
    deploymentSpec:
      executors:
        exec-calibrate:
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
        exec-critique-1:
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
        exec-critique-2:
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
        exec-critique-3:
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
        exec-critique-4:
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
        exec-critique-5:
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
        exec-critique-6:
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
        exec-evaluate:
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
        exec-generate-1:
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
        exec-generate-2:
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
        exec-generate-3:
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
        exec-generate-4:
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
        exec-generate-5:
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
        exec-generate-6:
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
        exec-later-rounds:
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
        exec-pair-1:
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
        exec-pair-2:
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
        exec-pair-3:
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
        exec-pair-4:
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
        exec-pair-5:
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
        exec-pair-6:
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
        exec-preflight:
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
            optional: true
            secretName: caspo-credentials
            secretNameParameter:
              runtimeValue:
                constant: caspo-credentials
          - keyToEnv:
            - envVar: CASPO_OWN_AWS_SECRET_ACCESS_KEY
              secretKey: s3-secret-key
            optional: true
            secretName: caspo-credentials
            secretNameParameter:
              runtimeValue:
                constant: caspo-credentials
          - keyToEnv:
            - envVar: CASPO_OWN_MLFLOW_TRACKING_PASSWORD
              secretKey: mlflow-password
            optional: true
            secretName: caspo-credentials
            secretNameParameter:
              runtimeValue:
                constant: caspo-credentials
          securityContext:
            runAsNonRoot: true
        exec-prepare:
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
        exec-register:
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
        exec-report:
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
        exec-sft:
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
        exec-train-1:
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
        exec-train-2:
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
        exec-train-3:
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
        exec-train-4:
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
        exec-train-5:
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
        exec-train-6:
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
        exec-validate-0:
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
        exec-validate-1:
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
        exec-validate-2:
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
        exec-validate-3:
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
        exec-validate-4:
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
        exec-validate-5:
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
        exec-validate-6:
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
