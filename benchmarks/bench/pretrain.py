"""Pre-trains a task's 0.4M-parameter Llama and writes its problems, once. Prints the folder that has them."""

import argparse
import hashlib
import json
import random
import shutil
from pathlib import Path
from typing import Any

from .tasks import TASKS, Example, Task

HERE = Path(__file__).parent
CACHE = HERE.parents[1] / ".cache" / "bench"
WORDS = ["<pad>", "<end>", "\\boxed{", *"}\n?+-=:,0123456789abcd"]
TEMPLATE = "{% for each in messages %}{{ each.content }}{% if each.role == 'assistant' %}<end>{% endif %}{% endfor %}"
PROBLEMS = {"train": 5000, "test": 1000}
BATCH, RATE = 48, 6e-3


def make_tokenizer() -> Any:
    from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast

    core = Tokenizer(models.WordLevel({word: number for number, word in enumerate(WORDS)}, "<pad>"))
    core.pre_tokenizer = pre_tokenizers.Split(Regex(r"\\boxed\{|[\s\S]"), "isolated")
    core.decoder = decoders.Fuse()
    return PreTrainedTokenizerFast(tokenizer_object=core, eos_token="<end>", pad_token="<pad>", chat_template=TEMPLATE)


def make_model() -> Any:
    from transformers import LlamaConfig, LlamaForCausalLM

    shape = {"hidden_size": 96, "intermediate_size": 192, "num_hidden_layers": 4, "num_attention_heads": 4}
    tokens = {"vocab_size": len(WORDS), "pad_token_id": 0, "eos_token_id": 1, "bos_token_id": None}
    return LlamaForCausalLM(
        LlamaConfig(**shape, **tokens, max_position_embeddings=256, rope_theta=1000, initializer_range=0.06)
    )


def as_batch(examples: list[Example], tokenizer: Any) -> dict[str, Any]:
    """The loss reads the solutions alone. Padding comes last, so no token attends to it."""
    import torch

    rows = tokenizer([f"{each.question}{each.solution}<end>" for each in examples], padding=True)["input_ids"]
    ids = torch.tensor(rows)
    in_question = torch.arange(ids.shape[1]) < torch.tensor([[len(each.question)] for each in examples])
    return {"input_ids": ids, "labels": ids.masked_fill(in_question | (ids == tokenizer.pad_token_id), -100)}


def pretrain(task: Task, folder: Path) -> None:
    import torch

    torch.manual_seed(0)
    rng, model, tokenizer = random.Random(0), make_model(), make_tokenizer()
    weights = dict(model.named_parameters())
    matrices = [weights.pop(name) for name in list(weights) if name.endswith("_proj.weight")]
    optimizers = [
        torch.optim.Muon(matrices, RATE, weight_decay=0.01, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(weights.values(), RATE),
    ]
    for update in range(1, task.updates + 1):
        sizes = [rng.choice(task.rare if rng.random() < task.rare_share else task.small) for _ in range(BATCH)]
        model(**as_batch([task.make(rng, size) for size in sizes], tokenizer), use_cache=False).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        rising, falling = update / 30, 0.02 + (1 - update / task.updates) / 0.3
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = RATE * min(rising, 1, falling)
            optimizer.step()
            optimizer.zero_grad()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def write_problems(task: Task, part: str, path: Path) -> None:
    rng = random.Random(part)
    examples = [task.make(rng, rng.choice(task.large)) for _ in range(PROBLEMS[part])]
    path.write_text("".join(json.dumps({"question": each.question, "answer": each.answer}) + "\n" for each in examples))


def prepared(name: str) -> Path:
    """A folder with `model/`, `train.jsonl` and `test.jsonl`. It is made anew when the code that makes it changes."""
    source = b"".join((HERE / file).read_bytes() for file in ("tasks.py", "pretrain.py"))
    folder = CACHE / f"{name}-{hashlib.sha256(source).hexdigest()[:8]}"
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        pretrain(TASKS[name], draft / "model")
        for part in PROBLEMS:
            write_problems(TASKS[name], part, draft / f"{part}.jsonl")
        draft.rename(folder)
    return folder


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    print(prepared(parser.parse_args().task))
