"""The model being trained, at work on one problem: solutions, steps and single-step continuations."""

import asyncio
from array import array
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from copy import copy
from dataclasses import dataclass, replace
from hashlib import blake2b

from caspo.core.errors import CaspoError
from caspo.core.records import Finish, Problem, Span, Step, Trace
from caspo.engines.factory import open_engine
from caspo.engines.keeping import codec_of
from caspo.engines.protocol import Completion, Engine, Request
from caspo.grading import rule_named
from caspo.grading.problems import is_correct
from caspo.method.confidence import measure_steps
from caspo.method.path import Steps
from caspo.method.steps import split, step_ends
from caspo.models.calibration import CALIBRATION, Calibration, read_calibration
from caspo.models.codec import Codec
from caspo.models.prompting import prompt_of
from caspo.recipe.data import DataSettings
from caspo.recipe.schema import ConfidenceSettings, Recipe


@dataclass(frozen=True)
class Policy:
    engine: Engine
    codec: Codec
    recipe: Recipe
    calibration: Calibration | None = None

    @property
    def fitted(self) -> Calibration | None:
        """The model's calibration, if it has one and the recipe does not turn it off."""
        return self.calibration if self.recipe.confidence.fitted else None

    @property
    def confidence(self) -> ConfidenceSettings:
        """Steps are fitted so that their product is the path's confidence."""
        settings = self.recipe.confidence
        return settings.model_copy(update={"path": "product"}) if self.fitted else settings

    def steps(self, trace: Trace, opened: str = "", before: Steps | None = None) -> list[Step]:
        """Those that follow the steps `before`, in a solution whose prompt has `opened` its thinking, or not."""
        if self.fitted and len(trace.scores) != len(trace):
            raise CaspoError(
                f"The server has not loaded {self.codec.folder / CALIBRATION}. "
                "Restart it on a folder with that file, or set confidence.fitted=false."
            )
        start, model = before.tokens if before else 0, self.fitted.steps if self.fitted else None
        pieces = self.codec.pieces(trace.token_ids, start, opened)
        return measure_steps(trace[start:], pieces, split(pieces, self.recipe.steps, before), self.confidence, model)


@asynccontextmanager
async def open_policy(model: str, recipe: Recipe, fitted: bool = True) -> AsyncIterator[Policy]:
    """Rounds of training pass `fitted=False`: Algorithm 1 goes by the paper's confidence, in every round alike."""
    codec = codec_of(model)
    async with open_engine(codec, recipe.engine) as engine:
        yield Policy(engine, codec, recipe, read_calibration(codec.folder) if fitted else None)


def has_ended(codec: Codec, token_ids: list[int]) -> bool:
    return bool(token_ids) and token_ids[-1] in codec.end_ids


def solution_text(codec: Codec, prompt_ids: list[int], token_ids: list[int]) -> str:
    """What is graded: with the tag that opens its thinking, even if that is in the prompt."""
    return "".join(codec.pieces(token_ids, opened=codec.opened_by(prompt_ids)))


def is_right(codec: Codec, problem: Problem, prompt_ids: list[int], token_ids: list[int], data: DataSettings) -> bool:
    """Whether these tokens are a solution that ends, with the right answer."""
    return has_ended(codec, token_ids) and is_correct(problem, solution_text(codec, prompt_ids, token_ids), data)


