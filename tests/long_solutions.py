"""A model that thinks at length, on an engine that costs next to nothing, so that what is measured is CASPO."""

import asyncio
from bisect import bisect_right

from caspo.core.records import Problem, Trace
from caspo.engines.protocol import Completion
from caspo.inference.attempts import attempt
from caspo.inference.policy import Policy, Solver
from caspo.recipe.load import build_recipe
from caspo.stages.generate import _fork, _sample

PROBLEM = Problem("p", "What is 3 + 4?", "7")


class LongEngine:
    """Whatever came before, it goes on with one wrong solution of about `length` tokens, in steps of about 40."""

    context_length = 100_000

    def __init__(self, codec, length):
        self.ids, self.breaks, self.prompt = codec.encode("<think>\n"), [], 0
        while len(self.ids) < length:
            self.ids += codec.encode(f"In case {len(self.breaks)} she has more of them than he has, so look again.\n\n")
            self.breaks.append(len(self.ids))
        self.ids += [*codec.encode("</think>\\boxed{8}"), codec.end_id]
        self.other = codec.encode("z")[0]

    async def generate(self, request):
        start = len(request.prompt_ids) - self.prompt
        later = bisect_right(self.breaks, start)
        end = self.breaks[later] if request.stop and later < len(self.breaks) else len(self.ids)
        ids = self.ids[start : min(end, start + request.max_tokens)]
        trace = Trace(ids, *([value] * len(ids) for value in (0.01, -0.6, self.other, -0.8)))
        return Completion(trace, "end" if start + len(ids) == len(self.ids) else "stop")


def long_solver(codec, length):
    recipe = build_recipe({"model": "long"}, ["search.paths=4", "generate.samples=1", "generate.max_tokens=20000"], "")
    engine = LongEngine(codec, length)
    solver = Solver(Policy(engine, codec, recipe), PROBLEM, 20_000)
    engine.prompt = len(solver.prompt_ids)
    return solver


JOBS = {
    "cat": lambda solver: asyncio.run(attempt(solver, "cat")),
    "forks": lambda solver: asyncio.run(_fork(solver.policy, PROBLEM)),
    "alternatives": lambda solver: asyncio.run(_sample(solver.policy, 1, 1.0, PROBLEM)),
}
