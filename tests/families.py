"""A tiny model of each family, with the features that set it apart, and the path that it should take."""

from copy import deepcopy

from tests.tiny import EOS, make_model

FAST, GENERAL = "fast", "general"

WIDTH = {"head_dim": 16}
WINDOWS = WIDTH | {"layer_types": ["sliding_attention", "full_attention"], "sliding_window": 6}
EXPERTS = {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 32}
LOCAL_EXPERTS = {"num_local_experts": 4, "num_experts_per_tok": 2, "intermediate_size": 32}
DELTA_NET = WIDTH | {
    "layer_types": ["linear_attention", "full_attention"],
    "linear_key_head_dim": 8,
    "linear_value_head_dim": 8,
    "linear_num_key_heads": 2,
    "linear_num_value_heads": 2,
}
LATENT = {
    "num_key_value_heads": 4,
    "q_lora_rank": 16,
    "kv_lora_rank": 16,
    "qk_rope_head_dim": 8,
    "qk_nope_head_dim": 8,
    "v_head_dim": 8,
    "n_routed_experts": 4,
    "num_experts_per_tok": 2,
    "moe_intermediate_size": 32,
    "n_group": 2,
    "topk_group": 1,
    "first_k_dense_replace": 1,
}
LLAMA_4 = WIDTH | LOCAL_EXPERTS | {"intermediate_size_mlp": 64, "no_rope_layers": [1, 0], "num_experts_per_tok": 1}
GEMMA_4 = WINDOWS | {
    "final_logit_softcapping": 3.0,
    "pad_token_id": EOS,
    "global_head_dim": 32,
    "vocab_size_per_layer_input": 448,
    "hidden_size_per_layer_input": 8,
}
LONG_ROPE = {
    "original_max_position_embeddings": 16,
    "rope_parameters": {
        "rope_type": "longrope",
        "rope_theta": 10000.0,
        "short_factor": [1.0] * 8,
        "long_factor": [1.0 + 3 * place for place in range(8)],
    },
}
SCALED_BY_POSITION = {
    "rope_parameters": {
        "rope_type": "yarn",
        "rope_theta": 10000.0,
        "factor": 32.0,
        "original_max_position_embeddings": 16,
        "llama_4_scaling_beta": 0.3,
    }
}
_TOWER = {"hidden_size": 16, "intermediate_size": 16}
_PATCHES = _TOWER | {"num_hidden_layers": 1, "num_attention_heads": 2, "image_size": 28, "patch_size": 14}
_QWEN_TOWER = _TOWER | {"depth": 1, "num_heads": 2, "out_hidden_size": 64, "patch_size": 4}
_GEMMA_4_TOWER = _PATCHES | {"num_key_value_heads": 2, "head_dim": 8, "position_embedding_size": 16}
_SECTIONS = {"rope_parameters": {"rope_type": "default", "rope_theta": 10000.0, "mrope_section": [4, 2, 2]}}


def _inside(wrapper, tower, **settings):
    return {"wrapper": (wrapper, {"vision_config": tower, **settings})}


FAMILIES = {
    "Llama": (FAST, "llama", {}),
    "Qwen2": (FAST, "qwen2", {}),
    "Qwen3": (FAST, "qwen3", WIDTH),
    "Qwen3-MoE": (FAST, "qwen3_moe", WIDTH | EXPERTS),
    "Qwen3-VL": (FAST, "qwen3_vl_text", WIDTH | _SECTIONS | _inside("qwen3_vl", _QWEN_TOWER)),
    "Mistral": (FAST, "mistral", {"sliding_window": 6}),
    "Mixtral": (FAST, "mixtral", LOCAL_EXPERTS),
    "Ministral 3": (FAST, "ministral3", WIDTH | SCALED_BY_POSITION | _inside("mistral3", _PATCHES | {"head_dim": 8})),
    "Gemma 2": (FAST, "gemma2", WINDOWS | {"attn_logit_softcapping": 0.5, "final_logit_softcapping": 3.0}),
    "Gemma 3": (FAST, "gemma3_text", WINDOWS | _inside("gemma3", _PATCHES, mm_tokens_per_image=4)),
    "Granite": (FAST, "granite", {"logits_scaling": 4.0, "residual_multiplier": 0.5}),
    "Cohere": (FAST, "cohere", {"logit_scale": 0.25}),
    "OLMo 3": (FAST, "olmo3", WINDOWS),
    "SmolLM3": (FAST, "smollm3", {"no_rope_layers": [1, 0]}),
    "GLM-4": (FAST, "glm4", WIDTH),
    "Phi-4": (FAST, "phi3", {}),
    "GPT-2": (FAST, "gpt2", {"num_key_value_heads": ..., "resid_pdrop": 0.0, "embd_pdrop": 0.0, "attn_pdrop": 0.0}),
    "Phi-4-mini": (GENERAL, "phi3", LONG_ROPE),
    "Qwen3.5": (GENERAL, "qwen3_5_text", DELTA_NET | _inside("qwen3_5", _QWEN_TOWER)),
    "Qwen3-Next": (GENERAL, "qwen3_next", DELTA_NET | EXPERTS | {"shared_expert_intermediate_size": 32}),
    "Gemma 4": (GENERAL, "gemma4_text", GEMMA_4 | _inside("gemma4", _GEMMA_4_TOWER)),
    "gpt-oss": (GENERAL, "gpt_oss", WINDOWS | LOCAL_EXPERTS),
    "DeepSeek-V3": (GENERAL, "deepseek_v3", LATENT),
    "Llama 4": (GENERAL, "llama4_text", LLAMA_4 | {"attention_chunk_size": 12, "floor_scale": 10}),
    "LFM2": (GENERAL, "lfm2", {"layer_types": ["conv", "full_attention"]}),
    "Mamba": (GENERAL, "mamba", {"state_size": 4}),
    "BLOOM": (GENERAL, "bloom", {"max_position_embeddings": ..., "num_key_value_heads": ...}),
}


def make_family(folder, name, **changes):
    _, kind, settings = FAMILIES[name]
    return make_model(folder, kind, **deepcopy(settings) | changes)
