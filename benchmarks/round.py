"""One whole round of the default method, against the same round on transformers' `generate` and TRL's DPOTrainer.

Both start from the demo's warmed-up model, or from --run's, and fork the same problems greedily, so they train on the
same pairs unless rounding parts them. The peer answers all waiting requests in padded batches, and TRL has the fastest
of the settings that are tried. Each is timed in a process of its own, from imported libraries to a saved model.
"""

import asyncio
import importlib
import json
import math
import shutil
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from support.harness import in_new_process, parser_of
from support.solutions import begin_demo, first_pairs
from support.timing import CLOCKS, add_timing_options, spread
from support.trainers import Options, Task, best_for_trl

from caspo.core.records import Pair, Problem, Solution
from caspo.engines.protocol import Completion, Request
from caspo.inference.forks import review_by_forks
from caspo.inference.policy import Policy, Solver, has_ended
from caspo.method.pairs import at_the_fork, build_pairs
from caspo.models.folders import model_folder
from caspo.recipe.automatic import SMALLEST_BATCH
from caspo.recipe.load import build_recipe
from caspo.runs.run import Run
from caspo.runs.schedule import problems_of_round
from caspo.stages.sequence import run_stage
from caspo.store.artifacts import Store

ON_A_CPU = ["train.device=cpu", "engine.device=cpu", f"train.batch_size={SMALLEST_BATCH}", "tracking.enabled=false"]
PEER_BATCH = 64  # requests
QUIET_TURNS = 12  # of the event loop without a new request, after which the peer's batch begins


def before_round_1(source: Run, problems: int, folder: Path) -> Run:
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(source.uri, folder, ignore=shutil.ignore_patterns("round-[1-9]*"))
    settings = [*ON_A_CPU, f"data.per_round={problems}"]
    return Run(build_recipe(source.recipe.model_dump(mode="json"), settings, "The run's recipe"), Store(str(folder)))


def ours(run: Run, clock: str) -> dict[str, Any]:
    for module in ("caspo.engines.embedded", "caspo.training.trainer", "transformers.models.llama.modeling_llama"):
        importlib.import_module(module)
    started = CLOCKS[clock]()
    for stage in ("generate", "pair"):
        run_stage(run, stage, 1)
    collected = CLOCKS[clock]()
    run_stage(run, "train", 1)
    return {"collect": collected - started, "train": CLOCKS[clock]() - collected, "pairs": first_pairs(run)}


class BatchingEngine:
    """Waits until every problem has made its request. Those with equally many tokens left go together."""

    def __init__(self, model: Any) -> None:
        self._model, self.context_length = model, model.codec.context_length
        self._waiting: list[tuple[Request, asyncio.Future[Completion]]] = []

    async def generate(self, request: Request) -> Completion:
        result = asyncio.get_running_loop().create_future()
        self._waiting.append((request, result))
        known = 0
        while known != len(self._waiting):
            known = len(self._waiting)
            for _ in range(QUIET_TURNS):
                await asyncio.sleep(0)
        self._answer_all()
        return await result

    def _answer_all(self) -> None:
        waiting, self._waiting = sorted(self._waiting, key=lambda each: each[0].max_tokens), []
        for first in range(0, len(waiting), PEER_BATCH):
            requests, results = zip(*waiting[first : first + PEER_BATCH], strict=True)
            for result, trace in zip(results, self._model.generate(list(requests)), strict=True):
                ended = has_ended(self._model.codec, trace.token_ids)
                result.set_result(Completion(trace, "end" if ended else "length"))


async def forked_pairs(policy: Policy, problems: list[Problem]) -> list[Pair]:
    async def forked(problem: Problem) -> Solution:
        solver = Solver(policy, problem, policy.recipe.generate.max_tokens)
        greedy = await solver.sample([])
        steps, right = solver.steps(greedy.trace), solver.is_right(greedy.trace.token_ids)
        solution = Solution(problem.id, 0, solver.prompt_ids, steps, greedy.finish, None, right)
        return (await review_by_forks(solver, solution, greedy.trace))[0]

    solutions = await asyncio.gather(*map(forked, problems))
    return list(map(at_the_fork, build_pairs(solutions, None, policy.recipe.pairs, math.inf, Counter())))


def peer(run: Run, clock: str, options: Options) -> dict[str, Any]:
    from support.transformers_peer import PlainModel
    from support.trl_peer import fitted_trl_trainer, reference_for

    importlib.import_module("transformers.models.llama.modeling_llama")
    folder, settings, out = model_folder(run.model(0)), run.recipe.train, Path(run.uri) / "peer"
    started = CLOCKS[clock]()
    plain = PlainModel(folder)
    pairs = asyncio.run(forked_pairs(Policy(BatchingEngine(plain), plain.codec, run.recipe), problems_of_round(run, 1)))
    collected = CLOCKS[clock]()
    reference = reference_for(folder, settings, options)
    fitted_trl_trainer(plain.model, reference, folder, pairs, out, settings, options).train()
    plain.model.save_pretrained(out)
    return {"collect": collected - started, "train": CLOCKS[clock]() - collected, "pairs": pairs}


def summary(runs: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "collect": spread(each["collect"] for each in runs),
        "train": spread(each["train"] for each in runs),
        "all": spread(each["collect"] + each["train"] for each in runs),
        "pairs": len(runs[0]["pairs"]),
    }


def main() -> None:
    parser = parser_of(__doc__, quick="one run, on 16 problems")
    parser.add_argument("--problems", type=int, default=64)
    parser.add_argument("--run", help="the folder of a run of the default method, to start from its round 0")
    parser.add_argument("--trl", type=json.loads, help="the `trl_settings` of an earlier result, to skip the search")
    add_timing_options(parser)
    options = parser.parse_args()
    count, runs = (16, 1) if options.quick else (options.problems, options.runs)
    timed: dict[str, list[dict[str, Any]]] = {"ours": [], "peer": []}
    with tempfile.TemporaryDirectory() as scratch:
        if not options.run:
            in_new_process(begin_demo, Path(scratch) / "demo")
        source, folder = Run.open(options.run or f"{scratch}/demo"), Path(scratch) / "round"
        settings = before_round_1(source, count, folder).recipe.train
        trl = options.trl or best_for_trl(
            Task(model_folder(source.model(0)), first_pairs(source), settings, options.clock)
        )
        for _ in range(runs):
            timed["peer"].append(in_new_process(peer, before_round_1(source, count, folder), options.clock, trl))
            timed["ours"].append(in_new_process(ours, before_round_1(source, count, folder), options.clock))
    details = {name: summary(side) for name, side in timed.items()}
    speeds = {name: count / each["all"]["median"] for name, each in details.items()}
    figures = speeds | {
        "ratio": speeds["ours"] / speeds["peer"],
        "unit": f"problems per second of {options.clock} time",
    }
    same = sum(pair in timed["peer"][0]["pairs"] for pair in timed["ours"][0]["pairs"])
    print(json.dumps(figures | {"problems": count, "same_pairs": same, "trl_settings": trl, "seconds": details}))


if __name__ == "__main__":
    main()
