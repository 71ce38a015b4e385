"""Model access, data, context lengths and memory."""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from caspo.core.blame import blaming
from caspo.core.errors import CaspoError
from caspo.core.records import Problem
from caspo.critics.critic import OwnModel, critic_of
from caspo.data.sources import load_problems, load_test_sets
from caspo.data.splits import at_most, split_problems
from caspo.doctor.estimate import Workload
from caspo.doctor.memory import serving_bytes
from caspo.engines.factory import engine_kind
from caspo.models.codec import context_length, model_config
from caspo.models.folders import model_folder
from caspo.models.prompting import chat_of
from caspo.recipe import automatic
from caspo.recipe.engine import EngineSettings
from caspo.recipe.schema import Recipe
from caspo.stages.checks import check_plugins
from caspo.stages.model_checks import check_judge, check_policy
from caspo.stages.prepare import HELD_OUT, check_worked_solutions
from caspo.training.layout import choose_layout, fits
from caspo.training.memory import GB, SLEEPING_SERVER, Demand, Sampling, Shape

PLUGINS = "critic and strategies"  # the name of their check
MEASURED_PROMPTS = 2000  # from each set
TEMPLATE_TOKENS = 48  # an allowance for the chat template
PLANNED_GPU_BYTES = 80 * 2**30  # for the estimate of time, where no GPU's memory is known
OLDEST_DRIVER = 580  # for CUDA 13, which SGLang and vLLM need


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str


def local_gpus() -> list[tuple[float, int]]:
    """Each GPU's bytes of memory and its driver's major version."""
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=memory.total,driver_version", "--format=csv,noheader,nounits"]
    rows = (
        line.split(", ")
        for line in subprocess.run(query, capture_output=True, text=True, timeout=30).stdout.splitlines()
    )
    gpus = [(float(row[0]) * 2**20, int(row[1].split(".")[0])) for row in rows if len(row) == 2 and row[0].isdigit()]
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is None:
        return gpus
    return gpus[: sum(each.strip() not in ("", "-1") for each in visible.split(","))]


def _token_counts(folder: Path, texts: list[str]) -> list[int]:
    from tokenizers import Tokenizer

    if not (folder / "tokenizer.json").is_file():
        raise CaspoError(f"{folder} has no tokenizer.json. Save the model's tokenizer there with transformers.")
    return [len(each.ids) for each in Tokenizer.from_file(str(folder / "tokenizer.json")).encode_batch(texts)]


def _context(folder: Path, engine: EngineSettings) -> int:
    own = context_length(folder)
    return min(engine.context_length or own, own)


def _starts_a_server(engine: EngineSettings) -> bool:
    return not engine.url and engine_kind(engine) != "transformers"


