# PIPELINE DEFINITION
# Name: caspo-evaluate
# Description: Evaluates a model without training it. An empty or zero field keeps the recipe's value.
# Inputs:
#    benchmarks: str [Default: '']
#    gpus: int [Default: 0.0]
#    model: str [Default: '']
#    out: str [Default: '']
#    overrides: str [Default: '']
#    recipe: str [Default: 'qwen2.5-math-7b']
#    shards: int [Default: 0.0]
components:
  comp-close:
    executorLabel: exec-close
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-evaluate:
    executorLabel: exec-evaluate
    inputDefinitions:
      parameters:
        gpus:
          parameterType: STRING
        out:
          parameterType: STRING
        recipe:
          parameterType: STRING
        shard:
          parameterType: STRING
  comp-exit-handler-1:
    dag:
      tasks:
        for-loop-2:
          componentRef:
            name: comp-for-loop-2
          dependentTasks:
          - validate
          inputs:
            parameters:
              pipelinechannel--preflight-engine_gpus:
                componentInputParameter: pipelinechannel--preflight-engine_gpus
              pipelinechannel--preflight-out_uri:
                componentInputParameter: pipelinechannel--preflight-out_uri
              pipelinechannel--preflight-recipe_uri:
                componentInputParameter: pipelinechannel--preflight-recipe_uri
              pipelinechannel--preflight-shard_numbers:
                componentInputParameter: pipelinechannel--preflight-shard_numbers
          parameterIterator:
            itemInput: pipelinechannel--preflight-shard_numbers-loop-item
            items:
              inputParameter: pipelinechannel--preflight-shard_numbers
          taskInfo:
            name: shards
        prepare:
          cachingOptions: {}
          componentRef:
            name: comp-prepare
          inputs:
            parameters:
              out:
                componentInputParameter: pipelinechannel--preflight-out_uri
              recipe:
                componentInputParameter: pipelinechannel--preflight-recipe_uri
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: prepare
        report:
          cachingOptions: {}
          componentRef:
            name: comp-report
          dependentTasks:
          - for-loop-2
          inputs:
            parameters:
              run_id:
                runtimeValue:
                  constant: '{{$.pipeline_job_uuid}}'
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: report
        validate:
          cachingOptions: {}
          componentRef:
            name: comp-validate
          dependentTasks:
          - prepare
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--preflight-engine_gpus'']}}'
              gpus:
                componentInputParameter: pipelinechannel--preflight-engine_gpus
              number:
                runtimeValue:
                  constant: 0.0
              out:
                componentInputParameter: pipelinechannel--preflight-out_uri
              pipelinechannel--preflight-engine_gpus:
                componentInputParameter: pipelinechannel--preflight-engine_gpus
              recipe:
                componentInputParameter: pipelinechannel--preflight-recipe_uri
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: validate
    inputDefinitions:
      parameters:
        pipelinechannel--preflight-engine_gpus:
          parameterType: STRING
        pipelinechannel--preflight-out_uri:
          parameterType: STRING
        pipelinechannel--preflight-recipe_uri:
          parameterType: STRING
        pipelinechannel--preflight-shard_numbers:
          parameterType: LIST
  comp-for-loop-2:
    dag:
      tasks:
        evaluate:
          cachingOptions: {}
          componentRef:
            name: comp-evaluate
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--preflight-engine_gpus'']}}'
              gpus:
                componentInputParameter: pipelinechannel--preflight-engine_gpus
              out:
                componentInputParameter: pipelinechannel--preflight-out_uri
              pipelinechannel--preflight-engine_gpus:
                componentInputParameter: pipelinechannel--preflight-engine_gpus
              recipe:
                componentInputParameter: pipelinechannel--preflight-recipe_uri
              shard:
                componentInputParameter: pipelinechannel--preflight-shard_numbers-loop-item
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: evaluate
    inputDefinitions:
      parameters:
        pipelinechannel--preflight-engine_gpus:
          parameterType: STRING
        pipelinechannel--preflight-out_uri:
          parameterType: STRING
        pipelinechannel--preflight-recipe_uri:
          parameterType: STRING
        pipelinechannel--preflight-shard_numbers:
          parameterType: LIST
        pipelinechannel--preflight-shard_numbers-loop-item:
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
        evaluate_only:
          parameterType: BOOLEAN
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
        out:
          defaultValue: ''
          isOptional: true
          parameterType: STRING
        overrides:
          defaultValue: ''
          isOptional: true
          parameterType: STRING
        recipe:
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
        train_data:
          defaultValue: ''
          isOptional: true
          parameterType: STRING
    outputDefinitions:
      parameters:
        critic_gpus:
          parameterType: STRING
        engine_gpus:
          parameterType: STRING
        generate_gpus:
          parameterType: STRING
        last_round:
          parameterType: NUMBER_INTEGER
        out_uri:
          parameterType: STRING
        recipe_uri:
          parameterType: STRING
        shard_numbers:
          parameterType: LIST
        train_gpus:
          parameterType: STRING
        warm_up:
          parameterType: BOOLEAN
  comp-prepare:
    executorLabel: exec-prepare
    inputDefinitions:
      parameters:
        out:
          parameterType: STRING
        recipe:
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
  comp-validate:
    executorLabel: exec-validate
    inputDefinitions:
      parameters:
        gpus:
          parameterType: STRING
        number:
          parameterType: NUMBER_INTEGER
        out:
          parameterType: STRING
        recipe:
          parameterType: STRING
