"""TRL's DPOTrainer on given token ids: the peer of the training benchmarks, and a check on our loss."""

from pathlib import Path
from typing import Any

from datasets import Dataset, disable_progress_bars
from transformers import AutoTokenizer, PrinterCallback
from trl import DPOConfig, DPOTrainer

from caspo.core.records import Pair


class _OnTokenIds(DPOTrainer):
    def _prepare_dataset(self, dataset: Dataset, *_: Any) -> Dataset:
        """TRL would append an end token and tokenize again."""
        return dataset


def trl_trainer(model: Any, reference: Any, folder: Path, pairs: list[Pair], scratch: Path, **options: Any) -> Any:
    disable_progress_bars()
    rows = [
        {"prompt_ids": pair.prefix_ids, "chosen_ids": pair.chosen_ids, "rejected_ids": pair.rejected_ids}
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