class Doctor:
    def __init__(self, recipe: Recipe, gpu_bytes: float | None) -> None:
        self.recipe, self.gpu_bytes = recipe, gpu_bytes
        self.checks: list[Check] = []
        self.sets: dict[str, list[Problem]] = {}
        self.test_sizes: dict[str, int] = {}
        # What the critic says of itself. Nothing, if it is broken.
        self.own_model: OwnModel | None = None
        self.critic_engines: list[EngineSettings] = []
        self.readiness: str | None = None

    def attempt(self, name: str, check: Callable[..., str], *arguments: Any) -> bool:
        try:
            self.checks.append(Check(name, True, check(*arguments)))
        except CaspoError as error:
            self.checks.append(Check(name, False, str(error)))
        return self.checks[-1].ok

    def passed(self, *names: str) -> bool:
        return set(names) <= {each.name for each in self.checks if each.ok}

    def plugins(self) -> str:
        check_plugins(self.recipe)
        if self.recipe.critic_kind:
            critic = critic_of(self.recipe)
            with blaming(critic.title, "to say what it needs"):
                needs = critic.own_model(), critic.engines(), critic.readiness()
            self.own_model, self.critic_engines, self.readiness = needs
        return ", ".join(filter(None, [self.recipe.critic_kind, *self.recipe.evaluate.strategies]))

    def model(self, model: str, check: Callable[[Recipe], None]) -> str:
        check(self.recipe)
        config = model_config(model_folder(model, weights=False))
        return f"{model} is a {config.get('model_type')} model"

    def data(self) -> str:
        data = self.recipe.data
        tests = load_test_sets(data.test, data)
        tested = (problem for problems in tests.values() for problem in problems)
        splits = split_problems(load_problems(data.train, data), tested, data, self.recipe.seed)
        check_worked_solutions(self.recipe, splits.train)
        self.sets = {**tests, "held-out": splits.held_out, "validation": splits.validation, "train": splits.train}
        scored = tests or {HELD_OUT: splits.held_out}
        self.test_sizes = {name: len(problems[: data.test_limit]) for name, problems in scored.items()}
        sizes = ", ".join(f"{len(problems)} {name}" for name, problems in self.sets.items() if problems)
        return f"{sizes}; {len(splits.dropped)} dropped as repeats or test problems"

    def _lengths(self, folder: Path, problems: list[Problem]) -> list[int]:
        chats = (chat_of(self.recipe, each) for each in at_most(problems, MEASURED_PROMPTS))
        texts = ["\n".join(turn["content"] for turn in chat) for chat in chats]
        return [count + TEMPLATE_TOKENS for count in _token_counts(folder, texts)]

    def context(self) -> str:
        recipe, folder = self.recipe, model_folder(self.recipe.model, weights=False)
        context, notes = _context(folder, recipe.engine), []
        for name, problems in self.sets.items():
            lengths = self._lengths(folder, problems)
            training = name == "train"
            limit = min(context, recipe.train.max_length or context) if training else context
            budget = (recipe.generate if training else recipe.evaluate).max_tokens
            if (over := sum(length >= limit for length in lengths)) > len(lengths) / 10:
                remedy = "train.max_length" if limit < context else "engine.context_length, or choose a longer model"
                raise CaspoError(f"{over} of {len(lengths)} {name} prompts alone fill {limit} tokens. Raise {remedy}.")
            if tight := sum(length + budget > context for length in lengths):
                notes.append(f"{tight} of {len(lengths)} {name} prompts leave under {budget} tokens")
        return (
            "; ".join([f"{context} tokens", *notes])
            if notes
            else f"every prompt and its solution fit in {context} tokens"
        )

    def workload(self) -> Workload | None:
        """None unless the data, the critic and the model's shape could be read."""
        if not self.passed("data", PLUGINS, "model", "context"):
            return None
        folder, train = model_folder(self.recipe.model, weights=False), self.sets["train"]
        try:
            shape = Shape.of(model_config(folder))
        except KeyError:
            return None
        solutions = [each.solution for each in at_most(train, MEASURED_PROMPTS) if each.solution]
        return Workload(
            shape,
            train=len(train),
            validation=len(self.sets["validation"]),
            tests=self.test_sizes,
            prompt=fmean(self._lengths(folder, train)),
            worked_solution=fmean(_token_counts(folder, solutions)) if solutions else None,
            recomputed=choose_layout(self._demand(folder, shape), self._room_to_train).recompute,
        )

    def critic_context(self, own: OwnModel) -> str:
        folder = model_folder(own.name, weights=False)
        context, lengths = _context(folder, own.engine), self._lengths(folder, self.sets["train"])
        room = context - sorted(lengths)[len(lengths) // 2] - own.reserved_tokens
        if room < self.recipe.steps.max_tokens:
            raise CaspoError(f"The {self.recipe.critic.kind}'s {context} tokens leave no room for a step. {own.remedy}")
        return f"{context} tokens leave {room} for the reference and the steps of a typical problem"

    def _demand(self, folder: Path, shape: Shape) -> Demand:
        """For the longest solutions that the recipe allows. Training itself goes by those that it is given."""
        recipe, train = self.recipe, self.recipe.train
        lora, longest = automatic.lora(train, model_config(folder)), train.max_length or recipe.generate.max_tokens
        if not recipe.online:
            return Demand(shape, train, lora, longest)
        plain = Demand(shape, train, lora, longest, sampling=Sampling.of(recipe))
        beside = replace(plain, sampling=Sampling.of(recipe).through(recipe.engine))
        wanted = train.engine_sampling and _starts_a_server(recipe.engine)
        return beside if wanted and fits(beside, self._room_to_train) else plain

    @property
    def _asleep(self) -> float:
        """What the policy's server and a judge's keep of a GPU while training has it."""
        engines = [self.recipe.engine, *([self.own_model.engine] if self.own_model else [])]
        return SLEEPING_SERVER * sum(map(_starts_a_server, engines))

    @property
    def _room_to_train(self) -> float:
        return (self.gpu_bytes or PLANNED_GPU_BYTES) - self._asleep

    def memory(self, model: str, engine: EngineSettings | None) -> str:
        """Of the engine, or with none, of training."""
        folder = model_folder(model, weights=False)
        try:
            shape = Shape.of(model_config(folder))
        except KeyError as missing:
            return f"not estimated, as its configuration has no {missing}"
        if engine:
            needed, how, remedy = serving_bytes(shape, engine, _context(folder, engine)), "", "Raise tensor_parallel."
        else:
            demand = self._demand(folder, shape)
            layout = choose_layout(demand, self._room_to_train if self.gpu_bytes else 0)
            needed = demand.bytes(layout) + self._asleep
            how = f", with {layout}" if self.gpu_bytes else " at the least"
            remedy = "Leave those three at auto, or try more train.ranks, train.offload or train.lora."
        size = f"{shape.parameters / 1e9:.1f} billion parameters"
        estimate = f"about {needed / GB:.0f} GB per GPU for {size}{how} (an estimate)"
        if self.gpu_bytes and needed > self.gpu_bytes:
            raise CaspoError(f"It needs {estimate}, and a GPU has {self.gpu_bytes / GB:.0f} GB. {remedy}")
        return estimate


def examine(recipe: Recipe, gpu_bytes: float | None = None) -> Doctor:
    """Memory can fail only if `gpu_bytes` says how much one GPU has."""
    doctor = Doctor(recipe, gpu_bytes)
    has_data = doctor.attempt("data", doctor.data)
    doctor.attempt(PLUGINS, doctor.plugins)
    if doctor.attempt("model", doctor.model, recipe.model, check_policy):
        if has_data:
            doctor.attempt("context", doctor.context)
        doctor.attempt("engine memory", doctor.memory, recipe.model, recipe.engine)
        if recipe.rounds or recipe.sft.problems:
            doctor.attempt("training memory", doctor.memory, recipe.model, None)
    if kind := recipe.critic_kind:
        if doctor.readiness:
            doctor.checks.append(Check(kind, True, doctor.readiness))
        if (own := doctor.own_model) and doctor.attempt(kind, doctor.model, own.name, check_judge):
            if has_data:
                doctor.attempt(f"{kind} context", doctor.critic_context, own)
            doctor.attempt(f"{kind} memory", doctor.memory, own.name, own.engine)
    return doctor


def recipe_checks(recipe: Recipe, gpu_bytes: float | None = None) -> list[Check]:
    return examine(recipe, gpu_bytes).checks


def gpus_needed(recipe: Recipe, critic_engines: Sequence[EngineSettings]) -> int:
    engines = [recipe.engine, *critic_engines]
    ranks = recipe.train.ranks // recipe.train.nodes
    return max(ranks, *(each.tensor_parallel * each.data_parallel for each in engines if not each.url), 1)


def machine_checks(
    recipe: Recipe, gpus: list[tuple[float, int]], critic_engines: Sequence[EngineSettings] = ()
) -> Iterator[Check]:
    """For a run on this machine."""
    needed = gpus_needed(recipe, critic_engines)
    if gpus or (needed > 1 and recipe.train.device != "cpu"):
        remedy = (
            ""
            if len(gpus) >= needed
            else ". Lower its parallelism, or check a cluster with --namespace or --gpu-memory"
        )
        yield Check("GPUs", not remedy, f"the recipe uses {needed} and this machine has {len(gpus)}{remedy}")
    if gpus and engine_kind(recipe.engine) != "transformers":
        driver = gpus[0][1]
        yield Check("driver", driver >= OLDEST_DRIVER, f"R{driver}; SGLang and vLLM need R{OLDEST_DRIVER} or newer")
