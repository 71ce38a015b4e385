"""The engine protocol over the batch. Steps run only while every caller waits, so runs repeat exactly."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import torch
from torch import Tensor

from caspo.core.errors import CaspoError
from caspo.core.records import Trace
from caspo.engines.embedded.batch import Batch, Sequence
from caspo.engines.embedded.cohort_batch import CohortBatch
from caspo.engines.embedded.measuring import traces_of
from caspo.engines.embedded.memory import cuda_memory, host_memory
from caspo.engines.embedded.own_runner import OwnRunner
from caspo.engines.embedded.runner import Runner
from caspo.engines.embedded.table_batch import TableBatch
from caspo.engines.protocol import Completion, Request
from caspo.models.basis import state_basis
from caspo.models.codec import Codec
from caspo.models.devices import load_causal_lm, pick_device, release_memory
from caspo.models.fast_path import fast_path_shape
from caspo.recipe.engine import EngineSettings

QUIET_TURNS = 12  # turns of the event loop without a new request, after which all callers are taken to be waiting
SCORED_AT_ONCE = 256


class EmbeddedEngine:
    def __init__(self, codec: Codec, settings: EngineSettings) -> None:
        if settings.tensor_parallel > 1 or settings.data_parallel > 1:
            raise CaspoError(
                "The transformers engine uses one device. Install SGLang or vLLM, or set the engine's "
                "tensor_parallel and data_parallel to 1."
            )
        device = pick_device(settings.device)
        cuda = device.type == "cuda"
        dtype = settings.dtype if settings.dtype != "auto" else "bfloat16" if cuda else "float32"
        precision = getattr(torch, dtype)
        model = load_causal_lm(codec.folder, precision, device=device).requires_grad_(False)
        self.context_length = min(settings.context_length or codec.context_length, codec.context_length)
        shape = fast_path_shape(model, self.context_length)
        memory = cuda_memory(settings.memory_fraction) if cuda else host_memory(model)
        self._batch: Batch
        if shape:
            self._batch = TableBatch(Runner(model, shape, device, precision), codec, settings.max_in_flight, memory)
        else:
            # Joining caches briefly holds two of each.
            self._batch = CohortBatch(OwnRunner(model, device), codec, settings.max_in_flight, memory // 2)
        self._results: dict[Sequence, asyncio.Future[Completion]] = {}
        self._pump: asyncio.Task[None] | None = None
        self._closed = False

    async def generate(self, request: Request) -> Completion:
        room = self.context_length - len(request.prompt_ids)
        if room <= 0 or request.max_tokens <= 0:
            return Completion(Trace(), "overlong" if room <= 0 else "length")
        sequence = Sequence(request, min(request.max_tokens, room))
        self._batch.add(sequence)
        self._results[sequence] = asyncio.get_running_loop().create_future()
        if not self._pump or self._pump.done():
            self._pump = asyncio.create_task(self._run())
        try:
            return await self._results[sequence]
        except asyncio.CancelledError:
            if self._results.pop(sequence, None) and not self._closed:
                self._batch.drop(sequence)
            raise

    def start_afresh(self) -> None:
        self._batch.clear()

    def reopen(self) -> None:
        """Makes it answer as a new one would. A cached prefix rounds otherwise, and the folder may have a new probe."""
        self._batch.clear()
        self._batch.show_scores()

    def show_states(self) -> Tensor:
        """From now on a trace's scores are hidden states, to fit a probe to. Returns the basis that gives them."""
        self._batch.show_states(basis := state_basis(self._batch.runner.output_weight))
        return basis

    def score(self, prompt_ids: list[int], token_ids: list[int]) -> Trace:
        """The trace that generating these tokens would have left."""
        logits = self._batch.runner.logits(prompt_ids + token_ids[:-1], len(token_ids))
        chosen = torch.tensor(token_ids, device=logits.device)
        probe = self._batch.probe if self._batch.basis is None else self._batch.basis
        with torch.inference_mode():
            parts = zip(logits.split(SCORED_AT_ONCE), chosen.split(SCORED_AT_ONCE), strict=True)
            return sum((traces_of(*part, probe) for part in parts), Trace())

    async def _run(self) -> None:
        try:
            while await self._callers_are_waiting():
                with torch.inference_mode():
                    finished = self._batch.step()
                for sequence in finished:
                    result = self._results.pop(sequence)
                    if sequence.finish and not result.done():
                        result.set_result(Completion(sequence.trace, sequence.finish, sequence.cached_tokens or 0))
        except Exception as error:
            for result in self._results.values():
                if not result.done():
                    result.set_exception(error)

    async def _callers_are_waiting(self) -> bool:
        known = -1
        while known != len(self._results):
            known = len(self._results)
            for _ in range(QUIET_TURNS):
                await asyncio.sleep(0)
        return bool(self._results)

    def close(self) -> None:
        self._closed = True
        if self._pump:
            self._pump.cancel()
        on_cuda = self._batch.runner.device.type == "cuda"
        del self._batch
        if on_cuda:
            release_memory()


@asynccontextmanager
async def serve(codec: Codec, settings: EngineSettings) -> AsyncIterator[EmbeddedEngine]:
    engine = EmbeddedEngine(codec, settings)
    try:
        yield engine
    finally:
        engine.close()
