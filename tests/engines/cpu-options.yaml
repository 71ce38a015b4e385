# The value of engine.options with which each engine's CUDA wheel runs on a CPU, given the shims.
sglang:
  attention_backend: torch_native
  max_total_tokens: 16384
  sleep_on_idle: true
vllm:
  enforce_eager: true
  kv_cache_memory_bytes: 268435456
  compilation_config: {custom_ops: [none]}
  kernel_config: {enable_jit_warmup: false}
