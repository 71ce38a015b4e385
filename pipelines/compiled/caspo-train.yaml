# PIPELINE DEFINITION
# Name: caspo-train
# Description: Trains a model with CASPO, evaluates it and registers it. An empty or zero field keeps the recipe's value.
# Inputs:
#    benchmarks: str [Default: '']
#    critic: str [Default: '']
#    experiment: str [Default: '']
#    gpus: int [Default: 0.0]
#    model: str [Default: '']
#    out: str [Default: '']
#    overrides: str [Default: '']
#    recipe: str [Default: 'qwen2.5-math-7b']
#    register_as: str [Default: '']
#    rounds: int [Default: 0.0]
#    shards: int [Default: 0.0]
#    train_data: str [Default: '']
components:
  comp-calibrate:
    executorLabel: exec-calibrate
    inputDefinitions:
      parameters:
        gpus:
          parameterType: STRING
        out:
          parameterType: STRING
        recipe:
          parameterType: STRING
  comp-close:
    executorLabel: exec-close
    inputDefinitions:
      parameters:
        run_id:
          parameterType: STRING
  comp-condition-1:
    dag:
      tasks:
        sft:
          cachingOptions: {}
          componentRef:
            name: comp-sft
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--gpus'']}}'
              gpus:
                componentInputParameter: pipelinechannel--gpus
              out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--gpus:
                componentInputParameter: pipelinechannel--gpus
              recipe:
                componentInputParameter: pipelinechannel--recipe
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: sft
    inputDefinitions:
      parameters:
        pipelinechannel--gpus:
          parameterType: STRING
        pipelinechannel--out:
          parameterType: STRING
        pipelinechannel--recipe:
          parameterType: STRING
        pipelinechannel--wanted:
          parameterType: BOOLEAN
  comp-condition-1-2:
    dag:
      tasks:
        for-loop-2:
          componentRef:
            name: comp-for-loop-2-2
          inputs:
            parameters:
              pipelinechannel--critic_gpus:
                componentInputParameter: pipelinechannel--critic_gpus
              pipelinechannel--generate_gpus:
                componentInputParameter: pipelinechannel--generate_gpus
              pipelinechannel--last:
                componentInputParameter: pipelinechannel--last
              pipelinechannel--number:
                componentInputParameter: pipelinechannel--number
              pipelinechannel--out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--recipe:
                componentInputParameter: pipelinechannel--recipe
              pipelinechannel--shards:
                componentInputParameter: pipelinechannel--shards
          parameterIterator:
            itemInput: pipelinechannel--shards-loop-item
            items:
              inputParameter: pipelinechannel--shards
          taskInfo:
            name: shards
        pair:
          cachingOptions: {}
          componentRef:
            name: comp-pair
          dependentTasks:
          - for-loop-2
          inputs:
            parameters:
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              recipe:
                componentInputParameter: pipelinechannel--recipe
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: pair
        train:
          cachingOptions: {}
          componentRef:
            name: comp-train
          dependentTasks:
          - pair
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--train_gpus'']}}'
              gpus:
                componentInputParameter: pipelinechannel--train_gpus
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--train_gpus:
                componentInputParameter: pipelinechannel--train_gpus
              recipe:
                componentInputParameter: pipelinechannel--recipe
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: train
        validate:
          cachingOptions: {}
          componentRef:
            name: comp-validate-2
          dependentTasks:
          - train
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--engine_gpus'']}}'
              gpus:
                componentInputParameter: pipelinechannel--engine_gpus
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--engine_gpus:
                componentInputParameter: pipelinechannel--engine_gpus
              recipe:
                componentInputParameter: pipelinechannel--recipe
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: validate
    inputDefinitions:
      parameters:
        pipelinechannel--critic_gpus:
          parameterType: STRING
        pipelinechannel--engine_gpus:
          parameterType: STRING
        pipelinechannel--generate_gpus:
          parameterType: STRING
        pipelinechannel--last:
          parameterType: NUMBER_INTEGER
        pipelinechannel--number:
          parameterType: NUMBER_INTEGER
        pipelinechannel--out:
          parameterType: STRING
        pipelinechannel--recipe:
          parameterType: STRING
        pipelinechannel--shards:
          parameterType: LIST
        pipelinechannel--train_gpus:
          parameterType: STRING
  comp-condition-1-3:
    dag:
      tasks:
        for-loop-2:
          componentRef:
            name: comp-for-loop-2-3
          inputs:
            parameters:
              pipelinechannel--critic_gpus:
                componentInputParameter: pipelinechannel--critic_gpus
              pipelinechannel--generate_gpus:
                componentInputParameter: pipelinechannel--generate_gpus
              pipelinechannel--last:
                componentInputParameter: pipelinechannel--last
              pipelinechannel--number:
                componentInputParameter: pipelinechannel--number
              pipelinechannel--out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--recipe:
                componentInputParameter: pipelinechannel--recipe
              pipelinechannel--shards:
                componentInputParameter: pipelinechannel--shards
          parameterIterator:
            itemInput: pipelinechannel--shards-loop-item
            items:
              inputParameter: pipelinechannel--shards
          taskInfo:
            name: shards
        pair:
          cachingOptions: {}
          componentRef:
            name: comp-pair-2
          dependentTasks:
          - for-loop-2
          inputs:
            parameters:
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              recipe:
                componentInputParameter: pipelinechannel--recipe
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: pair
        train:
          cachingOptions: {}
          componentRef:
            name: comp-train-2
          dependentTasks:
          - pair
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--train_gpus'']}}'
              gpus:
                componentInputParameter: pipelinechannel--train_gpus
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--train_gpus:
                componentInputParameter: pipelinechannel--train_gpus
              recipe:
                componentInputParameter: pipelinechannel--recipe
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: train
        validate:
          cachingOptions: {}
          componentRef:
            name: comp-validate-3
          dependentTasks:
          - train
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--engine_gpus'']}}'
              gpus:
                componentInputParameter: pipelinechannel--engine_gpus
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--engine_gpus:
                componentInputParameter: pipelinechannel--engine_gpus
              recipe:
                componentInputParameter: pipelinechannel--recipe
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: validate
    inputDefinitions:
      parameters:
        pipelinechannel--critic_gpus:
          parameterType: STRING
        pipelinechannel--engine_gpus:
          parameterType: STRING
        pipelinechannel--generate_gpus:
          parameterType: STRING
        pipelinechannel--last:
          parameterType: NUMBER_INTEGER
        pipelinechannel--number:
          parameterType: NUMBER_INTEGER
        pipelinechannel--out:
          parameterType: STRING
        pipelinechannel--recipe:
          parameterType: STRING
        pipelinechannel--shards:
          parameterType: LIST
        pipelinechannel--train_gpus:
          parameterType: STRING
  comp-condition-1-4:
    dag:
      tasks:
        for-loop-2:
          componentRef:
            name: comp-for-loop-2-4
          inputs:
            parameters:
              pipelinechannel--critic_gpus:
                componentInputParameter: pipelinechannel--critic_gpus
              pipelinechannel--generate_gpus:
                componentInputParameter: pipelinechannel--generate_gpus
              pipelinechannel--last:
                componentInputParameter: pipelinechannel--last
              pipelinechannel--number:
                componentInputParameter: pipelinechannel--number
              pipelinechannel--out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--recipe:
                componentInputParameter: pipelinechannel--recipe
              pipelinechannel--shards:
                componentInputParameter: pipelinechannel--shards
          parameterIterator:
            itemInput: pipelinechannel--shards-loop-item
            items:
              inputParameter: pipelinechannel--shards
          taskInfo:
            name: shards
        pair:
          cachingOptions: {}
          componentRef:
            name: comp-pair-3
          dependentTasks:
          - for-loop-2
          inputs:
            parameters:
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              recipe:
                componentInputParameter: pipelinechannel--recipe
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: pair
        train:
          cachingOptions: {}
          componentRef:
            name: comp-train-3
          dependentTasks:
          - pair
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--train_gpus'']}}'
              gpus:
                componentInputParameter: pipelinechannel--train_gpus
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--train_gpus:
                componentInputParameter: pipelinechannel--train_gpus
              recipe:
                componentInputParameter: pipelinechannel--recipe
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: train
        validate:
          cachingOptions: {}
          componentRef:
            name: comp-validate-4
          dependentTasks:
          - train
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--engine_gpus'']}}'
              gpus:
                componentInputParameter: pipelinechannel--engine_gpus
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--engine_gpus:
                componentInputParameter: pipelinechannel--engine_gpus
              recipe:
                componentInputParameter: pipelinechannel--recipe
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: validate
    inputDefinitions:
      parameters:
        pipelinechannel--critic_gpus:
          parameterType: STRING
        pipelinechannel--engine_gpus:
          parameterType: STRING
        pipelinechannel--generate_gpus:
          parameterType: STRING
        pipelinechannel--last:
          parameterType: NUMBER_INTEGER
        pipelinechannel--number:
          parameterType: NUMBER_INTEGER
        pipelinechannel--out:
          parameterType: STRING
        pipelinechannel--recipe:
          parameterType: STRING
        pipelinechannel--shards:
          parameterType: LIST
        pipelinechannel--train_gpus:
          parameterType: STRING
  comp-condition-1-5:
    dag:
      tasks:
        for-loop-2:
          componentRef:
            name: comp-for-loop-2-5
          inputs:
            parameters:
              pipelinechannel--critic_gpus:
                componentInputParameter: pipelinechannel--critic_gpus
              pipelinechannel--generate_gpus:
                componentInputParameter: pipelinechannel--generate_gpus
              pipelinechannel--last:
                componentInputParameter: pipelinechannel--last
              pipelinechannel--number:
                componentInputParameter: pipelinechannel--number
              pipelinechannel--out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--recipe:
                componentInputParameter: pipelinechannel--recipe
              pipelinechannel--shards:
                componentInputParameter: pipelinechannel--shards
          parameterIterator:
            itemInput: pipelinechannel--shards-loop-item
            items:
              inputParameter: pipelinechannel--shards
          taskInfo:
            name: shards
        pair:
          cachingOptions: {}
          componentRef:
            name: comp-pair-4
          dependentTasks:
          - for-loop-2
          inputs:
            parameters:
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              recipe:
                componentInputParameter: pipelinechannel--recipe
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: pair
        train:
          cachingOptions: {}
          componentRef:
            name: comp-train-4
          dependentTasks:
          - pair
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--train_gpus'']}}'
              gpus:
                componentInputParameter: pipelinechannel--train_gpus
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--train_gpus:
                componentInputParameter: pipelinechannel--train_gpus
              recipe:
                componentInputParameter: pipelinechannel--recipe
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: train
        validate:
          cachingOptions: {}
          componentRef:
            name: comp-validate-5
          dependentTasks:
          - train
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--engine_gpus'']}}'
              gpus:
                componentInputParameter: pipelinechannel--engine_gpus
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--engine_gpus:
                componentInputParameter: pipelinechannel--engine_gpus
              recipe:
                componentInputParameter: pipelinechannel--recipe
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: validate
    inputDefinitions:
      parameters:
        pipelinechannel--critic_gpus:
          parameterType: STRING
        pipelinechannel--engine_gpus:
          parameterType: STRING
        pipelinechannel--generate_gpus:
          parameterType: STRING
        pipelinechannel--last:
          parameterType: NUMBER_INTEGER
        pipelinechannel--number:
          parameterType: NUMBER_INTEGER
        pipelinechannel--out:
          parameterType: STRING
        pipelinechannel--recipe:
          parameterType: STRING
        pipelinechannel--shards:
          parameterType: LIST
        pipelinechannel--train_gpus:
          parameterType: STRING
  comp-condition-1-6:
    dag:
      tasks:
        for-loop-2:
          componentRef:
            name: comp-for-loop-2-6
          inputs:
            parameters:
              pipelinechannel--critic_gpus:
                componentInputParameter: pipelinechannel--critic_gpus
              pipelinechannel--generate_gpus:
                componentInputParameter: pipelinechannel--generate_gpus
              pipelinechannel--last:
                componentInputParameter: pipelinechannel--last
              pipelinechannel--number:
                componentInputParameter: pipelinechannel--number
              pipelinechannel--out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--recipe:
                componentInputParameter: pipelinechannel--recipe
              pipelinechannel--shards:
                componentInputParameter: pipelinechannel--shards
          parameterIterator:
            itemInput: pipelinechannel--shards-loop-item
            items:
              inputParameter: pipelinechannel--shards
          taskInfo:
            name: shards
        pair:
          cachingOptions: {}
          componentRef:
            name: comp-pair-5
          dependentTasks:
          - for-loop-2
          inputs:
            parameters:
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              recipe:
                componentInputParameter: pipelinechannel--recipe
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: pair
        train:
          cachingOptions: {}
          componentRef:
            name: comp-train-5
          dependentTasks:
          - pair
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--train_gpus'']}}'
              gpus:
                componentInputParameter: pipelinechannel--train_gpus
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--train_gpus:
                componentInputParameter: pipelinechannel--train_gpus
              recipe:
                componentInputParameter: pipelinechannel--recipe
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: train
        validate:
          cachingOptions: {}
          componentRef:
            name: comp-validate-6
          dependentTasks:
          - train
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--engine_gpus'']}}'
              gpus:
                componentInputParameter: pipelinechannel--engine_gpus
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--engine_gpus:
                componentInputParameter: pipelinechannel--engine_gpus
              recipe:
                componentInputParameter: pipelinechannel--recipe
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: validate
    inputDefinitions:
      parameters:
        pipelinechannel--critic_gpus:
          parameterType: STRING
        pipelinechannel--engine_gpus:
          parameterType: STRING
        pipelinechannel--generate_gpus:
          parameterType: STRING
        pipelinechannel--last:
          parameterType: NUMBER_INTEGER
        pipelinechannel--number:
          parameterType: NUMBER_INTEGER
        pipelinechannel--out:
          parameterType: STRING
        pipelinechannel--recipe:
          parameterType: STRING
        pipelinechannel--shards:
          parameterType: LIST
        pipelinechannel--train_gpus:
          parameterType: STRING
  comp-condition-1-7:
    dag:
      tasks:
        for-loop-2:
          componentRef:
            name: comp-for-loop-2-7
          inputs:
            parameters:
              pipelinechannel--critic_gpus:
                componentInputParameter: pipelinechannel--critic_gpus
              pipelinechannel--generate_gpus:
                componentInputParameter: pipelinechannel--generate_gpus
              pipelinechannel--last:
                componentInputParameter: pipelinechannel--last
              pipelinechannel--number:
                componentInputParameter: pipelinechannel--number
              pipelinechannel--out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--recipe:
                componentInputParameter: pipelinechannel--recipe
              pipelinechannel--shards:
                componentInputParameter: pipelinechannel--shards
          parameterIterator:
            itemInput: pipelinechannel--shards-loop-item
            items:
              inputParameter: pipelinechannel--shards
          taskInfo:
            name: shards
        pair:
          cachingOptions: {}
          componentRef:
            name: comp-pair-6
          dependentTasks:
          - for-loop-2
          inputs:
            parameters:
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              recipe:
                componentInputParameter: pipelinechannel--recipe
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: pair
        train:
          cachingOptions: {}
          componentRef:
            name: comp-train-6
          dependentTasks:
          - pair
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--train_gpus'']}}'
              gpus:
                componentInputParameter: pipelinechannel--train_gpus
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--train_gpus:
                componentInputParameter: pipelinechannel--train_gpus
              recipe:
                componentInputParameter: pipelinechannel--recipe
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: train
        validate:
          cachingOptions: {}
          componentRef:
            name: comp-validate-7
          dependentTasks:
          - train
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--engine_gpus'']}}'
              gpus:
                componentInputParameter: pipelinechannel--engine_gpus
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--engine_gpus:
                componentInputParameter: pipelinechannel--engine_gpus
              recipe:
                componentInputParameter: pipelinechannel--recipe
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: validate
    inputDefinitions:
      parameters:
        pipelinechannel--critic_gpus:
          parameterType: STRING
        pipelinechannel--engine_gpus:
          parameterType: STRING
        pipelinechannel--generate_gpus:
          parameterType: STRING
        pipelinechannel--last:
          parameterType: NUMBER_INTEGER
        pipelinechannel--number:
          parameterType: NUMBER_INTEGER
        pipelinechannel--out:
          parameterType: STRING
        pipelinechannel--recipe:
          parameterType: STRING
        pipelinechannel--shards:
          parameterType: LIST
        pipelinechannel--train_gpus:
          parameterType: STRING
  comp-critique:
    executorLabel: exec-critique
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
        shard:
          parameterType: STRING
  comp-critique-2:
    executorLabel: exec-critique-2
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
        shard:
          parameterType: STRING
  comp-critique-3:
    executorLabel: exec-critique-3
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
        shard:
          parameterType: STRING
  comp-critique-4:
    executorLabel: exec-critique-4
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
        shard:
          parameterType: STRING
  comp-critique-5:
    executorLabel: exec-critique-5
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
        shard:
          parameterType: STRING
  comp-critique-6:
    executorLabel: exec-critique-6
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
        shard:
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
        calibrate:
          cachingOptions: {}
          componentRef:
            name: comp-calibrate
          dependentTasks:
          - one-round-6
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
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: calibrate
        for-loop-2:
          componentRef:
            name: comp-for-loop-2
          dependentTasks:
          - calibrate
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
        one-round:
          cachingOptions:
            enableCache: true
          componentRef:
            name: comp-one-round
          dependentTasks:
          - validate
          inputs:
            parameters:
              critic_gpus:
                componentInputParameter: pipelinechannel--preflight-critic_gpus
              engine_gpus:
                componentInputParameter: pipelinechannel--preflight-engine_gpus
              generate_gpus:
                componentInputParameter: pipelinechannel--preflight-generate_gpus
              last:
                componentInputParameter: pipelinechannel--preflight-last_round
              number:
                runtimeValue:
                  constant: 1.0
              out:
                componentInputParameter: pipelinechannel--preflight-out_uri
              recipe:
                componentInputParameter: pipelinechannel--preflight-recipe_uri
              shards:
                componentInputParameter: pipelinechannel--preflight-shard_numbers
              train_gpus:
                componentInputParameter: pipelinechannel--preflight-train_gpus
          taskInfo:
            name: round 1
        one-round-2:
          cachingOptions:
            enableCache: true
          componentRef:
            name: comp-one-round-2
          dependentTasks:
          - one-round
          inputs:
            parameters:
              critic_gpus:
                componentInputParameter: pipelinechannel--preflight-critic_gpus
              engine_gpus:
                componentInputParameter: pipelinechannel--preflight-engine_gpus
              generate_gpus:
                componentInputParameter: pipelinechannel--preflight-generate_gpus
              last:
                componentInputParameter: pipelinechannel--preflight-last_round
              number:
                runtimeValue:
                  constant: 2.0
              out:
                componentInputParameter: pipelinechannel--preflight-out_uri
              recipe:
                componentInputParameter: pipelinechannel--preflight-recipe_uri
              shards:
                componentInputParameter: pipelinechannel--preflight-shard_numbers
              train_gpus:
                componentInputParameter: pipelinechannel--preflight-train_gpus
          taskInfo:
            name: round 2
        one-round-3:
          cachingOptions:
            enableCache: true
          componentRef:
            name: comp-one-round-3
          dependentTasks:
          - one-round-2
          inputs:
            parameters:
              critic_gpus:
                componentInputParameter: pipelinechannel--preflight-critic_gpus
              engine_gpus:
                componentInputParameter: pipelinechannel--preflight-engine_gpus
              generate_gpus:
                componentInputParameter: pipelinechannel--preflight-generate_gpus
              last:
                componentInputParameter: pipelinechannel--preflight-last_round
              number:
                runtimeValue:
                  constant: 3.0
              out:
                componentInputParameter: pipelinechannel--preflight-out_uri
              recipe:
                componentInputParameter: pipelinechannel--preflight-recipe_uri
              shards:
                componentInputParameter: pipelinechannel--preflight-shard_numbers
              train_gpus:
                componentInputParameter: pipelinechannel--preflight-train_gpus
          taskInfo:
            name: round 3
        one-round-4:
          cachingOptions:
            enableCache: true
          componentRef:
            name: comp-one-round-4
          dependentTasks:
          - one-round-3
          inputs:
            parameters:
              critic_gpus:
                componentInputParameter: pipelinechannel--preflight-critic_gpus
              engine_gpus:
                componentInputParameter: pipelinechannel--preflight-engine_gpus
              generate_gpus:
                componentInputParameter: pipelinechannel--preflight-generate_gpus
              last:
                componentInputParameter: pipelinechannel--preflight-last_round
              number:
                runtimeValue:
                  constant: 4.0
              out:
                componentInputParameter: pipelinechannel--preflight-out_uri
              recipe:
                componentInputParameter: pipelinechannel--preflight-recipe_uri
              shards:
                componentInputParameter: pipelinechannel--preflight-shard_numbers
              train_gpus:
                componentInputParameter: pipelinechannel--preflight-train_gpus
          taskInfo:
            name: round 4
        one-round-5:
          cachingOptions:
            enableCache: true
          componentRef:
            name: comp-one-round-5
          dependentTasks:
          - one-round-4
          inputs:
            parameters:
              critic_gpus:
                componentInputParameter: pipelinechannel--preflight-critic_gpus
              engine_gpus:
                componentInputParameter: pipelinechannel--preflight-engine_gpus
              generate_gpus:
                componentInputParameter: pipelinechannel--preflight-generate_gpus
              last:
                componentInputParameter: pipelinechannel--preflight-last_round
              number:
                runtimeValue:
                  constant: 5.0
              out:
                componentInputParameter: pipelinechannel--preflight-out_uri
              recipe:
                componentInputParameter: pipelinechannel--preflight-recipe_uri
              shards:
                componentInputParameter: pipelinechannel--preflight-shard_numbers
              train_gpus:
                componentInputParameter: pipelinechannel--preflight-train_gpus
          taskInfo:
            name: round 5
        one-round-6:
          cachingOptions:
            enableCache: true
          componentRef:
            name: comp-one-round-6
          dependentTasks:
          - one-round-5
          inputs:
            parameters:
              critic_gpus:
                componentInputParameter: pipelinechannel--preflight-critic_gpus
              engine_gpus:
                componentInputParameter: pipelinechannel--preflight-engine_gpus
              generate_gpus:
                componentInputParameter: pipelinechannel--preflight-generate_gpus
              last:
                componentInputParameter: pipelinechannel--preflight-last_round
              number:
                runtimeValue:
                  constant: 6.0
              out:
                componentInputParameter: pipelinechannel--preflight-out_uri
              recipe:
                componentInputParameter: pipelinechannel--preflight-recipe_uri
              shards:
                componentInputParameter: pipelinechannel--preflight-shard_numbers
              train_gpus:
                componentInputParameter: pipelinechannel--preflight-train_gpus
          taskInfo:
            name: round 6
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
        register:
          cachingOptions: {}
          componentRef:
            name: comp-register
          dependentTasks:
          - for-loop-2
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
          - warm-up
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
        warm-up:
          cachingOptions:
            enableCache: true
          componentRef:
            name: comp-warm-up
          dependentTasks:
          - prepare
          inputs:
            parameters:
              gpus:
                componentInputParameter: pipelinechannel--preflight-train_gpus
              out:
                componentInputParameter: pipelinechannel--preflight-out_uri
              recipe:
                componentInputParameter: pipelinechannel--preflight-recipe_uri
              wanted:
                componentInputParameter: pipelinechannel--preflight-warm_up
          taskInfo:
            name: warm-up
    inputDefinitions:
      parameters:
        pipelinechannel--preflight-critic_gpus:
          parameterType: STRING
        pipelinechannel--preflight-engine_gpus:
          parameterType: STRING
        pipelinechannel--preflight-generate_gpus:
          parameterType: STRING
        pipelinechannel--preflight-last_round:
          parameterType: NUMBER_INTEGER
        pipelinechannel--preflight-out_uri:
          parameterType: STRING
        pipelinechannel--preflight-recipe_uri:
          parameterType: STRING
        pipelinechannel--preflight-shard_numbers:
          parameterType: LIST
        pipelinechannel--preflight-train_gpus:
          parameterType: STRING
        pipelinechannel--preflight-warm_up:
          parameterType: BOOLEAN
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
  comp-for-loop-2-2:
    dag:
      tasks:
        critique:
          cachingOptions: {}
          componentRef:
            name: comp-critique
          dependentTasks:
          - generate
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--critic_gpus'']}}'
              gpus:
                componentInputParameter: pipelinechannel--critic_gpus
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--critic_gpus:
                componentInputParameter: pipelinechannel--critic_gpus
              recipe:
                componentInputParameter: pipelinechannel--recipe
              shard:
                componentInputParameter: pipelinechannel--shards-loop-item
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: critique
        generate:
          cachingOptions: {}
          componentRef:
            name: comp-generate
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--generate_gpus'']}}'
              gpus:
                componentInputParameter: pipelinechannel--generate_gpus
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--generate_gpus:
                componentInputParameter: pipelinechannel--generate_gpus
              recipe:
                componentInputParameter: pipelinechannel--recipe
              shard:
                componentInputParameter: pipelinechannel--shards-loop-item
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: generate
    inputDefinitions:
      parameters:
        pipelinechannel--critic_gpus:
          parameterType: STRING
        pipelinechannel--generate_gpus:
          parameterType: STRING
        pipelinechannel--last:
          parameterType: NUMBER_INTEGER
        pipelinechannel--number:
          parameterType: NUMBER_INTEGER
        pipelinechannel--out:
          parameterType: STRING
        pipelinechannel--recipe:
          parameterType: STRING
        pipelinechannel--shards:
          parameterType: LIST
        pipelinechannel--shards-loop-item:
          parameterType: STRING
  comp-for-loop-2-3:
    dag:
      tasks:
        critique:
          cachingOptions: {}
          componentRef:
            name: comp-critique-2
          dependentTasks:
          - generate
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--critic_gpus'']}}'
              gpus:
                componentInputParameter: pipelinechannel--critic_gpus
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--critic_gpus:
                componentInputParameter: pipelinechannel--critic_gpus
              recipe:
                componentInputParameter: pipelinechannel--recipe
              shard:
                componentInputParameter: pipelinechannel--shards-loop-item
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: critique
        generate:
          cachingOptions: {}
          componentRef:
            name: comp-generate-2
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--generate_gpus'']}}'
              gpus:
                componentInputParameter: pipelinechannel--generate_gpus
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--generate_gpus:
                componentInputParameter: pipelinechannel--generate_gpus
              recipe:
                componentInputParameter: pipelinechannel--recipe
              shard:
                componentInputParameter: pipelinechannel--shards-loop-item
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: generate
    inputDefinitions:
      parameters:
        pipelinechannel--critic_gpus:
          parameterType: STRING
        pipelinechannel--generate_gpus:
          parameterType: STRING
        pipelinechannel--last:
          parameterType: NUMBER_INTEGER
        pipelinechannel--number:
          parameterType: NUMBER_INTEGER
        pipelinechannel--out:
          parameterType: STRING
        pipelinechannel--recipe:
          parameterType: STRING
        pipelinechannel--shards:
          parameterType: LIST
        pipelinechannel--shards-loop-item:
          parameterType: STRING
  comp-for-loop-2-4:
    dag:
      tasks:
        critique:
          cachingOptions: {}
          componentRef:
            name: comp-critique-3
          dependentTasks:
          - generate
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--critic_gpus'']}}'
              gpus:
                componentInputParameter: pipelinechannel--critic_gpus
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--critic_gpus:
                componentInputParameter: pipelinechannel--critic_gpus
              recipe:
                componentInputParameter: pipelinechannel--recipe
              shard:
                componentInputParameter: pipelinechannel--shards-loop-item
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: critique
        generate:
          cachingOptions: {}
          componentRef:
            name: comp-generate-3
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--generate_gpus'']}}'
              gpus:
                componentInputParameter: pipelinechannel--generate_gpus
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--generate_gpus:
                componentInputParameter: pipelinechannel--generate_gpus
              recipe:
                componentInputParameter: pipelinechannel--recipe
              shard:
                componentInputParameter: pipelinechannel--shards-loop-item
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: generate
    inputDefinitions:
      parameters:
        pipelinechannel--critic_gpus:
          parameterType: STRING
        pipelinechannel--generate_gpus:
          parameterType: STRING
        pipelinechannel--last:
          parameterType: NUMBER_INTEGER
        pipelinechannel--number:
          parameterType: NUMBER_INTEGER
        pipelinechannel--out:
          parameterType: STRING
        pipelinechannel--recipe:
          parameterType: STRING
        pipelinechannel--shards:
          parameterType: LIST
        pipelinechannel--shards-loop-item:
          parameterType: STRING
  comp-for-loop-2-5:
    dag:
      tasks:
        critique:
          cachingOptions: {}
          componentRef:
            name: comp-critique-4
          dependentTasks:
          - generate
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--critic_gpus'']}}'
              gpus:
                componentInputParameter: pipelinechannel--critic_gpus
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--critic_gpus:
                componentInputParameter: pipelinechannel--critic_gpus
              recipe:
                componentInputParameter: pipelinechannel--recipe
              shard:
                componentInputParameter: pipelinechannel--shards-loop-item
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: critique
        generate:
          cachingOptions: {}
          componentRef:
            name: comp-generate-4
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--generate_gpus'']}}'
              gpus:
                componentInputParameter: pipelinechannel--generate_gpus
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--generate_gpus:
                componentInputParameter: pipelinechannel--generate_gpus
              recipe:
                componentInputParameter: pipelinechannel--recipe
              shard:
                componentInputParameter: pipelinechannel--shards-loop-item
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: generate
    inputDefinitions:
      parameters:
        pipelinechannel--critic_gpus:
          parameterType: STRING
        pipelinechannel--generate_gpus:
          parameterType: STRING
        pipelinechannel--last:
          parameterType: NUMBER_INTEGER
        pipelinechannel--number:
          parameterType: NUMBER_INTEGER
        pipelinechannel--out:
          parameterType: STRING
        pipelinechannel--recipe:
          parameterType: STRING
        pipelinechannel--shards:
          parameterType: LIST
        pipelinechannel--shards-loop-item:
          parameterType: STRING
  comp-for-loop-2-6:
    dag:
      tasks:
        critique:
          cachingOptions: {}
          componentRef:
            name: comp-critique-5
          dependentTasks:
          - generate
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--critic_gpus'']}}'
              gpus:
                componentInputParameter: pipelinechannel--critic_gpus
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--critic_gpus:
                componentInputParameter: pipelinechannel--critic_gpus
              recipe:
                componentInputParameter: pipelinechannel--recipe
              shard:
                componentInputParameter: pipelinechannel--shards-loop-item
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: critique
        generate:
          cachingOptions: {}
          componentRef:
            name: comp-generate-5
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--generate_gpus'']}}'
              gpus:
                componentInputParameter: pipelinechannel--generate_gpus
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--generate_gpus:
                componentInputParameter: pipelinechannel--generate_gpus
              recipe:
                componentInputParameter: pipelinechannel--recipe
              shard:
                componentInputParameter: pipelinechannel--shards-loop-item
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: generate
    inputDefinitions:
      parameters:
        pipelinechannel--critic_gpus:
          parameterType: STRING
        pipelinechannel--generate_gpus:
          parameterType: STRING
        pipelinechannel--last:
          parameterType: NUMBER_INTEGER
        pipelinechannel--number:
          parameterType: NUMBER_INTEGER
        pipelinechannel--out:
          parameterType: STRING
        pipelinechannel--recipe:
          parameterType: STRING
        pipelinechannel--shards:
          parameterType: LIST
        pipelinechannel--shards-loop-item:
          parameterType: STRING
  comp-for-loop-2-7:
    dag:
      tasks:
        critique:
          cachingOptions: {}
          componentRef:
            name: comp-critique-6
          dependentTasks:
          - generate
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--critic_gpus'']}}'
              gpus:
                componentInputParameter: pipelinechannel--critic_gpus
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--critic_gpus:
                componentInputParameter: pipelinechannel--critic_gpus
              recipe:
                componentInputParameter: pipelinechannel--recipe
              shard:
                componentInputParameter: pipelinechannel--shards-loop-item
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: critique
        generate:
          cachingOptions: {}
          componentRef:
            name: comp-generate-6
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--generate_gpus'']}}'
              gpus:
                componentInputParameter: pipelinechannel--generate_gpus
              number:
                componentInputParameter: pipelinechannel--number
              out:
                componentInputParameter: pipelinechannel--out
              pipelinechannel--generate_gpus:
                componentInputParameter: pipelinechannel--generate_gpus
              recipe:
                componentInputParameter: pipelinechannel--recipe
              shard:
                componentInputParameter: pipelinechannel--shards-loop-item
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
          taskInfo:
            name: generate
    inputDefinitions:
      parameters:
        pipelinechannel--critic_gpus:
          parameterType: STRING
        pipelinechannel--generate_gpus:
          parameterType: STRING
        pipelinechannel--last:
          parameterType: NUMBER_INTEGER
        pipelinechannel--number:
          parameterType: NUMBER_INTEGER
        pipelinechannel--out:
          parameterType: STRING
        pipelinechannel--recipe:
          parameterType: STRING
        pipelinechannel--shards:
          parameterType: LIST
        pipelinechannel--shards-loop-item:
          parameterType: STRING
  comp-generate:
    executorLabel: exec-generate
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
        shard:
          parameterType: STRING
  comp-generate-2:
    executorLabel: exec-generate-2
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
        shard:
          parameterType: STRING
  comp-generate-3:
    executorLabel: exec-generate-3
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
        shard:
          parameterType: STRING
  comp-generate-4:
    executorLabel: exec-generate-4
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
        shard:
          parameterType: STRING
  comp-generate-5:
    executorLabel: exec-generate-5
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
        shard:
          parameterType: STRING
  comp-generate-6:
    executorLabel: exec-generate-6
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
        shard:
          parameterType: STRING
  comp-one-round:
    dag:
      tasks:
        condition-1:
          componentRef:
            name: comp-condition-1-2
          inputs:
            parameters:
              pipelinechannel--critic_gpus:
                componentInputParameter: critic_gpus
              pipelinechannel--engine_gpus:
                componentInputParameter: engine_gpus
              pipelinechannel--generate_gpus:
                componentInputParameter: generate_gpus
              pipelinechannel--last:
                componentInputParameter: last
              pipelinechannel--number:
                componentInputParameter: number
              pipelinechannel--out:
                componentInputParameter: out
              pipelinechannel--recipe:
                componentInputParameter: recipe
              pipelinechannel--shards:
                componentInputParameter: shards
              pipelinechannel--train_gpus:
                componentInputParameter: train_gpus
          taskInfo:
            name: if the run has this round
          triggerPolicy:
            condition: int(inputs.parameter_values['pipelinechannel--number']) <=
              int(inputs.parameter_values['pipelinechannel--last'])
    inputDefinitions:
      parameters:
        critic_gpus:
          parameterType: STRING
        engine_gpus:
          parameterType: STRING
        generate_gpus:
          parameterType: STRING
        last:
          parameterType: NUMBER_INTEGER
        number:
          parameterType: NUMBER_INTEGER
        out:
          parameterType: STRING
        recipe:
          parameterType: STRING
        shards:
          parameterType: LIST
        train_gpus:
          parameterType: STRING
  comp-one-round-2:
    dag:
      tasks:
        condition-1:
          componentRef:
            name: comp-condition-1-3
          inputs:
            parameters:
              pipelinechannel--critic_gpus:
                componentInputParameter: critic_gpus
              pipelinechannel--engine_gpus:
                componentInputParameter: engine_gpus
              pipelinechannel--generate_gpus:
                componentInputParameter: generate_gpus
              pipelinechannel--last:
                componentInputParameter: last
              pipelinechannel--number:
                componentInputParameter: number
              pipelinechannel--out:
                componentInputParameter: out
              pipelinechannel--recipe:
                componentInputParameter: recipe
              pipelinechannel--shards:
                componentInputParameter: shards
              pipelinechannel--train_gpus:
                componentInputParameter: train_gpus
          taskInfo:
            name: if the run has this round
          triggerPolicy:
            condition: int(inputs.parameter_values['pipelinechannel--number']) <=
              int(inputs.parameter_values['pipelinechannel--last'])
    inputDefinitions:
      parameters:
        critic_gpus:
          parameterType: STRING
        engine_gpus:
          parameterType: STRING
        generate_gpus:
          parameterType: STRING
        last:
          parameterType: NUMBER_INTEGER
        number:
          parameterType: NUMBER_INTEGER
        out:
          parameterType: STRING
        recipe:
          parameterType: STRING
        shards:
          parameterType: LIST
        train_gpus:
          parameterType: STRING
  comp-one-round-3:
    dag:
      tasks:
        condition-1:
          componentRef:
            name: comp-condition-1-4
          inputs:
            parameters:
              pipelinechannel--critic_gpus:
                componentInputParameter: critic_gpus
              pipelinechannel--engine_gpus:
                componentInputParameter: engine_gpus
              pipelinechannel--generate_gpus:
                componentInputParameter: generate_gpus
              pipelinechannel--last:
                componentInputParameter: last
              pipelinechannel--number:
                componentInputParameter: number
              pipelinechannel--out:
                componentInputParameter: out
              pipelinechannel--recipe:
                componentInputParameter: recipe
              pipelinechannel--shards:
                componentInputParameter: shards
              pipelinechannel--train_gpus:
                componentInputParameter: train_gpus
          taskInfo:
            name: if the run has this round
          triggerPolicy:
            condition: int(inputs.parameter_values['pipelinechannel--number']) <=
              int(inputs.parameter_values['pipelinechannel--last'])
    inputDefinitions:
      parameters:
        critic_gpus:
          parameterType: STRING
        engine_gpus:
          parameterType: STRING
        generate_gpus:
          parameterType: STRING
        last:
          parameterType: NUMBER_INTEGER
        number:
          parameterType: NUMBER_INTEGER
        out:
          parameterType: STRING
        recipe:
          parameterType: STRING
        shards:
          parameterType: LIST
        train_gpus:
          parameterType: STRING
  comp-one-round-4:
    dag:
      tasks:
        condition-1:
          componentRef:
            name: comp-condition-1-5
          inputs:
            parameters:
              pipelinechannel--critic_gpus:
                componentInputParameter: critic_gpus
              pipelinechannel--engine_gpus:
                componentInputParameter: engine_gpus
              pipelinechannel--generate_gpus:
                componentInputParameter: generate_gpus
              pipelinechannel--last:
                componentInputParameter: last
              pipelinechannel--number:
                componentInputParameter: number
              pipelinechannel--out:
                componentInputParameter: out
              pipelinechannel--recipe:
                componentInputParameter: recipe
              pipelinechannel--shards:
                componentInputParameter: shards
              pipelinechannel--train_gpus:
                componentInputParameter: train_gpus
          taskInfo:
            name: if the run has this round
          triggerPolicy:
            condition: int(inputs.parameter_values['pipelinechannel--number']) <=
              int(inputs.parameter_values['pipelinechannel--last'])
    inputDefinitions:
      parameters:
        critic_gpus:
          parameterType: STRING
        engine_gpus:
          parameterType: STRING
        generate_gpus:
          parameterType: STRING
        last:
          parameterType: NUMBER_INTEGER
        number:
          parameterType: NUMBER_INTEGER
        out:
          parameterType: STRING
        recipe:
          parameterType: STRING
        shards:
          parameterType: LIST
        train_gpus:
          parameterType: STRING
  comp-one-round-5:
    dag:
      tasks:
        condition-1:
          componentRef:
            name: comp-condition-1-6
          inputs:
            parameters:
              pipelinechannel--critic_gpus:
                componentInputParameter: critic_gpus
              pipelinechannel--engine_gpus:
                componentInputParameter: engine_gpus
              pipelinechannel--generate_gpus:
                componentInputParameter: generate_gpus
              pipelinechannel--last:
                componentInputParameter: last
              pipelinechannel--number:
                componentInputParameter: number
              pipelinechannel--out:
                componentInputParameter: out
              pipelinechannel--recipe:
                componentInputParameter: recipe
              pipelinechannel--shards:
                componentInputParameter: shards
              pipelinechannel--train_gpus:
                componentInputParameter: train_gpus
          taskInfo:
            name: if the run has this round
          triggerPolicy:
            condition: int(inputs.parameter_values['pipelinechannel--number']) <=
              int(inputs.parameter_values['pipelinechannel--last'])
    inputDefinitions:
      parameters:
        critic_gpus:
          parameterType: STRING
        engine_gpus:
          parameterType: STRING
        generate_gpus:
          parameterType: STRING
        last:
          parameterType: NUMBER_INTEGER
        number:
          parameterType: NUMBER_INTEGER
        out:
          parameterType: STRING
        recipe:
          parameterType: STRING
        shards:
          parameterType: LIST
        train_gpus:
          parameterType: STRING
  comp-one-round-6:
    dag:
      tasks:
        condition-1:
          componentRef:
            name: comp-condition-1-7
          inputs:
            parameters:
              pipelinechannel--critic_gpus:
                componentInputParameter: critic_gpus
              pipelinechannel--engine_gpus:
                componentInputParameter: engine_gpus
              pipelinechannel--generate_gpus:
                componentInputParameter: generate_gpus
              pipelinechannel--last:
                componentInputParameter: last
              pipelinechannel--number:
                componentInputParameter: number
              pipelinechannel--out:
                componentInputParameter: out
              pipelinechannel--recipe:
                componentInputParameter: recipe
              pipelinechannel--shards:
                componentInputParameter: shards
              pipelinechannel--train_gpus:
                componentInputParameter: train_gpus
          taskInfo:
            name: if the run has this round
          triggerPolicy:
            condition: int(inputs.parameter_values['pipelinechannel--number']) <=
              int(inputs.parameter_values['pipelinechannel--last'])
    inputDefinitions:
      parameters:
        critic_gpus:
          parameterType: STRING
        engine_gpus:
          parameterType: STRING
        generate_gpus:
          parameterType: STRING
        last:
          parameterType: NUMBER_INTEGER
        number:
          parameterType: NUMBER_INTEGER
        out:
          parameterType: STRING
        recipe:
          parameterType: STRING
        shards:
          parameterType: LIST
        train_gpus:
          parameterType: STRING
  comp-pair:
    executorLabel: exec-pair
    inputDefinitions:
      parameters:
        number:
          parameterType: NUMBER_INTEGER
        out:
          parameterType: STRING
        recipe:
          parameterType: STRING
  comp-pair-2:
    executorLabel: exec-pair-2
    inputDefinitions:
      parameters:
        number:
          parameterType: NUMBER_INTEGER
        out:
          parameterType: STRING
        recipe:
          parameterType: STRING
  comp-pair-3:
    executorLabel: exec-pair-3
    inputDefinitions:
      parameters:
        number:
          parameterType: NUMBER_INTEGER
        out:
          parameterType: STRING
        recipe:
          parameterType: STRING
  comp-pair-4:
    executorLabel: exec-pair-4
    inputDefinitions:
      parameters:
        number:
          parameterType: NUMBER_INTEGER
        out:
          parameterType: STRING
        recipe:
          parameterType: STRING
  comp-pair-5:
    executorLabel: exec-pair-5
    inputDefinitions:
      parameters:
        number:
          parameterType: NUMBER_INTEGER
        out:
          parameterType: STRING
        recipe:
          parameterType: STRING
  comp-pair-6:
    executorLabel: exec-pair-6
    inputDefinitions:
      parameters:
        number:
          parameterType: NUMBER_INTEGER
        out:
          parameterType: STRING
        recipe:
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
  comp-register:
    executorLabel: exec-register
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
  comp-sft:
    executorLabel: exec-sft
    inputDefinitions:
      parameters:
        gpus:
          parameterType: STRING
        out:
          parameterType: STRING
        recipe:
          parameterType: STRING
  comp-train:
    executorLabel: exec-train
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
  comp-train-2:
    executorLabel: exec-train-2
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
  comp-train-3:
    executorLabel: exec-train-3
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
  comp-train-4:
    executorLabel: exec-train-4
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
  comp-train-5:
    executorLabel: exec-train-5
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
  comp-train-6:
    executorLabel: exec-train-6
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
  comp-validate-2:
    executorLabel: exec-validate-2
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
  comp-validate-3:
    executorLabel: exec-validate-3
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
  comp-validate-4:
    executorLabel: exec-validate-4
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
  comp-validate-5:
    executorLabel: exec-validate-5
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
  comp-validate-6:
    executorLabel: exec-validate-6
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
  comp-validate-7:
    executorLabel: exec-validate-7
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
  comp-warm-up:
    dag:
      tasks:
        condition-1:
          componentRef:
            name: comp-condition-1
          inputs:
            parameters:
              pipelinechannel--gpus:
                componentInputParameter: gpus
              pipelinechannel--out:
                componentInputParameter: out
              pipelinechannel--recipe:
                componentInputParameter: recipe
              pipelinechannel--wanted:
                componentInputParameter: wanted
          taskInfo:
            name: if the recipe has SFT
          triggerPolicy:
            condition: inputs.parameter_values['pipelinechannel--wanted'] == true
    inputDefinitions:
      parameters:
        gpus:
          parameterType: STRING
        out:
          parameterType: STRING
        recipe:
          parameterType: STRING
        wanted:
          parameterType: BOOLEAN
