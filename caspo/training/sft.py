"""The warm-up: supervised fine-tuning on worked solutions, with TRL."""

import math
import tempfile
from pathlib import Path
from typing import Any

import torch

from caspo.codec import Codec, user_message
from caspo.critics.reference_text import worked_solution
from caspo.devices import load_causal_lm
from caspo.errors import CaspoError
from caspo.progress import progress
from caspo.recipe.schema import Recipe
from caspo.records import Problem
from caspo.training.optimizers import zero_config
from caspo.training.ranks import rank, rank_device
from caspo.training.weights import compute_dtype, lora_config, save_model, trained_weights

IGNORED = -100


def example(problem: Problem, codec: Codec, recipe: Recipe) -> dict[str, list[int]]:
    """Token ids, so that TRL adds nothing, with the loss on the solution alone."""
    prompt = codec.chat_ids(user_message(recipe.prompt, problem))
    solution = [*codec.encode(worked_solution(problem, recipe.steps.separator)), codec.end_id]
    return {"input_ids": prompt + solution, "labels": [IGNORED] * len(prompt) + solution}


def warm_up(start: Path, problems: list[Problem], recipe: Recipe, out: Path) -> dict[str, Any]:
    from datasets import Dataset, disable_progress_bars
    from transformers import PrinterCallback, TrainerCallback
    from trl import SFTConfig, SFTTrainer

    codec, settings = Codec(start), recipe.train
    examples = [example(problem, codec, recipe) for problem in problems]
    kept = [each for each in examples if len(each["input_ids"]) <= settings.max_length]
    if not kept:
        raise CaspoError(f"Every worked solution is longer than train.max_length ({settings.max_length}). Raise it.")
    device = rank_device(settings.device)
    dtype = compute_dtype(settings, device)
    per_rank = -(-recipe.sft.batch_size // settings.ranks)
    fitting = max(settings.pack_tokens // max(len(each["input_ids"]) for each in kept), 1)
    at_once = max(size for size in range(1, min(fitting, per_rank) + 1) if per_rank % size == 0)
    automatic = dict.fromkeys(["train_micro_batch_size_per_gpu", "gradient_accumulation_steps"], "auto")
    updates = recipe.sft.epochs * math.ceil(len(kept) / (per_rank * settings.ranks))
    sharded = bool(settings.zero) and device.type == "cuda"  # on CPU ranks, TRL knows only plain data parallelism
    disable_progress_bars()
    with tempfile.TemporaryDirectory() as scratch, progress("sft", updates, quiet=rank() > 0) as advance:

        class Advance(TrainerCallback):
            def on_step_end(self, *_: Any, **__: Any) -> None:
                advance()

        config = SFTConfig(
            scratch,
            learning_rate=recipe.sft.learning_rate,
            num_train_epochs=recipe.sft.epochs,
            per_device_train_batch_size=at_once,
            gradient_accumulation_steps=per_rank // at_once,
            max_grad_norm=settings.max_grad_norm,
            max_length=None,
            ddp_find_unused_parameters=False,
            seed=recipe.seed,
            use_cpu=device.type == "cpu",
            bf16=dtype == torch.bfloat16,
            fp16=dtype == torch.float16,
            gradient_checkpointing=settings.gradient_checkpointing,
            deepspeed=zero_config(settings, dtype) | automatic if sharded else None,
            dataset_kwargs={"skip_prepare_dataset": True},
            dataloader_pin_memory=False,
            logging_nan_inf_filter=False,
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        trainer = SFTTrainer(
            load_causal_lm(start, dtype if sharded else torch.float32, "sdpa"),
            config,
            train_dataset=Dataset.from_list(kept),
            processing_class=codec.tokenizer,
            callbacks=[Advance()],
            peft_config=lora_config(settings.lora) if settings.lora else None,
        )
        trainer.remove_callback(PrinterCallback)
        loss = trainer.train().training_loss
    if not math.isfinite(loss):
        raise CaspoError("The SFT loss is not finite, so no model was saved. Lower sft.learning_rate.")
    weights = trained_weights(trainer.model, keep=rank() == 0)
    if rank() == 0:
        save_model(start, weights, dtype, settings, out)
    tokens = recipe.sft.epochs * sum(len(each["input_ids"]) for each in kept)
    return {"solutions": len(kept), "too_long": len(examples) - len(kept), "loss": loss, "trained_tokens": tokens}
