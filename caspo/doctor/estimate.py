"""An estimate of a recipe's tokens and time, from its counts and its method. docs/commands.md has the assumptions."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

from caspo.calibration.plan import calibrated_strategies
from caspo.core.plugins import names_code
from caspo.critics.critic import critic_of
from caspo.doctor.speed import A800, Device, Speed, cpu
from caspo.inference.strategies.strategy import strategy_named
from caspo.recipe import automatic
from caspo.recipe.schema import Recipe
from caspo.runs.calibration import asks_for_calibration
from caspo.training.memory import Shape

SOLUTION_TOKENS = 300  # where the data has no worked solutions to measure
STEPS = 7  # of a solution
SOLUTIONS_WITH_FORKS = 2.5  # what a problem's greedy solution and its forks cost together, in solutions
WITH_ALTERNATIVES = 1.25  # half of the steps get one, which is half a step long
LONGEST_SOLUTION = 2.5  # of those for one update, in mean solutions
PATH_SHARE = 0.4  # of a solution, for each path of a search; they share their beginnings


@dataclass(frozen=True)
class Workload:
    shape: Shape
    train: int  # problems
    validation: int
    tests: dict[str, int]
    prompt: float  # mean tokens
    worked_solution: float | None
    recomputed: bool = False  # whether training will have gradient checkpointing


@dataclass(frozen=True)
class Cost:
    work: str
    generated_tokens: float
    trained_tokens: float
    seconds: float


def device_for(recipe: Recipe, on_gpus: bool) -> Device:
    if on_gpus and recipe.engine.device != "cpu":
        return A800
    threads = os.environ.get("OMP_NUM_THREADS", "")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return cpu(min(int(threads), cores) or 1 if threads.isdigit() else cores, recipe.engine.dtype == "bfloat16")


def _solutions_of(strategy: str, recipe: Recipe) -> float:
    """For each problem. Nothing is known of a user's strategy."""
    if names_code(strategy):
        return 1
    if count := strategy.partition("@")[2]:
        return int(count)
    declared = strategy_named(strategy)
    if declared.searches:
        return 1 + PATH_SHARE * (recipe.search.paths - 1)
    return recipe.evaluate.samples if "evaluate.samples" in declared.settings else 1