deploymentSpec:
  executors:
    exec-calibrate:
      container:
        args:
        - '{{$.inputs.parameters[''recipe'']}}'
        - --out
        - '{{$.inputs.parameters[''out'']}}'
        command:
        - caspo
        - stage
        - calibrate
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
    exec-critique:
      container:
        args:
        - '{{$.inputs.parameters[''recipe'']}}'
        - --out
        - '{{$.inputs.parameters[''out'']}}'
        - --round
        - '{{$.inputs.parameters[''number'']}}'
        - --shard
        - '{{$.inputs.parameters[''shard'']}}'
        command:
        - caspo
        - stage
        - critique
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
        image: registry.example.com/ml/caspo-critic:0.1.0
        resources:
          accelerator:
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--critic_gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 16.0
          memoryLimit: 137.438953472
          memoryRequest: 137.438953472
          resourceCpuRequest: '16'
          resourceMemoryLimit: 128Gi
          resourceMemoryRequest: 128Gi
    exec-critique-2:
      container:
        args:
        - '{{$.inputs.parameters[''recipe'']}}'
        - --out
        - '{{$.inputs.parameters[''out'']}}'
        - --round
        - '{{$.inputs.parameters[''number'']}}'
        - --shard
        - '{{$.inputs.parameters[''shard'']}}'
        command:
        - caspo
        - stage
        - critique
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
        image: registry.example.com/ml/caspo-critic:0.1.0
        resources:
          accelerator:
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--critic_gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 16.0
          memoryLimit: 137.438953472
          memoryRequest: 137.438953472
          resourceCpuRequest: '16'
          resourceMemoryLimit: 128Gi
          resourceMemoryRequest: 128Gi
    exec-critique-3:
      container:
        args:
        - '{{$.inputs.parameters[''recipe'']}}'
        - --out
        - '{{$.inputs.parameters[''out'']}}'
        - --round
        - '{{$.inputs.parameters[''number'']}}'
        - --shard
        - '{{$.inputs.parameters[''shard'']}}'
        command:
        - caspo
        - stage
        - critique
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
        image: registry.example.com/ml/caspo-critic:0.1.0
        resources:
          accelerator:
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--critic_gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 16.0
          memoryLimit: 137.438953472
          memoryRequest: 137.438953472
          resourceCpuRequest: '16'
          resourceMemoryLimit: 128Gi
          resourceMemoryRequest: 128Gi
    exec-critique-4:
      container:
        args:
        - '{{$.inputs.parameters[''recipe'']}}'
        - --out
        - '{{$.inputs.parameters[''out'']}}'
        - --round
        - '{{$.inputs.parameters[''number'']}}'
        - --shard
        - '{{$.inputs.parameters[''shard'']}}'
        command:
        - caspo
        - stage
        - critique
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
        image: registry.example.com/ml/caspo-critic:0.1.0
        resources:
          accelerator:
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--critic_gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 16.0
          memoryLimit: 137.438953472
          memoryRequest: 137.438953472
          resourceCpuRequest: '16'
          resourceMemoryLimit: 128Gi
          resourceMemoryRequest: 128Gi
    exec-critique-5:
      container:
        args:
        - '{{$.inputs.parameters[''recipe'']}}'
        - --out
        - '{{$.inputs.parameters[''out'']}}'
        - --round
        - '{{$.inputs.parameters[''number'']}}'
        - --shard
        - '{{$.inputs.parameters[''shard'']}}'
        command:
        - caspo
        - stage
        - critique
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
        image: registry.example.com/ml/caspo-critic:0.1.0
        resources:
          accelerator:
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--critic_gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 16.0
          memoryLimit: 137.438953472
          memoryRequest: 137.438953472
          resourceCpuRequest: '16'
          resourceMemoryLimit: 128Gi
          resourceMemoryRequest: 128Gi
    exec-critique-6:
      container:
        args:
        - '{{$.inputs.parameters[''recipe'']}}'
        - --out
        - '{{$.inputs.parameters[''out'']}}'
        - --round
        - '{{$.inputs.parameters[''number'']}}'
        - --shard
        - '{{$.inputs.parameters[''shard'']}}'
        command:
        - caspo
        - stage
        - critique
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
        image: registry.example.com/ml/caspo-critic:0.1.0
        resources:
          accelerator:
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--critic_gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 16.0
          memoryLimit: 137.438953472
          memoryRequest: 137.438953472
          resourceCpuRequest: '16'
          resourceMemoryLimit: 128Gi
          resourceMemoryRequest: 128Gi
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
    exec-generate:
      container:
        args:
        - '{{$.inputs.parameters[''recipe'']}}'
        - --out
        - '{{$.inputs.parameters[''out'']}}'
        - --round
        - '{{$.inputs.parameters[''number'']}}'
        - --shard
        - '{{$.inputs.parameters[''shard'']}}'
        command:
        - caspo
        - stage
        - generate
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
        image: registry.example.com/ml/caspo-generate:0.1.0
        resources:
          accelerator:
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--generate_gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 16.0
          memoryLimit: 137.438953472
          memoryRequest: 137.438953472
          resourceCpuRequest: '16'
          resourceMemoryLimit: 128Gi
          resourceMemoryRequest: 128Gi
    exec-generate-2:
      container:
        args:
        - '{{$.inputs.parameters[''recipe'']}}'
        - --out
        - '{{$.inputs.parameters[''out'']}}'
        - --round
        - '{{$.inputs.parameters[''number'']}}'
        - --shard
        - '{{$.inputs.parameters[''shard'']}}'
        command:
        - caspo
        - stage
        - generate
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
        image: registry.example.com/ml/caspo-generate:0.1.0
        resources:
          accelerator:
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--generate_gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 16.0
          memoryLimit: 137.438953472
          memoryRequest: 137.438953472
          resourceCpuRequest: '16'
          resourceMemoryLimit: 128Gi
          resourceMemoryRequest: 128Gi
    exec-generate-3:
      container:
        args:
        - '{{$.inputs.parameters[''recipe'']}}'
        - --out
        - '{{$.inputs.parameters[''out'']}}'
        - --round
        - '{{$.inputs.parameters[''number'']}}'
        - --shard
        - '{{$.inputs.parameters[''shard'']}}'
        command:
        - caspo
        - stage
        - generate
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
        image: registry.example.com/ml/caspo-generate:0.1.0
        resources:
          accelerator:
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--generate_gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 16.0
          memoryLimit: 137.438953472
          memoryRequest: 137.438953472
          resourceCpuRequest: '16'
          resourceMemoryLimit: 128Gi
          resourceMemoryRequest: 128Gi
    exec-generate-4:
      container:
        args:
        - '{{$.inputs.parameters[''recipe'']}}'
        - --out
        - '{{$.inputs.parameters[''out'']}}'
        - --round
        - '{{$.inputs.parameters[''number'']}}'
        - --shard
        - '{{$.inputs.parameters[''shard'']}}'
        command:
        - caspo
        - stage
        - generate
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
        image: registry.example.com/ml/caspo-generate:0.1.0
        resources:
          accelerator:
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--generate_gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 16.0
          memoryLimit: 137.438953472
          memoryRequest: 137.438953472
          resourceCpuRequest: '16'
          resourceMemoryLimit: 128Gi
          resourceMemoryRequest: 128Gi
    exec-generate-5:
      container:
        args:
        - '{{$.inputs.parameters[''recipe'']}}'
        - --out
        - '{{$.inputs.parameters[''out'']}}'
        - --round
        - '{{$.inputs.parameters[''number'']}}'
        - --shard
        - '{{$.inputs.parameters[''shard'']}}'
        command:
        - caspo
        - stage
        - generate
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
        image: registry.example.com/ml/caspo-generate:0.1.0
        resources:
          accelerator:
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--generate_gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 16.0
          memoryLimit: 137.438953472
          memoryRequest: 137.438953472
          resourceCpuRequest: '16'
          resourceMemoryLimit: 128Gi
          resourceMemoryRequest: 128Gi
    exec-generate-6:
      container:
        args:
        - '{{$.inputs.parameters[''recipe'']}}'
        - --out
        - '{{$.inputs.parameters[''out'']}}'
        - --round
        - '{{$.inputs.parameters[''number'']}}'
        - --shard
        - '{{$.inputs.parameters[''shard'']}}'
        command:
        - caspo
        - stage
        - generate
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
        image: registry.example.com/ml/caspo-generate:0.1.0
        resources:
          accelerator:
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--generate_gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 16.0
          memoryLimit: 137.438953472
          memoryRequest: 137.438953472
          resourceCpuRequest: '16'
          resourceMemoryLimit: 128Gi
          resourceMemoryRequest: 128Gi
    exec-pair:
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
        - pair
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
    exec-pair-2:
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
        - pair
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
    exec-pair-3:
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
        - pair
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
    exec-pair-4:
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
        - pair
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
    exec-pair-5:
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
        - pair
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
    exec-pair-6:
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
        - pair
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
    exec-register:
      container:
        args:
        - '{{$.inputs.parameters[''recipe'']}}'
        - --out
        - '{{$.inputs.parameters[''out'']}}'
        command:
        - caspo
        - stage
        - register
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
    exec-sft:
      container:
        args:
        - '{{$.inputs.parameters[''recipe'']}}'
        - --out
        - '{{$.inputs.parameters[''out'']}}'
        command:
        - caspo
        - stage
        - sft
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
        image: registry.example.com/ml/caspo-train:0.1.0
        resources:
          accelerator:
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 24.0
          memoryLimit: 343.59738368
          memoryRequest: 343.59738368
          resourceCpuRequest: '24'
          resourceMemoryLimit: 320Gi
          resourceMemoryRequest: 320Gi
    exec-train:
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
        - train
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
        image: registry.example.com/ml/caspo-train:0.1.0
        resources:
          accelerator:
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--train_gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 24.0
          memoryLimit: 343.59738368
          memoryRequest: 343.59738368
          resourceCpuRequest: '24'
          resourceMemoryLimit: 320Gi
          resourceMemoryRequest: 320Gi
    exec-train-2:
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
        - train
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
        image: registry.example.com/ml/caspo-train:0.1.0
        resources:
          accelerator:
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--train_gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 24.0
          memoryLimit: 343.59738368
          memoryRequest: 343.59738368
          resourceCpuRequest: '24'
          resourceMemoryLimit: 320Gi
          resourceMemoryRequest: 320Gi
    exec-train-3:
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
        - train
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
        image: registry.example.com/ml/caspo-train:0.1.0
        resources:
          accelerator:
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--train_gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 24.0
          memoryLimit: 343.59738368
          memoryRequest: 343.59738368
          resourceCpuRequest: '24'
          resourceMemoryLimit: 320Gi
          resourceMemoryRequest: 320Gi
    exec-train-4:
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
        - train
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
        image: registry.example.com/ml/caspo-train:0.1.0
        resources:
          accelerator:
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--train_gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 24.0
          memoryLimit: 343.59738368
          memoryRequest: 343.59738368
          resourceCpuRequest: '24'
          resourceMemoryLimit: 320Gi
          resourceMemoryRequest: 320Gi
    exec-train-5:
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
        - train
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
        image: registry.example.com/ml/caspo-train:0.1.0
        resources:
          accelerator:
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--train_gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 24.0
          memoryLimit: 343.59738368
          memoryRequest: 343.59738368
          resourceCpuRequest: '24'
          resourceMemoryLimit: 320Gi
          resourceMemoryRequest: 320Gi
    exec-train-6:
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
        - train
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
        image: registry.example.com/ml/caspo-train:0.1.0
        resources:
          accelerator:
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--train_gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 24.0
          memoryLimit: 343.59738368
          memoryRequest: 343.59738368
          resourceCpuRequest: '24'
          resourceMemoryLimit: 320Gi
          resourceMemoryRequest: 320Gi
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
    exec-validate-2:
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
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--engine_gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 16.0
          memoryLimit: 137.438953472
          memoryRequest: 137.438953472
          resourceCpuRequest: '16'
          resourceMemoryLimit: 128Gi
          resourceMemoryRequest: 128Gi
    exec-validate-3:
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
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--engine_gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 16.0
          memoryLimit: 137.438953472
          memoryRequest: 137.438953472
          resourceCpuRequest: '16'
          resourceMemoryLimit: 128Gi
          resourceMemoryRequest: 128Gi
    exec-validate-4:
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
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--engine_gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 16.0
          memoryLimit: 137.438953472
          memoryRequest: 137.438953472
          resourceCpuRequest: '16'
          resourceMemoryLimit: 128Gi
          resourceMemoryRequest: 128Gi
    exec-validate-5:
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
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--engine_gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 16.0
          memoryLimit: 137.438953472
          memoryRequest: 137.438953472
          resourceCpuRequest: '16'
          resourceMemoryLimit: 128Gi
          resourceMemoryRequest: 128Gi
    exec-validate-6:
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
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--engine_gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 16.0
          memoryLimit: 137.438953472
          memoryRequest: 137.438953472
          resourceCpuRequest: '16'
          resourceMemoryLimit: 128Gi
          resourceMemoryRequest: 128Gi
    exec-validate-7:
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
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--engine_gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 16.0
          memoryLimit: 137.438953472
          memoryRequest: 137.438953472
          resourceCpuRequest: '16'
          resourceMemoryLimit: 128Gi
          resourceMemoryRequest: 128Gi
