"""A critic that needs only the final answer: a step is wrong if the policy can no longer reach the answer after it."""

import asyncio
from collections.abc import Callable
from typing import Any

from caspo.core.records import Label, Problem, Solution, Span, Step
from caspo.core.seeds import derive_seed
from caspo.critics.critic import Critic, Reviews
from caspo.critics.desk import Desk, Group
from caspo.critics.protocol import Verdicts
from caspo.inference.policy import Solver

LOWEST_TEMPERATURE = 0.7  # colder rollouts would repeat each other


def _ids(steps: list[Step] | list[Span]) -> list[int]:
    return [token for step in steps for token in step.token_ids]


class RolloutLabeller:
    def __init__(self, solver: Solver, solutions: list[Solution], round_: int) -> None:
        self.solver = solver
        recipe = solver.recipe
        self.temperature = max(recipe.generate.temperature(round_), LOWEST_TEMPERATURE)
        self.seed = derive_seed(recipe.seed, "rollout", round_, solver.problem.id)
        self.right_samples = [_ids(solution.steps) for solution in solutions if solution.correct]

    async def _reach(self, begun: list[int], fits: Callable[[list[int]], bool] = bool) -> list[int] | None:
        """A right solution that starts with these tokens. Rollouts go out in doubling waves until one is right."""
        solver, settings = self.solver, self.solver.recipe
        if known := next((right for right in self.right_samples if right[: len(begun)] == begun and fits(right)), None):
            return known
        if begun and begun[-1] in solver.codec.end_ids:
            return begun if solver.is_right(begun) else None
        sent = 0
        while sent < settings.critic.rollouts:
            wave = range(sent, min(2 * sent + 2, settings.critic.rollouts))
            sent = wave.stop
            seeds = [derive_seed(self.seed, *begun, number) for number in wave]
            samples = (solver.sample(begun, self.temperature, settings.generate.top_p, seed) for seed in seeds)
            for rest in await asyncio.gather(*samples):
                if fits(begun + rest.trace.token_ids) and solver.is_right(begun + rest.trace.token_ids):
                    return begun + rest.trace.token_ids
        return None

    async def label(self, solution: Solution) -> Verdicts:
        steps = solution.steps
        right = _ids(steps) if solution.correct else await self._reach([])
        if right is None:
            return Verdicts(["unknown"] * len(steps))
        good, bad = 0, len(steps)  # the answer is reached after `good` steps, and not after `bad`
        while True:
            while good < len(steps) and right[: len(begun := _ids(steps[: good + 1]))] == begun:
                good += 1
            if good == len(steps):
                return Verdicts(["correct"] * good)
            bad = bad if bad > good else len(steps)
            if bad == good + 1:
                break
            middle = (good + bad) // 2
            if found := await self._reach(_ids(steps[:middle])):
                right = found
            else:
                bad = middle
        labels: list[Label] = ["correct"] * good
        if bad == len(steps) and solution.finish != "end":  # it ran out of tokens, which is no error in that step
            return Verdicts([*labels, "unknown"])
        return Verdicts([*labels, "wrong"], self.solver.step_at(right, len(_ids(steps[:good]))))

    async def check(self, solution: Solution, index: int, step: Span) -> Label:
        return "correct" if await self._reach(_ids(solution.steps[:index]) + step.token_ids) else "wrong"


class RolloutCritic(Critic):
    spends_tokens = uses_policy = uses_engines_alone = True
    remedy = "It seldom reaches the answer: raise critic.rollouts, or use easier problems"

    def fingerprint(self) -> dict[str, Any]:
        return self.recipe.values("critic.rollouts")

    def description(self, code: Callable[[str], str]) -> str:
        return (
            f"A step is `wrong` if none of {self.recipe.critic.rollouts} continuations after it reached the gold "
            "answer. Corrections are the model's own steps."
        )

    async def review(self, desk: Desk, groups: list[Group], title: str) -> Reviews:
        policy = await desk.keep_open(desk.open_policy)
        policy.engine.start_afresh()

        def labeller(problem: Problem, solutions: list[Solution]) -> RolloutLabeller:
            return RolloutLabeller(desk.solver(policy, problem), solutions, desk.round)

        return Reviews(await desk.label(groups, labeller, self.recipe.engine.capacity, title))