deploymentSpec:
  executors:
    exec-close:
      container:
        args:
        - '{{$.inputs.parameters[''run_id'']}}'
        command:
        - python
        - -m
        - caspo.cluster
        - close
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
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
        image: registry.example.com/ml/caspo-core:0.1.0
        resources:
          cpuRequest: 1.0
          memoryLimit: 8.589934592
          memoryRequest: 8.589934592
          resourceCpuRequest: '1'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 8Gi
    exec-evaluate:
      container:
        args:
        - '{{$.inputs.parameters[''recipe'']}}'
        - --out
        - '{{$.inputs.parameters[''out'']}}'
        - --shard
        - '{{$.inputs.parameters[''shard'']}}'
        command:
        - caspo
        - stage
        - evaluate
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
        image: registry.example.com/ml/caspo-evaluate:0.1.0
        resources:
          accelerator:
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--preflight-engine_gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 16.0
          memoryLimit: 137.438953472
          memoryRequest: 137.438953472
          resourceCpuRequest: '16'
          resourceMemoryLimit: 128Gi
          resourceMemoryRequest: 128Gi
    exec-preflight:
      container:
        args:
        - '{{$}}'
        command:
        - python
        - -m
        - caspo.cluster
        - preflight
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
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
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
        - '{{$.inputs.parameters[''recipe'']}}'
        - --out
        - '{{$.inputs.parameters[''out'']}}'
        command:
        - caspo
        - stage
        - prepare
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
        image: registry.example.com/ml/caspo-core:0.1.0
        resources:
          cpuRequest: 1.0
          memoryLimit: 8.589934592
          memoryRequest: 8.589934592
          resourceCpuRequest: '1'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 8Gi
    exec-report:
      container:
        args:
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
          value: '{"store":"s3://caspo","recipe":"qwen2.5-math-7b","images":{"core":"registry.example.com/ml/caspo-core:0.1.0","generate":"registry.example.com/ml/caspo-generate:0.1.0","critic":"registry.example.com/ml/caspo-critic:0.1.0","train":"registry.example.com/ml/caspo-train:0.1.0","evaluate":"registry.example.com/ml/caspo-evaluate:0.1.0"},"pull_policy":"IfNotPresent","pull_secrets":[],"pod_labels":{"app.kubernetes.io/instance":"caspo","app.kubernetes.io/name":"caspo","app.kubernetes.io/component":"step"},"environment":{"AWS_DEFAULT_REGION":"us-east-1","AWS_EC2_METADATA_DISABLED":"true","AWS_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_S3_ENDPOINT_URL":"http://caspo-s3.kubeflow.svc:8333","MLFLOW_TRACKING_URI":"http://caspo-mlflow.kubeflow.svc:5000","MLFLOW_TRACKING_USERNAME":"admin"},"secrets":[{"variable":"AWS_ACCESS_KEY_ID","secret":"caspo-credentials","key":"s3-access-key"},{"variable":"AWS_SECRET_ACCESS_KEY","secret":"caspo-credentials","key":"s3-secret-key"},{"variable":"MLFLOW_TRACKING_PASSWORD","secret":"caspo-credentials","key":"mlflow-password"}],"cpu_pool":{"node_selector":{},"tolerations":[],"scales_from_zero":false,"gpus_per_node":0},"gpu_pool":{"node_selector":{"nvidia.com/gpu.product":"NVIDIA-A800-SXM4-80GB"},"tolerations":[{"key":"nvidia.com/gpu","operator":"Exists","value":"","effect":"NoSchedule"}],"scales_from_zero":false,"gpus_per_node":8},"gpu_resource":"nvidia.com/gpu","resources":{"core":{"cpu":"1","memory":"8Gi"},"engine":{"cpu":"16","memory":"128Gi"},"train":{"cpu":"24","memory":"320Gi"}},"shared_memory":"32Gi","model_cache":"","parallel_shards":0,"retries":2,"retry_policy":""}'
        image: registry.example.com/ml/caspo-core:0.1.0
        resources:
          cpuRequest: 1.0
          memoryLimit: 8.589934592
          memoryRequest: 8.589934592
          resourceCpuRequest: '1'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 8Gi
    exec-validate:
      container:
        args:
        - '{{$.inputs.parameters[''recipe'']}}'
        - --out
        - '{{$.inputs.parameters[''out'']}}'
        - --round
        - '{{$.inputs.parameters[''number'']}}'
        command:
        - caspo
        - stage
        - validate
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
        image: registry.example.com/ml/caspo-evaluate:0.1.0
        resources:
          accelerator:
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--preflight-engine_gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 16.0
          memoryLimit: 137.438953472
          memoryRequest: 137.438953472
          resourceCpuRequest: '16'
          resourceMemoryLimit: 128Gi
          resourceMemoryRequest: 128Gi