class Estimate:
    def __init__(self, recipe: Recipe, load: Workload, device: Device) -> None:
        self.recipe, self.load, self.device = recipe, load, device
        self.solution = load.worked_solution or SOLUTION_TOKENS
        self._speed = Speed(device, load.shape.parameters, 4 * load.shape.layers * load.shape.key_width)
        on_gpus, engine = device is A800, recipe.engine
        self._decoders = engine.data_parallel * engine.tensor_parallel if on_gpus else 1
        self._trainers = recipe.train.ranks if on_gpus else 1

    def _generating(self, work: str, problems: float, tokens: float, times: int = 1) -> Cost:
        """A stage that generates `tokens` for its `problems`, run so many `times`."""
        speed, prompt = self._speed, self.load.prompt
        batch = max(min(self.recipe.engine.max_in_flight, tokens / self.solution / self._decoders), 1)
        decoding = tokens / batch * speed.step_seconds(batch, prompt + self.solution / 2)
        seconds = (speed.prefill_seconds(problems * prompt) + decoding) / self._decoders + self.device.start_seconds
        return Cost(work, times * tokens, 0, times * seconds)

    def _sampling_online(self, problems: float, solution: float) -> Cost:
        """Each update waits for the engines to take its weights, and then for its longest solution."""
        recipe, speed, prompt = self.recipe, self._speed, self.load.prompt
        solutions = problems * recipe.generate.samples
        batch = automatic.solutions_per_update(recipe.train, recipe.generate.samples)
        steps = min(LONGEST_SOLUTION * solution, recipe.generate.max_tokens)
        running = batch / self._trainers * solution / steps
        each = speed.reload_seconds() + steps * speed.step_seconds(running, prompt + solution / 2)
        seconds = solutions / batch * each + speed.prefill_seconds(problems * prompt) / self._trainers
        return Cost("generate", solutions * solution, 0, seconds + recipe.rounds * self.device.start_seconds)

    def _training(self, work: str, tokens: float, updates: float, reference: bool, stages: int) -> Cost:
        seconds = self._speed.training_seconds(tokens, reference, self.load.recomputed)
        waiting = updates * self._speed.exchange_seconds(self.recipe.train.nodes) + stages * self.device.start_seconds
        return Cost(work, 0, tokens, seconds / self._trainers + waiting)

    def _critic_tokens(self, solution: float) -> float:
        """For each solution: a judge's replies at their limit, or half of the rollouts, each half a solution long."""
        critic, settings = critic_of(self.recipe), self.recipe.critic
        if critic.keeps_replies:
            return STEPS * settings.judge.max_tokens
        return STEPS * settings.rollouts * solution / 4 if critic.uses_policy else 0

    def _rounds(self) -> Iterator[Cost]:
        recipe, rounds, samples = self.recipe, self.recipe.rounds, self.recipe.generate.samples
        solution = min(self.solution, recipe.generate.max_tokens)
        if recipe.forking:
            each = min(SOLUTIONS_WITH_FORKS, 1 + recipe.critic.forks.limit) * solution
        else:
            each = samples * solution * (WITH_ALTERNATIVES if recipe.reviews_samples else 1)
        problems: float = min(recipe.data.per_round or self.load.train, self.load.train)
        if recipe.round_budget:
            problems = min(problems, recipe.round_budget / each)
        if recipe.online:
            yield self._sampling_online(rounds * recipe.train.epochs * problems, solution)
        else:
            yield self._generating("generate", problems, problems * each, rounds)
        if recipe.reviews_samples and (replies := self._critic_tokens(solution)):
            yield self._generating("critique", problems * samples, problems * samples * replies, rounds)
        # Forks and pairs of whole solutions train on about one solution a problem; the other methods on every sample.
        sequences = problems * (samples if recipe.online or recipe.reviews_samples else 1)
        replayed = sum(min(recipe.train.replay, earlier) for earlier in range(rounds)) if recipe.self_taught else 0
        trained = (rounds + replayed) * recipe.train.epochs * sequences
        if recipe.online:
            batch = automatic.solutions_per_update(recipe.train, samples)
        else:
            batch = automatic.pairs_per_update(recipe.train, int(sequences))
        reference = recipe.train.kl_weight if recipe.online else recipe.train.dpo_weight
        yield self._training("train", trained * (self.load.prompt + solution), trained / batch, bool(reference), rounds)

    def _calibrating(self, solution: float) -> Cost:
        recipe, load = self.recipe, self.load
        fitted = min(recipe.calibrate.problems, load.train)
        solutions = fitted * (1 + PATH_SHARE * (recipe.calibrate.paths - 1))
        solutions += load.validation * sum(
            _solutions_of(each, recipe) for each in calibrated_strategies(recipe).values()
        )
        return self._generating("calibrate", fitted + load.validation, solutions * solution)

    def costs(self) -> Iterator[Cost]:
        """By stage, over all rounds."""
        recipe, load = self.recipe, self.load
        if recipe.sft.problems:
            trained = min(recipe.sft.problems, load.train) * recipe.sft.epochs
            tokens = trained * (load.prompt + self.solution)
            yield self._training("sft", tokens, trained / recipe.sft.batch_size, reference=False, stages=1)
        if recipe.rounds:
            yield from self._rounds()
        solution = min(self.solution, recipe.evaluate.max_tokens)
        yield self._generating("validate", load.validation, load.validation * solution, recipe.rounds + 1)
        if asks_for_calibration(recipe) and (recipe.rounds or recipe.sft.problems):
            yield self._calibrating(solution)
        problems = sum(load.tests.values())
        solutions: float = problems if recipe.rounds else 0  # round 0's greedy answers
        for name, count in load.tests.items():
            strategies = {"greedy", *recipe.evaluate.strategies, *recipe.evaluate.extra.get(name, [])}
            solutions += count * sum(_solutions_of(strategy, recipe) for strategy in strategies)
        yield self._generating("evaluate", problems, solutions * solution)