class Solver:
    """Equal requests are sent once, so samples with a common prefix, and strategies with common samples, share work."""

    def __init__(self, policy: Policy, problem: Problem, max_tokens: int) -> None:
        self.policy, self.problem, self.max_tokens = policy, problem, max_tokens
        self.codec, self.recipe = policy.codec, policy.recipe
        self.rule = rule_named(problem.rule)
        self.prompt_ids = prompt_of(self.codec, self.recipe, problem)
        self.opened = self.codec.opened_by(self.prompt_ids)
        self.generated_tokens = 0  # counted for every request, shared or not
        self._sent: dict[object, asyncio.Task[Completion]] = {}

    def reading(self, opened: str) -> "Solver":
        """For the steps of a solution that follows another prompt, which has `opened` its thinking."""
        other = copy(self)
        other.opened = opened
        return other

    def counting_apart(self) -> "Solver":
        """It shares this one's requests and has a count of its own, so that strategies can run at the same time."""
        other = copy(self)
        other.generated_tokens = 0
        return other

    def pieces(self, token_ids: list[int], start: int = 0) -> list[str]:
        return self.codec.pieces(token_ids, start, self.opened)

    def steps(self, trace: Trace) -> list[Step]:
        return self.policy.steps(trace, self.opened)

    async def generate(self, request: Request) -> Completion:
        return await self._generate(request, blake2b(array("q", request.prompt_ids)).digest())

    async def _generate(self, request: Request, prompt_key: object) -> Completion:
        key = (prompt_key, repr(replace(request, prompt_ids=[])))
        if key not in self._sent:
            self._sent[key] = asyncio.create_task(self.policy.engine.generate(request))
        completion = await self._sent[key]
        self.generated_tokens += len(completion.trace)
        return completion

    async def sample(self, begun: list[int], temperature: float = 0, top_p: float = 1, seed: int = 0) -> Completion:
        """The rest of a solution that starts with the tokens `begun`; by default the greedy one."""
        if len(begun) >= self.max_tokens:
            return Completion(Trace(), "length")
        budget = self.max_tokens - len(begun)
        return await self.generate(Request(self.prompt_ids + begun, budget, temperature, top_p, seed))

    async def finish(self, path: Trace) -> Trace:
        """The path with its greedy continuation, unless it has ended."""
        if has_ended(self.codec, path.token_ids):
            return path
        return path + (await self.sample(path.token_ids)).trace

    async def rest_of_step(self, token_ids: list[int], before: Steps) -> tuple[Trace, Finish]:
        """The greedy tokens that end the step after `before`, which `token_ids` may have begun.

        "stop" means that more can follow. Only that step's tokens are read, however long the solution is.
        """
        settings, start, rest, ids = self.recipe.steps, before.tokens, Trace(), token_ids
        while True:
            pieces, step = self.pieces(ids, start), ids[start:]
            end = next(step_ends(pieces, settings, before), None)
            ended = has_ended(self.codec, step[:end])
            if ended or end:
                return rest[: max(start + (end or len(step)) - len(token_ids), 0)], "end" if ended else "stop"
            # An engine sees only its own text, so it would miss a blank line that began before the request.
            half_way = step and pieces[-1].rstrip(" ").endswith("\n")
            stop = "\n" if settings.delimiter == "line" or half_way else "\n\n"
            budget = min(self.max_tokens, start + settings.max_tokens) - len(ids)
            if budget <= 0:
                return rest, "length"
            request = Request(self.prompt_ids + ids, budget, stop=(stop,))
            more = await self._generate(request, (before.token_key, *step))
            if not more.trace:
                return rest, "length"
            rest += more.trace
            ids = token_ids + rest.token_ids

    async def advance(self, trace: Trace, before: Steps) -> tuple[Steps, Finish]:
        """Extends `trace` in place to the end of the step after `before`, and returns all of its steps."""
        rest, finish = await self.rest_of_step(trace.token_ids, before)
        trace.extend(rest)
        if finish != "stop" and before:  # a blank ending joins the step before it
            before = before.first(len(before) - 1)
        return before.plus(self.policy.steps(trace, self.opened, before)), finish

    def step_at(self, token_ids: list[int], start: int, reaching: int = 0) -> Span:
        """The tokens from `start` to the end of their step, or of token `reaching`'s, with the rest as the tail."""
        pieces = self.pieces(token_ids)
        end = next(span.stop for span in split(pieces, self.recipe.steps) if span.stop > max(start, reaching))
        return Span("".join(pieces[start:end]), token_ids[start:end], token_ids[end:])

    def span_from(self, token_ids: list[int], start: int) -> Span:
        return Span("".join(self.pieces(token_ids, start)), token_ids[start:])

    def is_right(self, token_ids: list[int]) -> bool:
        return is_right(self.codec, self.problem, self.prompt_ids, token_ids, self.recipe.data)
