"""An engine that follows a script, for testing what is built on engines against known answers."""

import math
import random

from caspo.core.records import Problem, Solution, Trace
from caspo.engines.protocol import Completion
from caspo.inference.policy import Policy, Solver
from caspo.recipe.load import build_recipe


class ScriptedEngine:
    """A model whose distribution over whole solutions is given as {text: probability}."""

    context_length = 10_000

    def __init__(self, codec, prompt_ids, solutions, entropy=None):
        self.codec, self.prompt_ids, self.entropy = codec, prompt_ids, entropy or (lambda text: 0)
        self.solutions = {(*codec.encode_turn(text), *codec.ending): weight for text, weight in solutions.items()}
        self.requests, self.generated = [], 0

    def _next(self, ids):
        weights = {}
        for solution, weight in self.solutions.items():
            if solution[: len(ids)] == tuple(ids) and len(solution) > len(ids):
                weights[solution[len(ids)]] = weights.get(solution[len(ids)], 0) + weight
        weights = weights or {self.codec.end_id: 1}
        chances = {token: weight / sum(weights.values()) for token, weight in weights.items()}
        return chances | {token: chance for token, chance in ((0, 1e-9), (2, 1e-10)) if token not in chances}

    async def generate(self, request):
        self.requests.append(request)
        begun, trace, rng = request.prompt_ids[len(self.prompt_ids) :], Trace(), random.Random(request.seed)
        while len(trace) < request.max_tokens:
            chances = self._next(begun + trace.token_ids)
            ranked = sorted(chances, key=chances.get, reverse=True)
            token = rng.choices(list(chances), list(chances.values()))[0] if request.temperature else ranked[0]
            other = next(each for each in ranked if each != token)
            entropy = -sum(chance * math.log(chance) for chance in chances.values())
            entropy += self.entropy(self.codec.decode([*begun, *trace.token_ids, token]))
            trace += Trace([token], [entropy], [math.log(chances[token])], [other], [math.log(chances[other])])
            self.generated += 1
            if token in self.codec.end_ids:
                return Completion(trace, "end")
            if any(stop in self.codec.decode(trace.token_ids) for stop in request.stop):
                return Completion(trace, "stop")
        return Completion(trace, "length")


def scripted_solver(codec, solutions, *overrides, answer="7", entropy=None, max_tokens=200):
    recipe = build_recipe({"model": "scripted", "steps": {"delimiter": "line"}}, overrides, "test")
    engine = ScriptedEngine(codec, [], solutions, entropy)
    solver = Solver(Policy(engine, codec, recipe), Problem("p", "What is 3 + 4?", answer), max_tokens)
    engine.prompt_ids = solver.prompt_ids
    return solver


def solution_of(solver, text, ended=True):
    ids = solver.codec.encode_turn(text) + [solver.codec.end_id] * ended
    steps = solver.steps(Trace(ids, *([value] * len(ids) for value in (0.1, -0.1, 5, -3.0))))
    return Solution("p", 0, solver.prompt_ids, steps, "end" if ended else "length", None, solver.is_right(ids))
