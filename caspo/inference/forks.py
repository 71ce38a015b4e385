"""Labels a greedy solution by its forks, which needs only the final answer."""

from dataclasses import dataclass, replace

from caspo.core.records import Problem, Solution, Step, Trace, text_of
from caspo.core.thinking import after_thinking
from caspo.grading.problems import has_false_calculation
from caspo.inference.policy import Solver
from caspo.method.forks import Fork, Graded, closest_call, mend
from caspo.method.prefixes import common_length


@dataclass(frozen=True)
class TriedFork:
    """A row of the table that shows where a round's forks fell."""

    problem_id: str
    position: int  # among the solution's tokens
    odds: float
    greedy_token: str
    runner_up: str
    generated_tokens: int
    right: bool


def first_false_step(problem: Problem, steps: list[Step]) -> int | None:
    """In the reply. Thinking is a draft, in which a model tries sums out and takes them back."""
    text = text_of(steps)
    thinking = len(text) - len(after_thinking(text))  # characters of it that are still to come
    for index, step in enumerate(steps):
        if thinking < len(step.text) and has_false_calculation(problem, step.text[max(thinking, 0) :]):
            return index
        thinking -= len(step.text)
    return None


def _graded(solver: Solver, trace: Trace) -> Graded:
    steps = solver.steps(trace)
    if (false := first_false_step(solver.problem, steps)) is None:
        return Graded(trace, solver.is_right(trace.token_ids), forkable=len(trace))
    return Graded(trace, right=False, forkable=sum(len(step.token_ids) for step in steps[: false + 1]))


def _row(solver: Solver, fork: Fork, outcome: Graded) -> TriedFork:
    solution = outcome.trace
    return TriedFork(
        problem_id=solver.problem.id,
        position=fork.position,
        odds=fork.odds,
        greedy_token=solver.codec.decode([fork.parent.token_ids[fork.position]]),
        runner_up=solver.codec.decode([solution.token_ids[fork.position]]),
        generated_tokens=len(solution) - fork.position - 1,
        right=outcome.right,
    )


def _step_holding(steps: list[Step], position: int) -> tuple[int, int]:
    """The number of the step that has this token, and the position of its first token."""
    index, start = 0, 0
    while start + len(steps[index].token_ids) <= position:
        start += len(steps[index].token_ids)
        index += 1
    return index, start


def _labelled_right(solver: Solver, steps: list[Step], greedy: Graded) -> list[Step]:
    """The unsure step's alternative ends at the runner-up, as in the paper, and so costs no tokens."""
    steps = [replace(step, label="correct") for step in steps]
    if fork := closest_call(greedy, solver.recipe.critic.forks.min_odds):
        index, start = _step_holding(steps, fork.position)
        steps[index] = replace(steps[index], alternative=solver.span_from(fork.opening.token_ids, start))
    return steps


def _labelled_mended(solver: Solver, steps: list[Step], trace: Trace, right: Trace) -> list[Step]:
    """The wrong step is the one at which the right solution parts from this one."""
    parting = common_length(trace.token_ids, right.token_ids)
    index, start = _step_holding(steps, parting)
    correction = solver.step_at(right.token_ids, start, reaching=parting)
    earlier = [replace(step, label="correct") for step in steps[:index]]
    return [*earlier, replace(steps[index], label="wrong", correction=correction), *steps[index + 1 :]]


async def review_by_forks(solver: Solver, solution: Solution, trace: Trace) -> tuple[Solution, list[TriedFork]]:
    """The solution must be the greedy one, and `trace` its tokens."""

    async def finish(path: Trace) -> Graded:
        return _graded(solver, await solver.finish(path))

    greedy = _graded(solver, trace)
    if greedy.right:
        return replace(solution, steps=_labelled_right(solver, solution.steps, greedy)), []
    tried = await mend(greedy, finish, solver.recipe.critic.forks.limit)
    if right := next((outcome.trace for _, outcome in tried if outcome.right), None):
        steps = _labelled_mended(solver, solution.steps, trace, right)
    else:
        steps = [replace(step, label="unknown") for step in solution.steps]
    return replace(solution, steps=steps), [_row(solver, fork, outcome) for fork, outcome in tried]
