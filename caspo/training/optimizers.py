"""One interface over plain PyTorch and DeepSpeed ZeRO, so that there is one training loop."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, Protocol

import torch
from torch import Tensor

from caspo.core.errors import CaspoError
from caspo.recipe.schema import TrainSettings


class Optimizer(Protocol):
    module: Any  # what to call for a forward pass

    def precision(self) -> AbstractContextManager[Any]: ...

    def backward(self, loss: Tensor, last: bool) -> None:
        """Adds to the gradient, which is summed over micro-batches and over ranks."""
        ...

    def step(self, learning_rate: float) -> float | None:
        """Returns the gradient's norm before clipping, or None if fp16 overflowed and nothing was updated."""
        ...

    def save(self, folder: Path) -> None: ...

    def load(self, folder: Path) -> None: ...


def _trainable(model: Any) -> dict[str, Tensor]:
    return {name: parameter for name, parameter in model.named_parameters() if parameter.requires_grad}


def _adam(model: Any) -> torch.optim.Optimizer:
    return torch.optim.AdamW(_trainable(model).values(), betas=(0.9, 0.95), weight_decay=0, fused=True)


def _set_learning_rate(optimizer: Any, learning_rate: float) -> None:
    for group in optimizer.param_groups:
        group["lr"] = learning_rate


class PlainOptimizer:
    """Trained weights stay in float32, as small updates would vanish in half precision."""

    def __init__(self, model: Any, settings: TrainSettings, device: torch.device, dtype: torch.dtype) -> None:
        self.module, self._settings, self._device, self._dtype = model.to(device), settings, device, dtype
        self._adam = _adam(model)

    def precision(self) -> AbstractContextManager[Any]:
        return nullcontext() if self._dtype == torch.float32 else torch.autocast(self._device.type, self._dtype)

    def backward(self, loss: Tensor, last: bool) -> None:
        loss.backward()

    def step(self, learning_rate: float) -> float | None:
        norm = torch.nn.utils.clip_grad_norm_(_trainable(self.module).values(), self._settings.max_grad_norm)
        _set_learning_rate(self._adam, learning_rate)
        self._adam.step()
        self._adam.zero_grad()
        return float(norm)

    def save(self, folder: Path) -> None:
        torch.save({"weights": _trainable(self.module), "adam": self._adam.state_dict()}, folder / "state.pt")

    def load(self, folder: Path) -> None:
        state = torch.load(folder / "state.pt", map_location="cpu", weights_only=True)
        self.module.load_state_dict(state["weights"], strict=False)
        self._adam.load_state_dict(state["adam"])


def zero_config(settings: TrainSettings, stage: int, dtype: torch.dtype) -> dict[str, Any]:
    offload = {"offload_optimizer": {"device": "cpu"}} if settings.offload else {}
    return {
        "zero_optimization": {"stage": stage, "reduce_bucket_size": 50_000_000, **offload},
        "bf16": {"enabled": dtype == torch.bfloat16},
        "fp16": {"enabled": dtype == torch.float16, "initial_scale_power": 10},
        "gradient_clipping": settings.max_grad_norm,
        "zero_force_ds_cpu_optimizer": False,  # its own needs a compiler at run time
        "steps_per_print": 10**9,
    }


class ZeroOptimizer:
    def __init__(self, model: Any, settings: TrainSettings, stage: int, dtype: torch.dtype) -> None:
        import deepspeed

        if dtype == torch.float16 and not deepspeed.get_accelerator().is_fp16_supported():
            raise CaspoError("DeepSpeed cannot train in fp16 on this device. Set train.precision to bf16 or fp32.")
        # Batches take varying numbers of micro-batches, so we mark the last one ourselves. DeepSpeed keeps gradients
        # between micro-batches only if it expects more than one, and then divides each by that number.
        expected = 2
        config = zero_config(settings, stage, dtype) | {
            "train_micro_batch_size_per_gpu": 1,
            "gradient_accumulation_steps": expected,
        }
        self.module, *_ = deepspeed.initialize(model=model, optimizer=_adam(model), config=config)
        self._scale = expected * settings.ranks

    def precision(self) -> AbstractContextManager[Any]:
        return nullcontext()

    def backward(self, loss: Tensor, last: bool) -> None:
        self.module.set_gradient_accumulation_boundary(last)
        self.module.backward(loss * self._scale)
        if not last:
            self.module.step()  # updates nothing, but closes the micro-batch

    def step(self, learning_rate: float) -> float | None:
        _set_learning_rate(self.module.optimizer, learning_rate)
        self.module.step()
        return float(self.module.get_global_grad_norm()) if self.module.was_step_applied() else None

    def save(self, folder: Path) -> None:
        self.module.save_checkpoint(folder, "zero", save_latest=False, exclude_frozen_parameters=True)

    def load(self, folder: Path) -> None:
        self.module.load_checkpoint(str(folder), "zero", load_module_strict=False)
