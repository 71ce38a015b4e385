"""Requests answered by transformers: greedily and as fast as it can, or with an engine's measurements."""

from pathlib import Path

import torch
from support.timed_answers import Timed, timed
from torch import Tensor
from transformers import ContinuousBatchingConfig, GenerationConfig

from caspo.core.records import Trace
from caspo.engines.embedded.measuring import traces_of
from caspo.engines.protocol import Request
from caspo.models.codec import Codec
from caspo.models.devices import load_causal_lm

PAGE = 32  # tokens, in `generate_batch`'s cache


def generate(folder: Path, dtype: str, requests: list[Request], batch_size: int) -> Timed:
    """Requests with like limits share a batch, which wastes least. A user would not know them beforehand."""
    model, ends = load_causal_lm(folder, getattr(torch, dtype), "sdpa"), sorted(Codec(folder).end_ids)

    def answer_batch(batch: list[Request]) -> list[list[int]]:
        width, limits = max(len(each.prompt_ids) for each in batch), torch.tensor([each.max_tokens for each in batch])
        prompts = torch.tensor([[-1] * (width - len(each.prompt_ids)) + each.prompt_ids for each in batch])
        rows = model.generate(
            prompts.clamp(min=0),
            attention_mask=(prompts >= 0).long(),
            max_new_tokens=int(limits.max()),
            stopping_criteria=[lambda ids, *_, **__: limits <= ids.shape[1] - width],
            eos_token_id=ends,
            pad_token_id=ends[0],
            do_sample=False,
        )
        padded = [row[width : width + each.max_tokens] for row, each in zip(rows.tolist(), batch, strict=True)]
        return [row[: next((at + 1 for at, token in enumerate(row) if token in ends), None)] for row in padded]

    def answer() -> list[list[int]]:
        order, outputs = sorted(range(len(requests)), key=lambda index: requests[index].max_tokens), {}
        for first in range(0, len(order), batch_size):
            batch = order[first : first + batch_size]
            outputs |= zip(batch, answer_batch([requests[index] for index in batch]), strict=True)
        return [outputs[index] for index in range(len(requests))]

    with torch.inference_mode():
        return timed(answer)


def generate_batch(folder: Path, dtype: str, requests: list[Request], batch_tokens: int) -> Timed:
    """Through the manager that `generate_batch` wraps, which alone takes a limit for each request."""
    model = load_causal_lm(folder, getattr(torch, dtype), "sdpa")
    sampling = GenerationConfig(do_sample=False, eos_token_id=sorted(Codec(folder).end_ids))
    blocks = sum(len(each.prompt_ids) + each.max_tokens + PAGE for each in requests) // PAGE
    batching = ContinuousBatchingConfig(page_size=PAGE, num_blocks=blocks, max_batch_tokens=batch_tokens)

    def answer() -> list[list[int]]:
        names = [manager.add_request(each.prompt_ids, max_new_tokens=each.max_tokens) for each in requests]
        results = {(result := manager.get_result(timeout=3600)).request_id: result.generated_tokens for _ in names}
        return [results[name] for name in names]

    with model.continuous_batching_context_manager(sampling, continuous_batching_config=batching) as manager:
        return timed(answer)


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
