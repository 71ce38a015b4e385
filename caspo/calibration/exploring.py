"""The solutions that confidence is fitted on: for each problem the greedy one and its likeliest forks.

A round's own forks would not do. They stop at the first right one, so a fork seems likelier to be right than it is,
and the model has since been trained on them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from caspo.calibration.fitting import Example
from caspo.core.progress import map_concurrently, progress
from caspo.core.records import Problem, Trace
from caspo.engines.embedded import EmbeddedEngine, serve
from caspo.engines.factory import engine_kind, open_engine
from caspo.engines.keeping import codec_of, make_room
from caspo.engines.protocol import CountingEngine
from caspo.inference.policy import Policy, Solver, has_ended, open_policy
from caspo.method.fitted import step_figures
from caspo.method.forks import Graded, mend
from caspo.method.path import wording
from caspo.models.codec import Codec
from caspo.recipe.schema import Recipe


@dataclass(frozen=True)
class Explored:
    problems: list[list[Example]]  # those of which some solution ended
    basis: Tensor  # in which the examples' states are given
    generated_tokens: int


async def _paths(solver: Solver) -> list[Trace]:
    """Those that end. No fork is told that it is right, so all of them are tried."""

    async def finish(path: Trace) -> Graded:
        path = await solver.finish(path)
        return Graded(path, right=False, forkable=len(path))

    greedy = await finish(Trace())
    forks = [outcome for _, outcome in await mend(greedy, finish, solver.recipe.calibrate.paths - 1)]
    return [each.trace for each in (greedy, *forks) if has_ended(solver.codec, each.trace.token_ids)]


def _row(tokens: Trace) -> Tensor:
    return torch.cat([torch.tensor(step_figures(tokens)), torch.stack(tokens.scores).float().mean(dim=0)])


def _example(solver: Solver, path: Trace) -> Example:
    """As in a path's confidence, a repeated step counts once."""
    parts, start = dict[str, Trace](), 0
    for step in solver.steps(path):
        parts.setdefault(wording(step), path[start : start + len(step.token_ids)])
        start += len(step.token_ids)
    return Example(torch.stack(list(map(_row, parts.values()))), _row(path), solver.is_right(path.token_ids))


def _solver(policy: Policy, problem: Problem) -> Solver:
    return Solver(policy, problem, policy.recipe.evaluate.max_tokens)


async def _in_one_pass(codec: Codec, recipe: Recipe, problems: Sequence[Problem], title: str) -> Explored:
    async with open_engine(codec, recipe.engine) as engine:
        assert isinstance(engine, EmbeddedEngine)
        basis, counted = engine.show_states(), CountingEngine(engine)
        policy = Policy(counted, codec, recipe)

        async def work(problem: Problem) -> list[Example]:
            solver = _solver(policy, problem)
            return [_example(solver, path) for path in await _paths(solver)]

        found = await map_concurrently(work, problems, recipe.engine.capacity, title)
    return Explored(found, basis, counted.generated_tokens)


async def _in_two_passes(model: str, recipe: Recipe, problems: Sequence[Problem], title: str) -> Explored:
    """A server sends no states, so once it has closed, the embedded engine reads its solutions again."""
    async with open_policy(model, recipe, fitted=False) as policy:

        async def work(problem: Problem) -> tuple[list[Trace], int]:
            solver = _solver(policy, problem)
            return await _paths(solver), solver.generated_tokens

        written = await map_concurrently(work, problems, recipe.engine.capacity, title)
    make_room()
    async with serve(policy.codec, recipe.engine.on_one_device()) as engine:
        basis, found = engine.show_states(), []
        with progress(f"{title}, states", len(problems)) as advance:
            for problem, (paths, _) in zip(problems, written, strict=True):
                solver = _solver(replace(policy, engine=engine), problem)
                found.append([_example(solver, engine.score(solver.prompt_ids, path.token_ids)) for path in paths])
                advance()
    return Explored(found, basis, sum(tokens for _, tokens in written))


async def explore(model: str, recipe: Recipe, problems: Sequence[Problem], title: str) -> Explored:
    if engine_kind(recipe.engine) == "transformers":
        explored = await _in_one_pass(codec_of(model), recipe, problems, title)
    else:
        explored = await _in_two_passes(model, recipe, problems, title)
    return replace(explored, problems=[examples for examples in explored.problems if examples])
