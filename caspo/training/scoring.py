"""Log-probabilities of pairs' completions: from a tree on the fast path, and from padded rows on the general one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor

from caspo.core.records import Pair
from caspo.models.attention import SUPPLIED, Attend, forward, use_attention
from caspo.models.fast_path import fast_path_shape
from caspo.models.rope import rope_switch, rotate_rows_apart
from caspo.training.head import chunked_logprobs, logprobs_of, replacing_forward, rescaling_of
from caspo.training.packing import PARTS, Pack, micro_batches, pack, room_for
from caspo.training.ranks import gather, rank
from caspo.training.rows import pack_rows, row_batches
from caspo.training.tree_attention import FLEX_BLOCK, dense_attention, flex_attention


@contextmanager
def _without_adapter(model: Any) -> Iterator[Any]:
    if hasattr(model, "disable_adapter"):
        with model.disable_adapter():
            yield model.get_base_model()
    else:
        yield model


class Scorer(ABC):
    """Each pack is one forward pass that calls the output layer once, so ZeRO-3's ranks gather weights in step."""

    def __init__(self, model: Any) -> None:
        self._model, self._head = model, model.get_output_embeddings()
        with _without_adapter(model) as plain:
            self._rescaling = rescaling_of(plain)

    @abstractmethod
    def packs(self, pairs: Sequence[Pair], batch: list[int], limit: int, ranks: int) -> list[Pack]:
        """This rank's micro-batches. Every rank gets equally many."""

    @abstractmethod
    def _forward(self, module: Any, pack: Pack, device: torch.device) -> Any: ...

    def _in_chunks(self, run: Callable[[], Any], reads: Tensor, rows: Tensor, ids: Tensor) -> Tensor:
        """The output layer makes log-probabilities in place of logits, and the model returns them untouched.

        They pass through both modules' results, since that is where DeepSpeed hooks into the backward pass.
        """
        head, rescaling, kept = self._head, self._rescaling, []
        assert rescaling

        def logprobs(hidden: Tensor) -> Tensor:
            return chunked_logprobs(head, rescaling, hidden.flatten(0, 1)[reads], rows, ids)

        def set_aside(module: Any, inputs: Any, result: Tensor) -> Tensor:
            kept.append(result)
            return result.new_zeros(1, 1, head.out_features)

        with (
            replacing_forward(head, logprobs),
            head.register_forward_hook(set_aside),
            self._model.register_forward_hook(lambda *_: kept.pop(), prepend=True),
        ):
            result: Tensor = run()
        return result

    def __call__(self, module: Any, pack: Pack, device: torch.device) -> Tensor:
        """[pairs, 3]: chosen step, rejected step and tail. `module` is the model or its DeepSpeed engine."""
        targets = torch.tensor([pack.target_reads, pack.target_ids, pack.target_owners], dtype=torch.long)
        rows, ids, owners = targets[:, targets[0].argsort(stable=True)].to(device)
        reads = torch.tensor(pack.reads, device=device)
        if self._rescaling:
            logprobs = self._in_chunks(lambda: self._forward(module, pack, device), reads, rows, ids)
        else:
            logprobs = logprobs_of(self._forward(module, pack, device).logits.flatten(0, 1)[reads], rows, ids)
        return logprobs.new_zeros(PARTS * len(pack.pairs)).index_add(0, owners, logprobs).view(-1, PARTS)


class TreeScorer(Scorer):
    def __init__(self, model: Any, attention: Callable[[Tensor, Tensor], Attend] | None = None) -> None:
        super().__init__(model)
        use_attention(model, SUPPLIED)
        self._attention = attention

    def packs(self, pairs: Sequence[Pair], batch: list[int], limit: int, ranks: int) -> list[Pack]:
        groups = micro_batches(pairs, batch, room_for(pairs, batch, limit), ranks)[rank()]
        return [pack(pairs, group) for group in groups]

    def _forward(self, module: Any, pack: Pack, device: torch.device) -> Any:
        attention = self._attention or (flex_attention if device.type == "cuda" else dense_attention)
        length = len(pack.tokens)
        padding = 0 if attention is dense_attention else -length % FLEX_BLOCK
        alone = list(range(length + 1, length + padding + 1))  # a padding token sees only itself
        columns = [pack.tokens + [0] * padding, pack.positions + [0] * padding, pack.ends + alone]
        tokens, positions, ends = torch.tensor(columns, device=device)
        return forward(module, tokens, positions, attention(ends, positions))


class RowScorer(Scorer):
    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self._switch = rope_switch(model)
        rotate_rows_apart(model)

    def packs(self, pairs: Sequence[Pair], batch: list[int], limit: int, ranks: int) -> list[Pack]:
        groups = row_batches(pairs, batch, limit, ranks, self._switch)[rank()]
        return [pack_rows(pairs, group, self._switch) for group in groups]

    def _forward(self, module: Any, pack: Pack, device: torch.device) -> Any:
        tokens, positions = torch.tensor([pack.tokens, pack.positions], device=device).view(2, -1, pack.ends[0])
        # Without a mask, transformers would take the padding's positions for further packed sequences.
        own_positions = {"position_ids": positions, "attention_mask": torch.ones_like(tokens)} if self._switch else {}
        return module(input_ids=tokens, use_cache=False, **own_positions)


def scorer_for(model: Any, pairs: Sequence[Pair]) -> Scorer:
    """The tree, if every rank finds it exact at these pairs' lengths."""
    sides = (len(pair.prefix_ids) + max(len(pair.chosen_ids + pair.tail_ids), len(pair.rejected_ids)) for pair in pairs)
    longest = max(sides, default=1)
    context = getattr(model.config.get_text_config(), "max_position_embeddings", None) or longest
    # A power of two, so that the next round need not check again.
    reach = min(1 << (longest - 1).bit_length(), max(longest, context))
    with _without_adapter(model) as plain:
        fast = fast_path_shape(plain, reach) is not None
    return TreeScorer(model) if all(gather(fast)) else RowScorer(model)
