"""Uses a model outside a run. The API, the commands, the server and MLflow's `predict` all answer through this."""

import asyncio
import weakref
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from caspo.core.errors import CaspoError
from caspo.core.progress import map_concurrently
from caspo.core.records import Problem, Status, Step
from caspo.core.running import LoopThread
from caspo.inference.abstaining import require_bound
from caspo.inference.attempts import attempt
from caspo.inference.policy import Policy, Solver, open_policy
from caspo.inference.strategies.strategy import check_strategies
from caspo.models.folders import model_card, pinned
from caspo.recipe.load import Override, build_recipe
from caspo.recipe.schema import Recipe


@dataclass(frozen=True)
class AnswerStep:
    text: str
    entropy: float  # mean over its tokens
    confidence: float


def answer_steps(steps: Sequence[Step]) -> list[AnswerStep]:
    return [AnswerStep(step.text, step.entropy, step.confidence) for step in steps]


@dataclass(frozen=True)
class Answer:
    question: str
    answer: str | None  # None if the solution states none, or the model abstained
    confidence: float
    strategy: str
    status: Status  # of the solution; only a `finished` one has reached its end
    paths: int
    generated_tokens: int
    steps: list[AnswerStep]
    abstained: bool  # under `search.max_error`
    doubted_step: int | None  # the place in `steps` of the least confident one, unless the answer is sure

    @property
    def text(self) -> str:
        return "".join(step.text for step in self.steps)


def recipe_for(model: str, overrides: Sequence[Override] = ()) -> Recipe:
    """A model that CASPO trained brings its own prompt, step settings and search threshold."""
    return build_recipe(model_card(model, from_the_hub=True) | {"model": pinned(model)}, overrides, "Settings")


def adjusted(recipe: Recipe, overrides: Sequence[Override]) -> Recipe:
    return build_recipe(recipe.model_dump(mode="json"), overrides, "Settings")


def by_strategies(strategies: Sequence[str]) -> Override:
    return {"evaluate": {"strategies": list(strategies)}}


def as_problems(questions: Sequence[object]) -> list[Problem]:
    problems = []
    for number, question in enumerate(questions, 1):
        if not isinstance(question, str) or not question.strip():
            subject = f"Question {number}" if len(questions) > 1 else "The question"
            raise CaspoError(f"{subject} is {'empty' if isinstance(question, str) else 'not text'}.")
        problems.append(Problem(f"question {number}", question, ""))
    return problems


def solver_for(policy: Policy, problem: Problem) -> Solver:
    """Refuses a prompt that leaves no room for a solution."""
    if not problem.prompt:  # it is of the model's own task, unlike a row with options
        problem = replace(problem, rule=policy.recipe.data.rule_name)
    solver = Solver(policy, problem, policy.recipe.evaluate.max_tokens)
    if (length := len(solver.prompt_ids)) >= (context := policy.engine.context_length):
        raise CaspoError(
            f"The prompt of {problem.id} has {length} tokens and the model's context holds {context}. "
            "Shorten the question."
        )
    return solver


async def answer(policy: Policy, problem: Problem, strategy: str) -> Answer:
    require_bound(policy, strategy)
    made = await attempt(solver_for(policy, problem), strategy)
    confidences = [step.confidence for step in made.steps]
    in_doubt = confidences and (made.abstained or made.confidence < policy.recipe.search.sure)
    return Answer(
        question=problem.question,
        answer=None if made.abstained else made.answer,
        confidence=made.confidence,
        strategy=strategy,
        status=made.branches[made.best].status,
        paths=len(made.branches),
        generated_tokens=made.generated_tokens,
        steps=answer_steps(made.steps),
        abstained=bool(made.abstained),
        doubted_step=confidences.index(min(confidences)) if in_doubt else None,
    )


async def answer_all(policy: Policy, problems: Sequence[Problem], strategy: str, title: str = "") -> list[Answer]:
    """With a `title`, progress is shown."""
    for problem in problems:  # so that no work is lost to a late question that does not fit
        solver_for(policy, problem)
    work = partial(answer, policy, strategy=strategy)
    return await map_concurrently(work, problems, policy.recipe.engine.capacity, title)


class OpenModel:
    """Keeps one engine open on a loop of its own, so that any thread, or a notebook's running loop, can call it."""

    def __init__(self, recipe: Recipe) -> None:
        check_strategies(recipe)
        self.recipe, self._loop, stack = recipe, LoopThread(), AsyncExitStack()
        # Also when it is collected, and at exit, where the engine must close before Python's modules go.
        self._closer = weakref.finalize(self, self._loop.close, stack.aclose)

        async def opened() -> tuple[Policy, asyncio.AbstractEventLoop]:
            return await stack.enter_async_context(open_policy(recipe.model, recipe)), asyncio.get_running_loop()

        try:
            self.policy, self._engine_loop = self._loop.run(opened())
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._closer()

    def call[Result](self, work: Callable[[Policy], Awaitable[Result]], overrides: Sequence[Override]) -> Result:
        """The overrides hold for this call alone."""
        if not self._closer.alive:
            raise CaspoError("This model has been closed. Load it again.")
        recipe = adjusted(self.recipe, overrides)
        check_strategies(recipe)
        if (recipe.model, recipe.engine) != (self.recipe.model, self.recipe.engine):
            raise CaspoError("The model and its engine are fixed once it is loaded. Give those settings when loading.")

        async def with_policy() -> Result:
            return await work(replace(self.policy, recipe=recipe))

        return self._loop.run(with_policy())

    async def submit[Result](self, work: Coroutine[Any, Any, Result]) -> Result:
        """For a caller on another loop, which stays free while the engine computes. Cancelling it ends the work."""
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, self._engine_loop))

    def solve(
        self, problems: Sequence[Problem], strategy: str, overrides: Sequence[Override] = (), title: str = ""
    ) -> list[Answer]:
        work = partial(answer_all, problems=problems, strategy=strategy, title=title)
        return self.call(work, [*overrides, by_strategies([strategy])])
