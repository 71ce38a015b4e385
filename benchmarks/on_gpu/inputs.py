"""Models of Qwen2.5's shapes with random weights, and pairs of random tokens. Nothing is downloaded."""

import random
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer, models
from transformers import AutoModelForCausalLM, PreTrainedTokenizerFast, Qwen2Config

from caspo.core.records import Pair

_KEYS = (
    "num_hidden_layers",
    "hidden_size",
    "intermediate_size",
    "num_attention_heads",
    "num_key_value_heads",
    "vocab_size",
)
SHAPES = {
    "tiny": (2, 64, 128, 4, 2, 512),
    "1.5B": (28, 1536, 8960, 12, 2, 151936),
    "7B": (28, 3584, 18944, 28, 4, 152064),
}


def random_model(size: str, device: torch.device) -> Any:
    torch.manual_seed(0)
    config = Qwen2Config(**dict(zip(_KEYS, SHAPES[size], strict=True)), tie_word_embeddings=size != "7B")
    with device:
        return AutoModelForCausalLM.from_config(
            config, dtype=torch.bfloat16 if device.type == "cuda" else torch.float32
        )


def save_random_model(size: str, device: torch.device, folder: Path) -> None:
    random_model(size, device).save_pretrained(folder)
    words = Tokenizer(models.BPE({"<|endoftext|>": 0}, []))
    PreTrainedTokenizerFast(
        tokenizer_object=words, eos_token="<|endoftext|>", pad_token="<|endoftext|>"
    ).save_pretrained(folder)


def fork_pairs(problems: int, solution_tokens: int) -> list[Pair]:
    """As the default method trains on them: one for a problem, of one token against another, and a tail.

    They fork a third of the way through on average, as the demo's do.
    """
    rng, pairs = random.Random(0), []
    for problem in range(problems):
        length = rng.randint(solution_tokens // 2, solution_tokens * 3 // 2)
        fork = int(length * rng.random() ** 2)
        prompt, solution = (rng.choices(range(2, 512), k=count) for count in (128, length))
        prefix, chosen, tail = prompt + solution[:fork], solution[fork : fork + 1], solution[fork + 1 :]
        pairs.append(Pair(str(problem), "wrong", prefix, chosen, [1], len(prompt), "", "", "", tail))
    return pairs