pipelineInfo:
  description: Evaluates a model without training it. An empty or zero field keeps
    the recipe's value.
  name: caspo-evaluate
root:
  dag:
    tasks:
      close:
        cachingOptions: {}
        componentRef:
          name: comp-close
        dependentTasks:
        - exit-handler-1
        inputs:
          parameters:
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 2
        taskInfo:
          name: close
        triggerPolicy:
          strategy: ALL_UPSTREAM_TASKS_COMPLETED
      exit-handler-1:
        componentRef:
          name: comp-exit-handler-1
        dependentTasks:
        - preflight
        inputs:
          parameters:
            pipelinechannel--preflight-engine_gpus:
              taskOutputParameter:
                outputParameterKey: engine_gpus
                producerTask: preflight
            pipelinechannel--preflight-out_uri:
              taskOutputParameter:
                outputParameterKey: out_uri
                producerTask: preflight
            pipelinechannel--preflight-recipe_uri:
              taskOutputParameter:
                outputParameterKey: recipe_uri
                producerTask: preflight
            pipelinechannel--preflight-shard_numbers:
              taskOutputParameter:
                outputParameterKey: shard_numbers
                producerTask: preflight
        taskInfo:
          name: run
      preflight:
        cachingOptions: {}
        componentRef:
          name: comp-preflight
        inputs:
          parameters:
            benchmarks:
              componentInputParameter: benchmarks
            evaluate_only:
              runtimeValue:
                constant: true
            gpus:
              componentInputParameter: gpus
            model:
              componentInputParameter: model
            out:
              componentInputParameter: out
            overrides:
              componentInputParameter: overrides
            recipe:
              componentInputParameter: recipe
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
            shards:
              componentInputParameter: shards
        taskInfo:
          name: preflight
  inputDefinitions:
    parameters:
      benchmarks:
        defaultValue: ''
        description: 'Test sets, separated by commas: names or s3:// files.'
        isOptional: true
        parameterType: STRING
      gpus:
        defaultValue: 0.0
        description: GPUs for each GPU pod.
        isOptional: true
        parameterType: NUMBER_INTEGER
      model:
        defaultValue: ''
        description: A hub id, an s3:// folder or models:/NAME@ALIAS. One that CASPO
          trained brings its own prompt.
        isOptional: true
        parameterType: STRING
      out:
        defaultValue: ''
        description: An s3:// prefix for the run. By default one named after these
          parameters, so a repeat resumes.
        isOptional: true
        parameterType: STRING
      overrides:
        defaultValue: ''
        description: Any other settings, as KEY=VALUE separated by spaces, such as
          evaluate.strategies=greedy,cat.
        isOptional: true
        parameterType: STRING
      recipe:
        defaultValue: qwen2.5-math-7b
        description: A shipped recipe's name, or the s3:// URI of your own.
        isOptional: true
        parameterType: STRING
      shards:
        defaultValue: 0.0
        description: Pods that share the test problems.
        isOptional: true
        parameterType: NUMBER_INTEGER
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
---
platforms:
  kubernetes:
    deploymentSpec:
      executors:
        exec-close:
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
        exec-evaluate:
          emptyDirMounts:
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 32Gi
            volumeName: shared-memory
          imagePullPolicy: IfNotPresent
          nodeSelector:
            labels:
              nvidia.com/gpu.product: NVIDIA-A800-SXM4-80GB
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
          tolerations:
          - effect: NoSchedule
            key: nvidia.com/gpu
            operator: Exists
        exec-preflight:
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
            optional: true
            secretName: caspo-credentials
            secretNameParameter:
              runtimeValue:
                constant: caspo-credentials
          - keyToEnv:
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: s3-secret-key
            optional: true
            secretName: caspo-credentials
            secretNameParameter:
              runtimeValue:
                constant: caspo-credentials
          - keyToEnv:
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: mlflow-password
            optional: true
            secretName: caspo-credentials
            secretNameParameter:
              runtimeValue:
                constant: caspo-credentials
        exec-prepare:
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
        exec-report:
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
        exec-validate:
          emptyDirMounts:
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 32Gi
            volumeName: shared-memory
          imagePullPolicy: IfNotPresent
          nodeSelector:
            labels:
              nvidia.com/gpu.product: NVIDIA-A800-SXM4-80GB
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
          tolerations:
          - effect: NoSchedule
            key: nvidia.com/gpu
            operator: Exists
