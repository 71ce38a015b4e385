"""The default critic. `caspo.inference.forks` does its work, as the solutions are generated."""

from collections.abc import Callable

from caspo.critics.critic import Critic


class ForksCritic(Critic):
    while_generating = True

    def description(self, code: Callable[[str], str]) -> str:
        return (
            "A step is `wrong` if a runner-up token in it led to the gold answer, which the greedy solution missed. "
            "Corrections are the model's own steps."
        )
