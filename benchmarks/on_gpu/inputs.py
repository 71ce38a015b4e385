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


def long_solution_pairs(problems: int, step_tokens: int) -> list[Pair]:
    """Solutions of twelve steps, with a pair at the last and at half of the others."""
    rng, pairs = random.Random(0), []

    def tokens(count: int) -> list[int]:
        return rng.choices(range(1, 512), k=count)

    for problem in range(problems):
        prefix = tokens(2 * step_tokens)
        for index in range(12):
            step = tokens(rng.randint(step_tokens // 2, step_tokens * 3 // 2))
            if index == 11 or rng.random() < 0.5:
                fork = 0 if index == 11 else rng.randrange(len(step))
                pairs.append(
                    Pair(str(problem), "unsure", prefix, step, step[:fork] + tokens(len(step) - fork), 0, "", "", "")
                )
            prefix = prefix + step
    return pairs


def fork_pairs(problems: int, solution_tokens: int) -> list[Pair]:
    """As the default method makes them: one for a problem, forking early more often than late, with a tail."""
    rng, pairs = random.Random(0), []
    for problem in range(problems):
        length = rng.randint(solution_tokens // 2, solution_tokens * 3 // 2)
        fork, step = int(length * rng.random() ** 2), min(48, length // 4)
        prompt, right, wrong = (rng.choices(range(1, 512), k=count) for count in (128, length + step, step))
        prefix, chosen, tail = prompt + right[:fork], right[fork : fork + step], right[fork + step :]
        pairs.append(Pair(str(problem), "wrong", prefix, chosen, wrong, len(prompt), "", "", "", tail))
    return pairs
