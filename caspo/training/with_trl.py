"""Runs one of TRL's trainers under the recipe's devices, precision, checkpoints and progress."""

import math
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from datasets import disable_progress_bars
from transformers import PrinterCallback, TrainerCallback

from caspo.core.progress import progress
from caspo.models.devices import load_causal_lm
from caspo.models.loading import text_body
from caspo.models.rope import rope_switch, rotate_rows_apart
from caspo.recipe.schema import TrainSettings
from caspo.training.checkpoints import Checkpoints
from caspo.training.head import rescaling_of
from caspo.training.loss import require_finite
from caspo.training.memory import Layout, Sampling
from caspo.training.optimizers import zero_config
from caspo.training.ranks import rank, rank_device
from caspo.training.room import agreed_layout
from caspo.training.saving import save_model
from caspo.training.weights import compute_dtype, fitted_to, held_dtype, lora_config, restore_masters, trained_weights

Entry = dict[str, float]


@dataclass
class _Saved:
    """The trainer's own checkpoint, as `Checkpoints` stores it."""

    trainer: Any
    restored: str | None = None

    def save(self, folder: Path) -> None:
        scratch, self.trainer.args.output_dir = self.trainer.args.output_dir, str(folder)
        self.trainer._save_checkpoint(self.trainer.model, None)
        self.trainer.args.output_dir = scratch

    def load(self, folder: Path) -> None:
        self.restored = str(next(folder.glob("checkpoint-*")))


def _describe_to_trl(model: Any) -> None:
    """TRL applies the output layer itself, to the hidden states of `base_model`, and knows a cap by one name only."""
    if (rescaling := rescaling_of(model)) and rescaling.cap:
        model.config.get_text_config().final_logit_softcapping = rescaling.cap
    if (body := text_body(model)) is not model.base_model:
        vars(model).update(text_body=body, base_model_prefix="text_body")


@dataclass(frozen=True)
class TrlTraining:
    start: Path
    settings: TrainSettings
    seed: int
    checkpoints: Checkpoints
    sampling: Sampling | None = None

    def _shards(self, device: torch.device) -> bool:
        """On CPU ranks, TRL knows only plain data parallelism."""
        return self.settings.sharded and device.type == "cuda"

    def _arguments(self, batch_size: int, fitting: int, layout: Layout, device: torch.device) -> dict[str, Any]:
        """`fitting` is the most rows that a micro-batch may have."""
        settings, dtype = self.settings, compute_dtype(self.settings, device)
        per_rank = -(-batch_size // settings.ranks)
        at_once = max(size for size in range(1, min(fitting, per_rank) + 1) if per_rank % size == 0)
        automatic = dict.fromkeys(["train_micro_batch_size_per_gpu", "gradient_accumulation_steps"], "auto")
        return {
            "per_device_train_batch_size": at_once,
            "gradient_accumulation_steps": per_rank // at_once,
            "max_grad_norm": settings.max_grad_norm,
            "ddp_find_unused_parameters": False,
            "router_aux_loss_coef": 0.0,  # as on pairs, the loss is the method's alone
            "seed": self.seed,
            "use_cpu": device.type == "cpu",
            "bf16": dtype == torch.bfloat16,
            "fp16": dtype == torch.float16,
            "gradient_checkpointing": layout.recompute,
            "deepspeed": zero_config(settings, layout.zero, dtype) | automatic if self._shards(device) else None,
            "dataloader_pin_memory": False,
            "logging_steps": 1,
            "logging_nan_inf_filter": False,
            "save_strategy": "no",
            "report_to": "none",
            "disable_tqdm": True,
        }

    def run(
        self,
        build: Callable[[Any, dict[str, Any], Any], Any],
        batch_size: int,
        longest: int,
        updates: int,
        out: Path,
        figures: Callable[[], Entry] = dict,
        enough: Callable[[list[Entry]], bool] = lambda log: False,
    ) -> list[Entry]:
        """`build` makes the trainer from a model, its arguments and a LoRA configuration. Returns the updates' log.

        `longest` is the most tokens that a row can have. `figures` adds to the entry of each update. Training ends
        early if the log so far is `enough`.
        """
        start, settings, checkpoints = self.start, self.settings, self.checkpoints
        device = rank_device(settings.device)
        dtype = compute_dtype(settings, device)
        layout = agreed_layout(start, checkpoints.resumable(settings), longest, self.sampling)
        model = load_causal_lm(start, held_dtype(settings, start, device, self._shards(device)))
        _describe_to_trl(model)
        rotate_rows_apart(model)
        # TRL's loss gives all rows the same positions, so under LongRoPE a long row would change a short one.
        apart = (rope_switch(model) or longest) < longest
        arguments = self._arguments(batch_size, 1 if apart else max(layout.pack_tokens // longest, 1), layout, device)
        disable_progress_bars()
        torch.manual_seed(self.seed)  # for LoRA's starting weights

        class AfterEachUpdate(TrainerCallback):
            def on_train_begin(self, *_: Any, **__: Any) -> None:
                if not saved.restored:
                    restore_masters(trainer.model, start, settings)

            def on_log(self, _: Any, __: Any, control: Any, logs: Entry, **___: Any) -> None:
                if "loss" in logs:
                    norm = logs["grad_norm"]
                    overflowed = dtype == torch.float16 and not math.isfinite(norm)  # such an update is skipped
                    entry = {"loss": logs["loss"], "gradient_norm": 0.0 if overflowed else norm}
                    require_finite(sum(entry.values()), len(state.log) + 1)
                    state.log.append(entry | {"learning_rate": logs["learning_rate"]} | figures())
                    advance()
                    if enough(state.log):
                        control.should_training_stop = True
                    else:
                        checkpoints.save_if_due(state, saved)

        with tempfile.TemporaryDirectory() as scratch, checkpoints.saving(layout.zero):
            trainer = build(model, arguments | {"output_dir": scratch}, fitted_to(model, lora_config(settings, start)))
            trainer.remove_callback(PrinterCallback)
            trainer.add_callback(AfterEachUpdate())
            state = checkpoints.restore(saved := _Saved(trainer))
            with progress(checkpoints.title, updates - len(state.log), quiet=rank() > 0) as advance:
                trainer.train(saved.restored)
        weights = trained_weights(trainer.model, keep=rank() == 0)
        if rank() == 0:
            save_model(start, weights, settings, out)
        return state.log
