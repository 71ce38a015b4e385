"""TRL's DPOTrainer on given token ids: the peer of the training benchmarks, and a check on our loss."""

from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest import mock

import torch
from datasets import Dataset, disable_progress_bars
from transformers import AutoTokenizer, PrinterCallback
from trl import DPOConfig, DPOTrainer

from caspo.core.records import Pair
from caspo.models.devices import load_causal_lm
from caspo.recipe.schema import TrainSettings
from caspo.training.weights import compute_dtype


class _OnTokenIds(DPOTrainer):
    def _prepare_dataset(self, dataset: Dataset, *_: Any) -> Dataset:
        """TRL would append an end token and tokenize again."""
        return dataset


def trl_trainer(model: Any, reference: Any, folder: Path, pairs: list[Pair], scratch: Path, **options: Any) -> Any:
    disable_progress_bars()
    rows = [
        {"prompt_ids": pair.prefix_ids, "chosen_ids": pair.chosen_ids, "rejected_ids": pair.rejected_ids}
        | {"length": len(pair.prefix_ids + pair.chosen_ids)}
        for pair in pairs
    ]
    quiet = {"report_to": "none", "save_strategy": "no", "disable_tqdm": True, "dataloader_pin_memory": False}
    config = DPOConfig(
        str(scratch), num_train_epochs=1, max_length=None, activation_checkpointing=False, **quiet | options
    )
    tokenizer = AutoTokenizer.from_pretrained(folder)
    trainer = _OnTokenIds(model, reference, config, train_dataset=Dataset.from_list(rows), processing_class=tokenizer)
    trainer.remove_callback(PrinterCallback)
    return trainer


def reference_for(folder: Path, settings: TrainSettings, options: dict[str, Any]) -> Any:
    """None if its log-probabilities are computed beforehand."""
    dtype = compute_dtype(settings, torch.device(settings.device))
    return None if options.get("precompute_ref_log_probs", True) else load_causal_lm(folder, dtype, "sdpa")


def _spare_trl_its_slow_path() -> None:
    """No setting does this. It lasts for the process, and keeps a weakness that a GPU would not show out of the ratio.

    Without Triton, TRL applies the output layer to prompts and padding too, in tiles too large for a CPU's cache.
    """
    mock.patch.multiple("trl.trainer.utils", _use_triton=lambda device: True, _CHUNKED_LOGPROB_CHUNK_SIZE=2048).start()


def fitted_trl_trainer(
    model: Any,
    reference: Any,
    folder: Path,
    pairs: list[Pair],
    scratch: Path,
    settings: TrainSettings,
    options: dict[str, Any],
) -> Any:
    """With our batch size and precision, and as near to our loss as it comes.

    `options` has `pairs_at_once`, and may have `as_shipped` and any of DPOConfig's settings.
    TRL knows no tail, so the tail joins the chosen side, which its DPO term and its reference then read too.
    """
    whole = [replace(pair, chosen_ids=pair.chosen_ids + pair.tail_ids, tail_ids=[]) for pair in pairs]
    at_once = (options := dict(options)).pop("pairs_at_once")
    if settings.device == "cpu" and not options.pop("as_shipped", False):
        _spare_trl_its_slow_path()
    usual = {
        "loss_type": ["sigmoid", "sft"],
        "loss_weights": [settings.dpo_weight, settings.nll_weight],
        "beta": settings.beta,
        "per_device_train_batch_size": at_once,
        "gradient_accumulation_steps": settings.batch_size // at_once,
        "precompute_ref_log_probs": True,
        "train_sampling_strategy": "group_by_length",  # for less padding
        "remove_unused_columns": False,  # or it would lose the lengths
        "optim": "adamw_torch_fused",
        "use_cpu": settings.device == "cpu",
        "bf16": compute_dtype(settings, torch.device(settings.device)) == torch.bfloat16,
    }
    # It hashes the weights to name a cache. A real round would not notice that, but a short one would.
    with mock.patch("trl.trainer.dpo_trainer.hash_module", return_value=str(scratch)):
        return trl_trainer(model, reference, folder, whole, scratch, **usual | options)