pipelineInfo:
  description: Trains a model with CASPO, evaluates it and registers it. An empty
    or zero field keeps the recipe's value.
  name: caspo-train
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
            pipelinechannel--preflight-critic_gpus:
              taskOutputParameter:
                outputParameterKey: critic_gpus
                producerTask: preflight
            pipelinechannel--preflight-engine_gpus:
              taskOutputParameter:
                outputParameterKey: engine_gpus
                producerTask: preflight
            pipelinechannel--preflight-generate_gpus:
              taskOutputParameter:
                outputParameterKey: generate_gpus
                producerTask: preflight
            pipelinechannel--preflight-last_round:
              taskOutputParameter:
                outputParameterKey: last_round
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
            pipelinechannel--preflight-train_gpus:
              taskOutputParameter:
                outputParameterKey: train_gpus
                producerTask: preflight
            pipelinechannel--preflight-warm_up:
              taskOutputParameter:
                outputParameterKey: warm_up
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
            critic:
              componentInputParameter: critic
            evaluate_only:
              runtimeValue:
                constant: false
            experiment:
              componentInputParameter: experiment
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
            register_as:
              componentInputParameter: register_as
            rounds:
              componentInputParameter: rounds
            run_id:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
            shards:
              componentInputParameter: shards
            train_data:
              componentInputParameter: train_data
        taskInfo:
          name: preflight
  inputDefinitions:
    parameters:
      benchmarks:
        defaultValue: ''
        description: 'Test sets, separated by commas: names or s3:// files.'
        isOptional: true
        parameterType: STRING
      critic:
        defaultValue: ''
        description: 'Who labels the steps: forks, judge, rollout, reference or prm.'
        isOptional: true
        parameterType: STRING
      experiment:
        defaultValue: ''
        description: The MLflow experiment.
        isOptional: true
        parameterType: STRING
      gpus:
        defaultValue: 0.0
        description: GPUs for each GPU pod.
        isOptional: true
        parameterType: NUMBER_INTEGER
      model:
        defaultValue: ''
        description: 'The model to start from: a hub id, an s3:// folder or models:/NAME@ALIAS.'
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
          train.beta=0.2 seed=1.
        isOptional: true
        parameterType: STRING
      recipe:
        defaultValue: qwen2.5-math-7b
        description: A shipped recipe's name, or the s3:// URI of your own.
        isOptional: true
        parameterType: STRING
      register_as:
        defaultValue: ''
        description: The model's name in the MLflow registry. By default the recipe's
          name.
        isOptional: true
        parameterType: STRING
      rounds:
        defaultValue: 0.0
        description: Rounds of preference training, up to 6.
        isOptional: true
        parameterType: NUMBER_INTEGER
      shards:
        defaultValue: 0.0
        description: Pods that share generation, critique and evaluation.
        isOptional: true
        parameterType: NUMBER_INTEGER
      train_data:
        defaultValue: ''
        description: 'Problems with answers: an s3:// file or a hub id.'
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
        exec-critique:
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
        exec-critique-2:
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
        exec-critique-3:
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
        exec-critique-4:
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
        exec-critique-5:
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
        exec-critique-6:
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
        exec-generate:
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
        exec-generate-2:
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
        exec-generate-3:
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
        exec-generate-4:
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
        exec-generate-5:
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
        exec-generate-6:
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
        exec-pair:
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
        exec-pair-2:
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
        exec-pair-3:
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
        exec-pair-4:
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
        exec-pair-5:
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
        exec-pair-6:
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
        exec-register:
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
        exec-sft:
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
        exec-train:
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
        exec-train-2:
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
        exec-train-3:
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
        exec-train-4:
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
        exec-train-5:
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
        exec-train-6:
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
        exec-validate-2:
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
        exec-validate-3:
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
        exec-validate-4:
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
        exec-validate-5:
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
        exec-validate-6:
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
        exec-validate-7:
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
