"""DPO on step pairs. The starting model is the reference, scored once before the first update."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import torch

from caspo.core.progress import progress
from caspo.core.records import Pair
from caspo.core.seeds import derive_seed
from caspo.models.codec import model_config
from caspo.recipe import automatic
from caspo.recipe.schema import TrainSettings
from caspo.training.checkpoints import Checkpoints, State
from caspo.training.loss import METRICS, not_finite, pair_losses, require_finite
from caspo.training.optimizers import Optimizer, PlainOptimizer, ZeroOptimizer
from caspo.training.packing import CHOSEN, REJECTED, Pack, plan_batches, tree_size
from caspo.training.ranks import gather, rank, rank_device
from caspo.training.room import agreed_layout
from caspo.training.saving import save_model
from caspo.training.scoring import scorer_for
from caspo.training.weights import compute_dtype, held_dtype, load_trainable, restore_masters, trained_weights


def share_of_rate(update: int, updates: int, warmup: float) -> float:
    """Rises linearly through the warm-up, then falls linearly."""
    warm = math.ceil(warmup * updates)
    return min((update + 1) / (warm + 1), (updates - update) / max(updates - warm, 1), 1)


def as_trained(pair: Pair, settings: TrainSettings) -> Pair:
    """Without the tokens that the loss would not read."""
    if not settings.dpo_weight:
        return replace(pair, rejected_ids=[])
    return pair if settings.nll_weight else replace(pair, tail_ids=[])


class Trainer:
    def __init__(self, start: Path, pairs: Sequence[Pair], settings: TrainSettings, seed: int) -> None:
        self.start, self.pairs, self.settings = start, [as_trained(pair, settings) for pair in pairs], settings
        self._without_tails = [replace(pair, tail_ids=[]) for pair in self.pairs]
        self.device = rank_device(settings.device)
        self.dtype = compute_dtype(settings, self.device)
        longest = max(tree_size(self.pairs, [index]) for index in range(len(pairs)))
        self.layout = layout = agreed_layout(start, settings, longest)
        held_as = held_dtype(settings, start, self.device, settings.sharded)
        self.model = load_trainable(start, held_as, settings, seed, layout.recompute).to(self.device)
        self.scorer = scorer_for(self.model, self.pairs)
        self.optimizer: Optimizer = (
            ZeroOptimizer(self.model, settings, layout.zero, self.dtype)
            if layout.zero
            else PlainOptimizer(self.model, settings, self.device, self.dtype)
        )
        restore_masters(self.model, start, settings)
        likelihood = bool(settings.nll_weight)
        self.rate = automatic.learning_rate(settings.learning_rate, settings, model_config(start), likelihood)
        batch_size = automatic.pairs_per_update(settings, len(pairs))
        self.epochs = [plan_batches(pairs, batch_size, derive_seed(seed, each)) for each in range(settings.epochs)]

    def _packs(self, pairs: Sequence[Pair], batch: list[int]) -> list[Pack]:
        return self.scorer.packs(pairs, batch, self.layout.pack_tokens, self.settings.ranks)

    def _score(self, packed: Pack) -> torch.Tensor:
        with self.optimizer.precision():
            return self.scorer(self.optimizer.module, packed, self.device)

    def _score_reference(self, batch: list[int], state: State) -> None:
        rows: list[tuple[int, list[float]]] = []
        with torch.no_grad(), self.optimizer.precision():  # so that the weights are cast once for all the packs
            for packed in self._packs(self._without_tails, batch):
                rows += zip(packed.pairs, self._score(packed)[:, [CHOSEN, REJECTED]].tolist(), strict=True)
        for part in gather(rows):
            state.reference.update(part)

    def _update(self, batch: list[int], state: State, rate: float) -> None:
        packs, sums = self._packs(self.pairs, batch), torch.zeros(len(METRICS), device=self.device)
        for number, packed in enumerate(packs, 1):
            policy, pairs = self._score(packed), [self.pairs[index] for index in packed.pairs]
            reference = policy.new_tensor([state.reference.get(index, [0, 0]) for index in packed.pairs]).view(-1, 2)
            lengths = policy.new_tensor([len(pair.chosen_ids + pair.tail_ids) for pair in pairs])
            means = pair_losses(policy, reference, lengths, self.settings).sum(dim=1) / len(batch)
            self.optimizer.backward(means[0], last=number == len(packs))
            sums += means.detach()
        totals = map(sum, zip(*gather([*sums.tolist(), sum(len(each.tokens) for each in packs)]), strict=True))
        entry = dict(zip([*METRICS, "tokens"], totals, strict=True))
        norm = self.optimizer.step(rate)
        update = len(state.log) + 1
        require_finite(entry["loss"], update)
        if norm is not None:
            require_finite(norm, update)
        elif self.dtype != torch.float16:  # only fp16 may overflow, skip the update and carry on
            raise not_finite(update)
        if not self.settings.dpo_weight:  # the other figures need the reference
            entry = {key: entry[key] for key in ("loss", "chosen_logprob", "tokens")}
        state.log.append(entry | {"learning_rate": rate, "gradient_norm": norm or 0.0, "skipped": float(norm is None)})

    def steps(self, state: State, title: str) -> Iterator[None]:
        """Carries on from `state`, pausing after each batch."""
        order = [index for batch in self.epochs[0] for index in batch if index not in state.reference]
        size = max(automatic.LARGEST_BATCH, len(self.epochs[0][0]))  # a small batch would not fill a pack
        unscored = [order[at : at + size] for at in range(0, len(order), size)] if self.settings.dpo_weight else []
        with progress(f"{title}: reference", len(unscored), quiet=rank() > 0) as advance:
            for batch in unscored:
                self._score_reference(batch, state)
                advance()
                yield
        batches = [batch for epoch in self.epochs for batch in epoch]
        with progress(title, len(batches) - len(state.log), quiet=rank() > 0) as advance:
            for update in range(len(state.log), len(batches)):
                self._update(
                    batches[update], state, self.rate * share_of_rate(update, len(batches), self.settings.warmup)
                )
                advance()
                yield

    def run(self, checkpoints: Checkpoints) -> State:
        with checkpoints.saving(self.layout.zero):
            state = checkpoints.restore(self.optimizer)
            for _ in self.steps(state, checkpoints.title):
                checkpoints.save_if_due(state, self.optimizer)
        return state

    def save(self, folder: Path) -> None:
        weights = trained_weights(self.model, keep=rank() == 0)
        if rank() == 0:
            save_model(self.start, weights, self.settings, folder)
