"""The baselines that sample as they train, on TRL's GRPOTrainer and RLOOTrainer, with our grader as the reward."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean
from typing import Any

from datasets import Dataset
from torch import Tensor
from trl import GRPOConfig, GRPOTrainer, RLOOConfig, RLOOTrainer

from caspo.core.errors import CaspoError
from caspo.core.plugins import load_object
from caspo.core.progress import say
from caspo.core.records import Problem
from caspo.core.seeds import derive_seed
from caspo.engines.factory import engine_beside_training
from caspo.grading.problems import is_well_formed
from caspo.inference.policy import is_right, solution_text
from caspo.models.codec import Codec, model_config
from caspo.models.prompting import prompt_of
from caspo.recipe import automatic
from caspo.recipe.methods import OnlineMethod
from caspo.recipe.schema import Recipe, TrainSettings
from caspo.training.checkpoints import Checkpoints
from caspo.training.engine_sampling import EngineSampler, engine_sampler
from caspo.training.memory import Sampling
from caspo.training.ppo import PpoTrainer
from caspo.training.ranks import gather, rank, rank_device
from caspo.training.room import room_for_an_engine
from caspo.training.with_trl import Entry, TrlTraining

Algorithm = tuple[Any, Any]  # makes TRL's config, and makes its trainer
_GRPO_CONFIG = partial(GRPOConfig, loss_type="grpo")


def grpo(start: Path, recipe: Recipe) -> Algorithm:
    return _GRPO_CONFIG, GRPOTrainer


def rloo(start: Path, recipe: Recipe) -> Algorithm:
    return RLOOConfig, RLOOTrainer


def ppo(start: Path, recipe: Recipe) -> Algorithm:
    return _GRPO_CONFIG, partial(PpoTrainer, start, recipe)


def _method(recipe: Recipe) -> OnlineMethod:
    method = recipe.training_method
    assert isinstance(method, OnlineMethod)
    return method


class Grader:
    """TRL sees a problem's number as its prompt, so that no text is tokenized a second time or in another way."""

    def __init__(self, problems: list[Problem], codec: Codec, recipe: Recipe, context: int) -> None:
        self.problems, self.codec, self.data, self.reward = problems, codec, recipe.data, _method(recipe).reward
        self.prompt_ids = [prompt_of(codec, recipe, problem) for problem in problems]
        self.usable = [number for number, ids in enumerate(self.prompt_ids) if len(ids) < context]
        self._sums = Counter[str]()

    def tokenize(self, prompts: list[str]) -> tuple[list[list[int]], None]:
        return [self.prompt_ids[int(number)] for number in prompts], None

    def rewards(self, prompts: list[str], completion_ids: list[list[int]], **_: Any) -> list[float]:
        rewards = []
        for number, ids in zip(map(int, prompts), completion_ids, strict=True):
            problem, prompt_ids = self.problems[number], self.prompt_ids[number]
            right = is_right(self.codec, problem, prompt_ids, ids, self.data)
            rewards.append(self.reward(right, is_well_formed(problem, solution_text(self.codec, prompt_ids, ids))))
            self._sums.update(solutions=1, right=right, generated=len(ids), prompt=len(self.prompt_ids[number]))
        self._sums.update({"reward": sum(rewards)})
        return rewards

    def figures(self) -> Entry:
        """Of all ranks' solutions since the last call."""
        sums = Counter[str]()
        for part in gather(self._sums):
            sums.update(part)
        self._sums.clear()
        return {
            "reward": sums["reward"] / sums["solutions"],
            "sampled_accuracy": sums["right"] / sums["solutions"],
            "generated_tokens": sums["generated"],
            "tokens": sums["generated"] + sums["prompt"],
        }


def _require_numbers(layer: Any, inputs: Any, logits: Tensor) -> None:
    """A ruined model fails while it samples, before there is a loss to check."""
    if not logits[:, -1].isfinite().all():
        raise CaspoError("The model's outputs are not finite, so no model was saved. Lower the learning rate.")


