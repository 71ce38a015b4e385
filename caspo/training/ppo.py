"""PPO with a value model, as in SimpleRL-Zero's first release. TRL samples and applies the clipped loss."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from trl import GRPOTrainer

from caspo.models.devices import load_causal_lm
from caspo.models.loading import text_body
from caspo.recipe.schema import Recipe
from caspo.training.ranks import gather, rank
from caspo.training.weights import fitted_to, held_dtype, lora_config

VALUE_FILE = "value-model.pt"


def advantages(values: Tensor, rewards: Tensor, mask: Tensor, gae_lambda: float) -> Tensor:
    """Generalised advantage estimation without discount. A solution's reward comes with its last token.

    `values`, `mask` and the result are [solutions, tokens], with padding last. `rewards` is [solutions].
    """
    estimates = torch.zeros_like(values)
    next_value, next_advantage = rewards, torch.zeros_like(rewards)
    for position in reversed(range(values.shape[1])):
        real, value = mask[:, position].bool(), values[:, position]
        next_advantage = torch.where(real, next_value - value + gae_lambda * next_advantage, 0)
        next_value = torch.where(real, value, rewards)
        estimates[:, position] = next_advantage
    return estimates


def _whitened(estimates: Tensor, mask: Tensor) -> Tensor:
    """To mean 0 and deviation 1, over the tokens of all ranks."""
    everyone = torch.cat(gather(estimates[mask.bool()].cpu()))
    return (estimates - everyone.mean()) / (everyone.std(correction=0) + 1e-8) * mask


class ValueModel(torch.nn.Module):
    """A copy of the starting model, with one output that starts at zero."""

    def __init__(self, start: Path, recipe: Recipe, device: torch.device) -> None:
        super().__init__()
        model = load_causal_lm(start, held_dtype(recipe.train, start, device, sharded=False))
        self.body = text_body(model)
        self.head = torch.nn.Linear(model.get_output_embeddings().weight.shape[1], 1)
        for weight in self.head.parameters():
            torch.nn.init.zeros_(weight)
        if lora := fitted_to(self.body, lora_config(recipe.train, start)):
            from peft import get_peft_model

            self.body = get_peft_model(self.body, lora)

    def forward(self, batch: dict[str, Tensor], rows: slice) -> Tensor:
        """The reward expected before each token of these solutions."""
        ids, mask = (
            torch.cat([batch[f"prompt_{part}"][rows], batch[f"completion_{part}"][rows, :-1]], dim=1)
            for part in ("ids", "mask")
        )
        positions = (mask.cumsum(dim=1) - 1).clamp(min=0)
        hidden = self.body(input_ids=ids, attention_mask=mask, position_ids=positions, use_cache=False)[0]
        values: Tensor = self.head(hidden[:, -batch["completion_ids"].shape[1] :])
        return values[..., 0].float()


class PpoTrainer(GRPOTrainer):
    """Replaces GRPO's advantage for each solution with one for each token, and trains the value model as it samples."""

    def __init__(self, start: Path, recipe: Recipe, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._gae_lambda = recipe.ppo.gae_lambda
        self._value_model = ValueModel(start, recipe, self.accelerator.device).to(self.accelerator.device)
        self._value_weights = [weight for weight in self._value_model.parameters() if weight.requires_grad]
        rate = recipe.ppo.value_rate * self.args.learning_rate
        self._value_optimizer = torch.optim.AdamW(self._value_weights, rate, weight_decay=0)

    def _calculate_rewards(self, inputs: list[Any], *arguments: Any) -> Tensor:
        of_all_ranks: Tensor = super()._calculate_rewards(inputs, *arguments)
        self._rewards = of_all_ranks[:, 0].split(len(inputs))[rank()]
        return of_all_ranks

    def _generate_and_score_completions(self, inputs: list[Any]) -> dict[str, Any]:
        batch: dict[str, Any] = super()._generate_and_score_completions(inputs)
        mask, size = batch["completion_mask"], self.args.per_device_train_batch_size
        estimates = []
        for first in range(0, len(mask), size):
            rows = slice(first, first + size)
            with self.accelerator.autocast():
                values = self._value_model(batch, rows)
            estimates.append(advantages(values.detach(), self._rewards[rows], mask[rows], self._gae_lambda))
            errors = values - (values.detach() + estimates[-1])
            ((errors**2 * mask[rows]).sum() / mask.sum()).backward()
        self._update_value_model()
        return batch | {"advantages": _whitened(torch.cat(estimates), mask)}

    def _update_value_model(self) -> None:
        for weight in self._value_weights:
            gradient = torch.zeros_like(weight) if weight.grad is None else weight.grad  # an expert may go unused
            weight.grad = self.accelerator.reduce(gradient, "mean")
        torch.nn.utils.clip_grad_norm_(self._value_weights, self.args.max_grad_norm)
        self._value_optimizer.step()
        self._value_optimizer.zero_grad()

    def _compute_loss(self, model: Any, inputs: dict[str, Any]) -> Any:
        """TRL has cut a micro-batch's padding from everything but the advantages."""
        length = inputs["completion_ids"].shape[1]
        return super()._compute_loss(model, inputs | {"advantages": inputs["advantages"][:, :length]})

    def _save_checkpoint(self, model: Any, trial: Any) -> None:
        super()._save_checkpoint(model, trial)
        if rank() == 0:
            state = {"weights": self._value_model.state_dict(), "adam": self._value_optimizer.state_dict()}
            torch.save(state, Path(self.args.output_dir) / VALUE_FILE)

    def _load_optimizer_and_scheduler(self, checkpoint: str | None) -> None:
        super()._load_optimizer_and_scheduler(checkpoint)
        if checkpoint:
            state = torch.load(Path(checkpoint).parent / VALUE_FILE, map_location="cpu", weights_only=True)
            self._value_model.load_state_dict(state["weights"])
            self._value_optimizer.load_state_dict(state["adam"])
