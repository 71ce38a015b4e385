"""Sampling that drops a solution as soon as its confidence falls."""

from dataclasses import replace
from functools import partial
from itertools import accumulate
from math import exp

from caspo.core.records import Branch, Status, Trace
from caspo.core.seeds import derive_seed
from caspo.engines.protocol import Completion, Request
from caspo.inference.policy import Solver
from caspo.inference.strategies.sampling import SAMPLING, SETTLED, sample_seed, samples
from caspo.inference.strategies.strategy import Strategy, branch_of
from caspo.method.confidence import quantile
from caspo.method.voting import tally


def lowest_window_confidence(trace: Trace, window: int) -> float:
    sums, window = [0.0, *accumulate(trace.entropies)], max(min(window, len(trace)), 1)
    return exp(-max((sums[end] - sums[end - window] for end in range(window, len(sums))), default=0) / window)


async def deepconf(solver: Solver) -> list[Branch]:
    """A few whole samples set a bar. Later ones are dropped as soon as a window's confidence falls under it."""
    settings = solver.recipe.evaluate
    lowest = partial(lowest_window_confidence, window=settings.window)
    warm_up = await samples(solver, min(max(settings.samples // 3, 2), settings.samples))
    bar = quantile((lowest(sample.trace) for sample in warm_up), 0.1)

    def weighed(sample: Completion, status: Status | None = None) -> Branch:
        branch = branch_of(solver, sample, status)
        return replace(branch, weight=branch.weight * lowest(sample.trace))

    async def watched(number: int) -> Branch:
        trace = Trace()
        while len(trace) < settings.window or lowest(trace) >= bar:
            budget = min(max(settings.window // 2, 1), solver.max_tokens - len(trace))
            seed = derive_seed(sample_seed(solver, number), len(trace))
            request = Request(solver.prompt_ids + trace.token_ids, budget, settings.temperature, settings.top_p, seed)
            more = await solver.generate(request)
            trace += more.trace
            if more.finish == "end" or len(more.trace) < budget or len(trace) == solver.max_tokens:
                return weighed(Completion(trace, more.finish), "pruned" if lowest(trace) < bar else None)
        return weighed(Completion(trace, "stop"), "pruned")

    branches = [weighed(sample) for sample in warm_up]
    while len(branches) < settings.samples and tally(branches, solver.rule.same).share < SETTLED:
        branches.append(await watched(len(branches)))
    return branches


DEEPCONF = Strategy(deepconf, SAMPLING)
