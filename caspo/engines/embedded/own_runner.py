"""The general path: runs a model through its own forward pass and cache, on sequences of one length.

Nothing is padded, so each row is computed as it would be alone, whatever the layers do with positions.
"""

import inspect
from typing import Any

import torch
from torch import Tensor

from caspo.core.progress import say
from caspo.engines.embedded.caches import bytes_of, joined, rows_of
from caspo.models.comparing import agree, cache_name, exactly, sample_tokens
from caspo.models.rope import rope_switch

SAMPLE_TOKENS = 7


class OwnRunner:
    def __init__(self, model: Any, device: torch.device) -> None:
        self.model, self.device = model, device
        self.output_weight: Tensor = (model.get_output_embeddings() or model.get_input_embeddings()).weight
        self.switch = rope_switch(model)
        self._takes = inspect.signature(model.forward).parameters
        self._cache_name = cache_name(model)
        if not self._cache_is_exact():
            say(f"This {model.config.model_type} model has no cache that can be batched: each token takes a full pass.")
            self._cache_name = None
        with torch.inference_mode():
            one, two = (bytes_of(self.read([[0] * length], None)[1]) for length in (1, 2))
        self._bytes_per_token, self._bytes_per_row = two - one, 2 * one - two

    def _cache_is_exact(self) -> bool:
        """Two sequences are read apart, joined, swapped and continued, and must match a pass without any cache."""
        tokens = sample_tokens(self.model, SAMPLE_TOKENS).tolist()
        try:
            with exactly(self.model):
                cache = joined([self.read([row[:-2]], None)[1] for row in tokens])
                first, cache = self.read([row[:-1] for row in tokens], cache)
                second, cache = self.read(tokens[::-1], rows_of(cache, [1, 0]))
                own = torch.stack([self._logits(row, 2) for row in tokens])
                return cache is not None and agree(self.model, torch.stack([first, second.flip(0)], dim=1), own)
        except torch.OutOfMemoryError:
            raise
        except Exception:  # a cache that is laid out otherwise fails in a way of its own
            return False

    def bytes_for(self, length: int) -> int:
        """Of one sequence's cache, at most."""
        return self._bytes_per_row + length * self._bytes_per_token

    def _forward(self, rows: list[list[int]], last: int, **options: Any) -> Any:
        kept = {"logits_to_keep": last} if "logits_to_keep" in self._takes else {}
        return self.model(input_ids=torch.tensor(rows, device=self.device), **kept, **options)

    def read(self, rows: list[list[int]], cache: Any) -> tuple[Tensor, Any]:
        """The [rows, vocabulary] logits that follow, and the rows' cache. One that is given lacks their last tokens."""
        if not self._cache_name:
            return self._forward(rows, 1, use_cache=False).logits[:, -1], None
        options = {self._cache_name: cache}
        if cache is not None:
            if "position_ids" in self._takes:  # not every architecture counts what its cache holds
                options["position_ids"] = torch.full([len(rows), 1], len(rows[0]) - 1, device=self.device)
            rows = [row[-1:] for row in rows]
        output = self._forward(rows, 1, use_cache=True, **options)
        return output.logits[:, -1], output.get(self._cache_name)

    def _logits(self, tokens: list[int], last: int) -> Tensor:
        if self.switch and len(tokens) - last < self.switch < len(tokens):
            beyond = len(tokens) - self.switch
            return torch.cat([self._logits(tokens[: self.switch], last - beyond), self._logits(tokens, beyond)])
        return self._forward([tokens], last, use_cache=False).logits[0, -last:]

    def logits(self, tokens: list[int], last: int) -> Tensor:
        with torch.inference_mode():
            return self._logits(tokens, last)