@contextmanager
def _way_to_sample(
    codec: Codec, recipe: Recipe, settings: TrainSettings, longest: int
) -> Iterator[tuple[Sampling, EngineSampler | None]]:
    """What sampling holds in memory, and the engine's sampler. Without one, TRL calls transformers' `generate`."""
    plain, device = Sampling.of(recipe), rank_device(settings.device).type
    reason = "no server that can sleep is installed beside the trainer"
    if settings.engine_sampling and (engine := engine_beside_training(recipe.engine, codec, device)):
        sampling = plain.through(engine)
        if room := room_for_an_engine(codec.folder, settings, longest, sampling):
            context = min(engine.context_length or longest, longest)
            sized = engine.model_copy(update={"context_length": context, "max_in_flight": sampling.solutions})
            with engine_sampler(codec, sized, room) as sampler:
                yield sampling, sampler
            return
        reason = "an engine may not fit beside the trainer"
    if settings.engine_sampling and rank() == 0:
        say(f"Sampling with transformers' generate, which is slower: {reason}.")
    yield plain, None


def train_online(
    start: Path, problems: list[Problem], recipe: Recipe, round_: int, checkpoints: Checkpoints, out: Path
) -> dict[str, Any]:
    codec, settings, sampling = Codec(start), recipe.train, recipe.generate
    context = min(recipe.engine.context_length or codec.context_length, codec.context_length)
    grader = Grader(problems, codec, recipe, context)
    if not grader.usable:
        raise CaspoError(f"No prompt fits in the model's context of {context} tokens. Shorten the problems.")
    batch_size = automatic.solutions_per_update(settings, sampling.samples)
    each = batch_size // sampling.samples
    batches = math.ceil(len(grader.usable) / each)
    # TRL would drop a last batch that is not full, so the first problems fill it.
    rows = Dataset.from_dict({"prompt": list(map(str, islice(cycle(grader.usable), batches * each)))})
    longest = max(len(grader.prompt_ids[number]) for number in grader.usable) + sampling.max_tokens
    make_config, make_trainer = load_object(_method(recipe).algorithm)(start, recipe)

    def build(model: Any, arguments: dict[str, Any], lora: Any) -> Any:
        model.generation_config.eos_token_id = sorted(codec.end_ids)
        model.get_output_embeddings().register_forward_hook(_require_numbers)
        config = make_config(
            learning_rate=automatic.learning_rate(
                settings.learning_rate, settings, model_config(start), likelihood=False
            ),
            warmup_steps=math.ceil(settings.warmup * batches * settings.epochs),
            num_train_epochs=settings.epochs,
            beta=settings.kl_weight,
            num_generations=sampling.samples,
            temperature=sampling.temperature(round_),
            top_p=sampling.top_p,
            max_completion_length=sampling.max_tokens,
            disable_dropout=True,
            **arguments,
        )
        trainer = make_trainer(
            model, grader.rewards, config, train_dataset=rows, processing_class=codec.tokenizer, peft_config=lora
        )
        trainer._tokenize_prompts = grader.tokenize
        if sampler:
            sampler.take_over(trainer)
        return trainer

    def spent(log: list[Entry]) -> bool:
        return sum(entry["generated_tokens"] for entry in log) >= (recipe.round_budget or math.inf)

    seed = derive_seed(recipe.seed, "train", round_) % 2**31
    with _way_to_sample(codec, recipe, checkpoints.resumable(settings), longest) as (held, sampler):
        training = TrlTraining(start, settings, seed, checkpoints, held)
        log = training.run(build, batch_size, longest, batches * settings.epochs, out, grader.figures, spent)
    return {
        "sampled_accuracy": fmean(entry["sampled_accuracy"] for entry in log),
        "generated_tokens": int(sum(entry["generated_tokens"] for entry in log)),
        "overlong": len(problems) - len(grader.usable),
        "log": log,
    }
