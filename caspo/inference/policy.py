"""The model being trained, at work on one problem: solutions, steps and single-step continuations."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from caspo.core.errors import CaspoError
from caspo.core.records import Finish, Problem, Span, Step, Trace
from caspo.engines.factory import open_engine
from caspo.engines.protocol import Completion, Engine, Request
from caspo.grading import rule_named
from caspo.grading.problems import is_correct
from caspo.method.confidence import measure_steps
from caspo.method.steps import split, step_ends
from caspo.models.calibration import CALIBRATION, Calibration, read_calibration
from caspo.models.codec import Codec
from caspo.models.folders import model_folder
from caspo.models.prompting import chat_of
from caspo.recipe.data import DataSettings
from caspo.recipe.schema import ConfidenceSettings, Recipe
from caspo.store.manifest import digest_of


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

    def steps(self, trace: Trace) -> list[Step]:
        if self.fitted and len(trace.scores) != len(trace):
            raise CaspoError(
                f"The server has not loaded {self.codec.folder / CALIBRATION}. "
                "Restart it on a folder with that file, or set confidence.fitted=false."
            )
        pieces, model = self.codec.pieces(trace.token_ids), self.fitted.steps if self.fitted else None
        return measure_steps(trace, pieces, split(pieces, self.recipe.steps), self.confidence, model)


@asynccontextmanager
async def open_policy(model: str, recipe: Recipe, fitted: bool = True) -> AsyncIterator[Policy]:
    """Rounds of training pass `fitted=False`: Algorithm 1 goes by the paper's confidence, in every round alike."""
    codec = Codec(model_folder(model))
    async with open_engine(codec, recipe.engine) as engine:
        yield Policy(engine, codec, recipe, read_calibration(codec.folder) if fitted else None)


def has_ended(codec: Codec, token_ids: list[int]) -> bool:
    return bool(token_ids) and token_ids[-1] in codec.end_ids


def is_right(codec: Codec, problem: Problem, token_ids: list[int], data: DataSettings) -> bool:
    """Whether these tokens are a solution that ends, with the right answer."""
    return has_ended(codec, token_ids) and is_correct(problem, codec.decode(token_ids), data)


class Solver:
    """Equal requests are sent once, so samples with a common prefix, and strategies with common samples, share work."""

    def __init__(self, policy: Policy, problem: Problem, max_tokens: int) -> None:
        self.policy, self.problem, self.max_tokens = policy, problem, max_tokens
        self.codec, self.recipe, self.steps = policy.codec, policy.recipe, policy.steps
        self.rule = rule_named(problem.rule)
        self.prompt_ids = self.codec.chat_ids(chat_of(self.recipe, problem))
        self.generated_tokens = 0  # counted for every request, shared or not
        self._sent: dict[str, asyncio.Task[Completion]] = {}

    async def generate(self, request: Request) -> Completion:
        key = digest_of(vars(request))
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

    async def finish_step(self, trace: Trace, start: int) -> tuple[Trace, Finish]:
        """Extends `trace` greedily to the end of the step that starts at token `start`."""
        settings = self.recipe.steps
        while True:
            pieces = self.codec.pieces(trace.token_ids)
            end = next((end for end in step_ends(pieces, settings) if end > start), None)
            if has_ended(self.codec, trace.token_ids[:end]):
                return trace[:end], "end"
            if end:
                return trace[:end], "stop"
            # An engine sees only its own text, so it would miss a blank line that began before the request.
            half_way = len(trace) > start and pieces[-1].rstrip(" ").endswith("\n")
            stop = "\n" if settings.delimiter == "line" or half_way else "\n\n"
            budget = min(self.max_tokens, start + settings.max_tokens) - len(trace)
            if budget <= 0:
                return trace, "length"
            more = await self.generate(Request(self.prompt_ids + trace.token_ids, budget, stop=(stop,)))
            if not more.trace:
                return trace, "length"
            trace += more.trace

    def step_at(self, token_ids: list[int], start: int, reaching: int = 0) -> Span:
        """The tokens from `start` to the end of their step, or of token `reaching`'s, with the rest as the tail."""
        pieces = self.codec.pieces(token_ids)
        end = next(span.stop for span in split(pieces, self.recipe.steps) if span.stop > max(start, reaching))
        return Span("".join(pieces[start:end]), token_ids[start:end], token_ids[end:])

    def is_right(self, token_ids: list[int]) -> bool:
        return is_right(self.codec, self.problem, token_ids, self.recipe.data)
