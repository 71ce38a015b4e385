"""Ways to answer a problem. All use one solver, so all count tokens alike and share equal samples."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from itertools import accumulate
from math import exp

from caspo.codec import user_message
from caspo.critics.arithmetic import miscalculates
from caspo.engines.protocol import Completion, Request
from caspo.method.confidence import path_confidence, quantile
from caspo.method.search import Search
from caspo.method.voting import chance_that_leader_is_ahead, tally
from caspo.policy import Solver
from caspo.records import Attempt, Branch, Status, Trace, text_of
from caspo.seeds import derive_seed

SETTLED = 0.95  # where adaptive consistency and deepconf stop sampling
COT_OPENING = "Let's think step by step."
DIPT_REQUEST = (
    "\n\nBefore you answer, describe three different methods that could solve this. "
    "Then choose the best one and solve the problem with it."
)


def _branch(solver: Solver, completion: Completion, status: Status | None = None) -> Branch:
    steps = solver.steps(completion.trace)
    status = status or ("finished" if completion.finish == "end" else "truncated")
    answer = None if status == "pruned" else solver.rule.extract(text_of(steps))
    return Branch(steps, status, answer, path_confidence(steps, solver.recipe.confidence), float(status == "finished"))


def _seed(solver: Solver, number: int) -> int:
    return derive_seed(solver.recipe.seed, "evaluate", solver.problem.id, number)


async def _sample(solver: Solver, number: int) -> Completion:
    settings = solver.recipe.evaluate
    return await solver.sample([], settings.temperature, settings.top_p, _seed(solver, number))


async def _samples(solver: Solver, count: int) -> list[Completion]:
    return list(await asyncio.gather(*(_sample(solver, number) for number in range(count))))


async def greedy(solver: Solver) -> list[Branch]:
    return [_branch(solver, await solver.sample([]))]


async def cot(solver: Solver) -> list[Branch]:
    return [_branch(solver, await solver.sample(solver.codec.encode(COT_OPENING)))]


async def dipt(solver: Solver) -> list[Branch]:
    (message,) = user_message(solver.recipe.prompt, solver.problem)
    prompt_ids = solver.codec.chat_ids([{**message, "content": message["content"] + DIPT_REQUEST}])
    return [_branch(solver, await solver.generate(Request(prompt_ids, solver.max_tokens)))]


async def self_consistency(solver: Solver, count: int | None = None) -> list[Branch]:
    return [_branch(solver, sample) for sample in await _samples(solver, count or solver.recipe.evaluate.samples)]


async def adaptive_consistency(solver: Solver) -> list[Branch]:
    """Samples one at a time, until the leading answer is very likely the model's most common one."""
    branches = []
    for number in range(solver.recipe.evaluate.samples):
        branches.append(_branch(solver, await _sample(solver, number)))
        vote = tally(branches, solver.rule.same)
        if chance_that_leader_is_ahead(round(vote.lead), round(vote.second)) >= SETTLED:
            break
    return branches


def lowest_window_confidence(trace: Trace, window: int) -> float:
    sums, window = [0.0, *accumulate(trace.entropies)], max(min(window, len(trace)), 1)
    return exp(-max((sums[end] - sums[end - window] for end in range(window, len(sums))), default=0) / window)


async def deepconf(solver: Solver) -> list[Branch]:
    """A few whole samples set a bar. Later ones are dropped as soon as a window's confidence falls under it."""
    settings = solver.recipe.evaluate
    lowest = partial(lowest_window_confidence, window=settings.window)
    warm_up = await _samples(solver, min(max(settings.samples // 3, 2), settings.samples))
    bar = quantile((lowest(sample.trace) for sample in warm_up), 0.1)

    def weighed(sample: Completion, status: Status | None = None) -> Branch:
        branch = _branch(solver, sample, status)
        return replace(branch, weight=branch.weight * lowest(sample.trace))

    async def watched(number: int) -> Branch:
        trace = Trace()
        while len(trace) < settings.window or lowest(trace) >= bar:
            budget = min(max(settings.window // 2, 1), solver.max_tokens - len(trace))
            seed = derive_seed(_seed(solver, number), len(trace))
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


async def cat(solver: Solver) -> list[Branch]:
    """A threshold that is still `auto` has not been fitted for this model, so nothing is pruned by it."""
    settings = solver.recipe.search
    threshold = 0.0 if settings.threshold == "auto" else settings.threshold
    rule, false = solver.rule, partial(miscalculates, solver.problem.question)
    return await Search(solver, rule.extract, rule.same, false, settings, solver.recipe.confidence, threshold).run()


_STRATEGIES: dict[str, Callable[[Solver], Awaitable[list[Branch]]]] = {
    "greedy": greedy,
    "cot": cot,
    "dipt": dipt,
    "self-consistency": self_consistency,
    "adaptive-consistency": adaptive_consistency,
    "deepconf": deepconf,
    "cat": cat,
}


async def attempt(solver: Solver, strategy: str) -> Attempt:
    """Answers without seeing the gold. One solver's attempts must not overlap, as they share its token count."""
    before, (_, _, count) = solver.generated_tokens, strategy.partition("@")
    branches = await (self_consistency(solver, int(count)) if count else _STRATEGIES[strategy](solver))
    vote = tally(branches, solver.rule.same)
    best = branches[vote.best]
    if len(branches) == 1 or strategy == "cat":
        confidence = vote.share * best.confidence
    else:
        confidence = vote.share * sum(branch.status == "finished" for branch in branches) / len(branches)
    return Attempt(solver.problem.id, best.answer, confidence, solver.generated_tokens - before, branches, vote.best)


async def scored_attempt(solver: Solver, strategy: str) -> Attempt:
    """Under every strategy, only a solution that ends can be right, as only such a one votes or is trained on."""
    made, problem = await attempt(solver, strategy), solver.problem
    right = [
        branch.status == "finished" and solver.rule.grade(problem.answer, text_of(branch.steps), problem.question)
        for branch in made.branches
    ]
    scores = {"avg": sum(right) / len(right), "pass": any(right)}
    return replace(made, score=float(scores.get(strategy.partition("@")[0], right[made.best])), branches_correct=right)
