"""For tests only: a vLLM plugin with plain torch in place of the C++ operators that its CUDA wheel lacks, and of sleep.

A cache is [blocks, heads, tokens in a block, head size].
"""

from itertools import pairwise

import torch


def store(keys, values, key_cache, value_cache, slots, *_, **__):
    (tokens,) = torch.nonzero(slots >= 0, as_tuple=True)
    block_size = key_cache.size(2)
    place = (slots[tokens] // block_size, slice(None), slots[tokens] % block_size)
    key_cache[place], value_cache[place] = keys[tokens], values[tokens]


def attend(*, query, key_cache, value_cache, output, query_start_loc, seq_lens, scale, block_table, **_):
    block_size = key_cache.size(2)
    for (start, end), length, blocks in zip(
        pairwise(query_start_loc.tolist()), seq_lens.tolist(), block_table.long(), strict=False
    ):
        positions = torch.arange(length)
        place = (blocks[positions // block_size], slice(None), positions % block_size)
        visible = torch.ones(end - start, length, dtype=torch.bool).tril(length - (end - start))
        by_head = [part.transpose(0, 1) for part in (query[start:end], key_cache[place], value_cache[place])]
        mixed = torch.nn.functional.scaled_dot_product_attention(*by_head, visible, scale=scale, enable_gqa=True)
        output[start:end] = mixed.transpose(0, 1)


def sleep(worker, level=1):
    """A CPU worker's own does nothing. This frees nothing either, but loses what a GPU's sleep loses."""
    assert level == 2
    for weight in worker.model_runner.get_model().parameters():
        weight.data.fill_(torch.nan)
    for cache in worker.model_runner.kv_caches:
        cache.data.fill_(torch.nan)


def register():
    from vllm import _cpu_ops
    from vllm.platforms.cpu import CpuPlatform
    from vllm.v1.sample.ops import topk_topp_sampler
    from vllm.v1.worker.cpu_worker import CPUWorker

    CpuPlatform.is_sleep_mode_available = lambda _: True
    CPUWorker.sleep = sleep
    torch.ops._C.init_cpu_memory_env = lambda *_: None
    _cpu_ops.cpu_attn_get_scheduler_metadata = lambda **_: None
    _cpu_ops.cpu_attn_reshape_and_cache = store
    _cpu_ops.cpu_attention_with_kv_cache = attend
    topk_topp_sampler.apply_top_k_top_p_cpu = topk_topp_sampler.apply_top_k_top_p_pytorch
