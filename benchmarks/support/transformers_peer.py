"""Requests answered by transformers' `generate`, with the same measurements as an engine makes."""

from pathlib import Path

import torch
from torch import Tensor

from caspo.core.records import Trace
from caspo.engines.embedded.batch import traces_of
from caspo.engines.protocol import Request
from caspo.models.codec import Codec
from caspo.models.devices import load_causal_lm


class PlainModel:
    def __init__(self, folder: Path) -> None:
        self.codec, self.model = Codec(folder), load_causal_lm(folder, torch.float32, "sdpa")

    def generate(self, requests: list[Request]) -> list[Trace]:
        """One padded batch, at the first request's temperature. A stop string must lie within one token."""
        width, ends = max(len(each.prompt_ids) for each in requests), sorted(self.codec.end_ids)
        rows = [[-1] * (width - len(each.prompt_ids)) + each.prompt_ids for each in requests]
        prompts, temperature = torch.tensor(rows), requests[0].temperature
        traces, done, raw = [Trace() for _ in requests], [False] * len(requests), []

        def keep(_: Tensor, logits: Tensor) -> Tensor:
            raw.append(logits)
            return logits

        def finished(ids: Tensor, _: Tensor, **__: object) -> Tensor:
            drawn = traces_of(raw.pop(), ids[:, -1])
            for row, request in enumerate(requests):
                if not done[row]:
                    traces[row] += drawn[row : row + 1]
                    token = drawn.token_ids[row]
                    stopped = any(stop in self.codec.decode([token]) for stop in request.stop)
                    done[row] = stopped or token in ends or len(traces[row]) == request.max_tokens
            return torch.tensor(done)

        torch.manual_seed(requests[0].seed)
        with torch.inference_mode():
            self.model.generate(
                prompts.clamp(min=0),
                attention_mask=(prompts >= 0).long(),
                max_new_tokens=max(each.max_tokens for each in requests),
                eos_token_id=ends,
                pad_token_id=ends[0],
                logits_processor=[keep],
                stopping_criteria=[finished],
                **(
                    {"do_sample": True, "temperature": temperature, "top_k": 0} if temperature else {"do_sample": False}
                ),
            )
        return traces
