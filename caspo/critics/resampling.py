"""Corrections for a critic that writes none: the policy tries the wrong step again."""

import asyncio
from dataclasses import replace

from caspo.core.progress import map_concurrently
from caspo.core.records import Solution
from caspo.critics.desk import Desk, Group
from caspo.critics.rollout import RolloutLabeller
from caspo.inference.policy import Policy


def wrong_step(solution: Solution) -> int | None:
    return next((index for index, step in enumerate(solution.steps) if step.label == "wrong"), None)


def uncorrected_step(solution: Solution) -> int | None:
    index = wrong_step(solution)
    return None if index is None or solution.steps[index].correction else index


def with_step(solution: Solution, index: int, **changes: object) -> Solution:
    steps = list(solution.steps)
    steps[index] = replace(steps[index], **changes)  # type: ignore[arg-type]
    return replace(solution, steps=steps)


class _Resampler(RolloutLabeller):
    async def corrected(self, solution: Solution) -> Solution:
        """With the first other step that leads to the right answer, if `critic.rollouts` tries find one."""
        if (index := uncorrected_step(solution)) is None:
            return solution
        begun, words = solution.prefix_ids(index)[len(solution.prompt_ids) :], solution.steps[index].text.split()

        def differs(token_ids: list[int]) -> bool:
            return len(token_ids) > len(begun) and self.solver.step_at(token_ids, len(begun)).text.split() != words

        right = await self._reach(begun, differs)
        return with_step(solution, index, correction=self.solver.step_at(right, len(begun))) if right else solution


async def resampled(desk: Desk, policy: Policy, groups: list[Group], title: str) -> list[Group]:
    """The labelled solutions, with a correction for each wrong step that had none and for which one is found."""

    async def work(group: Group) -> Group:
        problem, solutions = group
        faultless = [each for each in solutions if wrong_step(each) is None]  # the right ones cost nothing to reuse
        resampler = _Resampler(desk.solver(policy, problem), faultless, desk.round)
        return problem, await asyncio.gather(*map(resampler.corrected, solutions))

    policy.engine.start_afresh()
    return await map_concurrently(work, groups, desk.recipe.engine.capacity, title)
