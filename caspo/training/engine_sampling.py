"""Lets TRL's online trainers sample through an engine, which takes each update's weights from a folder.

Each rank has an engine of its own, on its own device. It rests while the rank trains.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from trl import RLOOTrainer
from trl.models import unwrap_model_for_generation

from caspo.core.errors import CaspoError
from caspo.core.progress import quietly
from caspo.core.running import run_coroutine
from caspo.core.seeds import derive_seed
from caspo.engines.factory import open_engine
from caspo.engines.keeping import keeping_engines, resting_after_use
from caspo.engines.protocol import Completion, Request
from caspo.models.codec import Codec
from caspo.models.companions import copy_companions
from caspo.models.ends import list_ends
from caspo.recipe.engine import EngineSettings
from caspo.training.ranks import gather, local_rank, rank
from caspo.training.snapshots import write_snapshot
from caspo.training.worker import node_scratch


@dataclass
class EngineSampler:
    codec: Codec  # of the starting model
    settings: EngineSettings
    gpu_bytes: float  # for a server's weights and cache
    folder: Path  # which the ranks of a node share
    _has_started: bool = False

    def take_over(self, trainer: Any) -> None:
        def generate_single_turn(prompts: list[list[int]], *_: Any) -> Any:
            solutions = self._sample(trainer, prompts)
            # GRPO also takes a sampler's logprobs and mask, and without them goes by its own forward pass.
            return solutions if isinstance(trainer, RLOOTrainer) else (solutions, None, None)

        trainer._generate_single_turn = generate_single_turn

    def _sample(self, trainer: Any, prompts: list[list[int]]) -> list[list[int]]:
        """A solution's seed depends on its place in the update alone, so a resumed round draws the same."""
        config, update = trainer.args, trainer.state.global_step
        sampling = config.max_completion_length, config.temperature, config.top_p
        requests = [
            Request(prompt, *sampling, seed=derive_seed(config.seed, update, place))
            for place, prompt in enumerate(prompts, start=rank() * len(prompts))
        ]
        with self._published(trainer), quietly(self._has_started), resting_after_use():
            completions = run_coroutine(self._complete(requests))
        self._has_started = True
        if any(each.finish == "overlong" for each in completions):
            raise CaspoError("The engine has no room for a prompt beside training. Set train.engine_sampling to false.")
        return [each.trace.token_ids for each in completions]

    @contextmanager
    def _published(self, trainer: Any) -> Iterator[None]:
        """The weights are in the folder only while they are needed, so they seldom leave the system's cache."""
        recomputing = trainer.args.gradient_checkpointing_kwargs
        with unwrap_model_for_generation(
            trainer.model_wrapped, trainer.accelerator, gradient_checkpointing_kwargs=recomputing
        ) as whole:
            if local_rank() == 0:
                write_snapshot(whole, self.folder)
                list_ends(self.folder, self.codec.end_id, self.codec.end_ids)
        torch.cuda.empty_cache()
        gather(None)
        yield
        gather(None)
        if local_rank() == 0:
            for file in self.folder.glob("*.safetensors"):
                file.unlink()

    @cached_property
    def _snapshot(self) -> tuple[Codec, EngineSettings]:
        """Not before the first sampling: SGLang takes its share of what is free as it starts, and vLLM of the whole."""
        if self.settings.device != "cuda":
            return Codec(self.folder), self.settings
        free, total = torch.cuda.mem_get_info()
        share = min(self.gpu_bytes, free) / (free if self.settings.kind == "sglang" else total)
        return Codec(self.folder), self.settings.model_copy(update={"memory_fraction": share})

    async def _complete(self, requests: list[Request]) -> list[Completion]:
        async with open_engine(*self._snapshot) as engine:
            return await asyncio.gather(*map(engine.generate, requests))


@contextmanager
def engine_sampler(codec: Codec, settings: EngineSettings, gpu_bytes: float) -> Iterator[EngineSampler]:
    """Every rank enters this. A server that it starts ends with the block."""
    with node_scratch() as folder, keeping_engines():
        if local_rank() == 0:
            copy_companions(codec.folder, folder)
        yield EngineSampler(codec, settings, gpu_bytes, folder)
