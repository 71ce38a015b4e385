"""The checks that need a GPU, on Qwen2.5-shaped models with random weights. Nothing is downloaded.

1. FlexAttention's scores and gradients against the dense mask's.
2. Tree-packed DPO against TRL (target: 3 times the pairs per second).
3. The entropy hook's cost against a 7B decode step (target: under 3%).

Without a GPU the same code runs on a tiny model, which shows that the script works and measures nothing of interest.
"""

import argparse
import json
import random
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import torch
from tokenizers import Tokenizer, models
from torch.nn.attention.flex_attention import flex_attention as uncompiled_flex
from training import compare
from transformers import AutoModelForCausalLM, PreTrainedTokenizerFast, Qwen2Config

from caspo.devices import release_memory
from caspo.engines.measure import measure
from caspo.recipe.schema import TrainSettings
from caspo.records import Pair
from caspo.training.packing import pack
from caspo.training.scoring import TreeScorer
from caspo.training.tree_attention import dense_attention, flex_attention
from caspo.training.weights import load_trainable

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
AGREEMENT = 0.05  # relative error allowed between two bfloat16 computations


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


def flex_against_dense(folder: Path, pairs: list[Pair], device: torch.device) -> dict[str, float]:
    """Relative errors. On a CPU, FlexAttention has no backward pass."""
    cuda, outcomes = device.type == "cuda", []
    for attention in (dense_attention, flex_attention if cuda else partial(flex_attention, kernel=uncompiled_flex)):
        model = load_trainable(folder, torch.float32, TrainSettings(lora=None), 0).to(device)
        with torch.autocast(device.type, torch.bfloat16, enabled=cuda), torch.set_grad_enabled(cuda):
            scores = TreeScorer(model, attention)(model, pack(pairs, list(range(len(pairs)))), device)[:, :2]
        # Centred, since random weights give every token nearly the same log-probability.
        lengths = scores.new_tensor([[len(pair.chosen_ids), len(pair.rejected_ids)] for pair in pairs])
        found = {"scores": (scores - lengths * scores.sum() / lengths.sum()).detach()}
        if cuda:
            scores.sum().backward()
            found["gradients"] = torch.cat([each.grad.flatten().cpu() for each in model.parameters()])
        outcomes.append(found)
    dense, flex = outcomes
    return {name: float((flex[name] - dense[name]).norm() / dense[name].norm()) for name in dense}


def _seconds(work: Callable[[], Any], device: torch.device) -> float:
    """On a GPU the work is replayed as a CUDA graph, as the engines do, so Python's overhead does not flatter it."""
    for _ in range(3):
        work()
    if device.type == "cuda":
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            work()
        work = graph.replay
    times = []
    for _ in range(20):
        getattr(torch, device.type).synchronize()
        started = time.perf_counter()
        work()
        getattr(torch, device.type).synchronize()
        times.append(time.perf_counter() - started)
    return median(times)


@torch.no_grad()
def entropy_overhead(size: str, device: torch.device, batch: int, context: int) -> float:
    """The decode step is its matrix products and attention alone, which no engine can avoid."""
    model = random_model(size, device)
    config, layers = model.config, [part for part in model.modules() if isinstance(part, torch.nn.Linear)]
    noise = partial(torch.randn, device=device, dtype=model.dtype)
    inputs = {width: noise(batch, width) for width in {layer.in_features for layer in layers}}
    heads, width = config.num_key_value_heads, config.hidden_size // config.num_attention_heads
    query = noise(batch, heads, config.num_attention_heads // heads, width)
    caches = [noise(2, batch, heads, context, width) for _ in range(config.num_hidden_layers)]
    logits, chosen = noise(batch, config.vocab_size), torch.zeros(batch, dtype=torch.long, device=device)

    def decode() -> None:
        for layer in layers:
            layer(inputs[layer.in_features])
        for keys, values in caches:
            torch.nn.functional.scaled_dot_product_attention(query, keys, values)

    return _seconds(lambda: measure(logits).of(chosen), device) / _seconds(decode, device)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--quick", action="store_true", help="fewer pairs, and one setting for TRL")
    options = parser.parse_args()
    cuda = torch.cuda.is_available()
    device = torch.device("cuda" if cuda else "cpu")
    pairs = long_solution_pairs(*((12 if options.quick else 48, 64) if cuda else (3, 8)))
    with tempfile.TemporaryDirectory() as name:
        save_random_model("1.5B" if cuda else "tiny", device, Path(name))
        errors = flex_against_dense(Path(name), pairs[:12], device)
        release_memory()
        candidates = [(4, True)] if options.quick else [(2, True), (4, True), (4, False)]
        result = compare(Path(name), pairs, 64, candidates, trial=64)
    overhead = {batch: entropy_overhead("7B" if cuda else "tiny", device, batch, 1024) for batch in (1, 64, 256)}
    met = {
        "flex": max(errors.values()) < AGREEMENT,
        "trl": result["ratio"] >= 3,
        "entropy": max(overhead.values()) < 0.03,
    }
    card = torch.cuda.get_device_name() if cuda else "no GPU: a rehearsal on a tiny model"
    print(json.dumps({"device": card, "flex_error": errors, "entropy_overhead": overhead, "met": met, **result}))
    if not met["flex"] or (cuda and not all(met.values())):
        sys.exit(1)


if __name__ == "__main__":
    main()
