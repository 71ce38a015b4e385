"""The time that the default method takes to reach the final accuracy of TRL's GRPOTrainer, on the bench's tasks.

GRPO starts from its settings in bench/tuned.json, which were searched for accuracy. Larger batches are then tried on
validation problems, and the quickest that is about as accurate runs with each seed. The default, which is not tuned,
goes on round by round until its mean validation accuracy is GRPO's. Only then do both answer the test problems.

A time covers loading, sampling, training and saving, and the validation between our rounds.
"""

import importlib
import json
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from bench.studies import RECIPE, Settings, task_settings
from bench.tasks import TASKS
from bench.tuning import BATCH, RATE, SEED
from methods import TUNED
from support.harness import parser_of
from support.timing import CLOCKS, add_clock_option, spread

from caspo.recipe.load import load_recipe
from caspo.runs.history import best_round, up_to
from caspo.runs.run import ROUND_STAGES, Run
from caspo.runs.summary import run_summary
from caspo.stages.sequence import run_stage
from caspo.store.artifacts import Store

FOR_SPEED = [(1, 1), (2, 1.4), (4, 2)]  # what GRPO's batch size and rate are multiplied by
AS_ACCURATE = 0.01
OURS: Settings = {"rounds": 8, "generate.budget": 240_000}  # the bench's own rounds, and twice as many


@dataclass
class Timed:
    """A run that goes on one round at a time."""

    run: Run
    clock: str
    rounds: int = 0
    seconds: float = 0
    last_validation: float = 0  # its seconds, which count only once another round builds on it

    @classmethod
    def begin(cls, task: str, settings: Settings, seed: int, out: Path, clock: str) -> "Timed":
        overrides = [*task_settings(task), *(f"{key}={value}" for key, value in settings.items()), f"seed={seed}"]
        run = Run(load_recipe(str(RECIPE), overrides), Store(tempfile.mkdtemp(dir=out)))
        for stage in ("prepare", "validate"):
            run_stage(run, stage, 0)
        return cls(run, clock)

    def _time(self, *stages: str) -> float:
        started = CLOCKS[self.clock]()
        for stage in stages:
            run_stage(self.run, stage, self.rounds)
        return CLOCKS[self.clock]() - started

    def advance(self) -> "Timed":
        self.rounds += 1
        self.seconds += self.last_validation + self._time(*ROUND_STAGES[:-1])
        self.last_validation = self._time("validate")
        method, seed = self.run.recipe.method, self.run.recipe.seed
        print(f"{method}, seed {seed}: {self.validation:.1%} on validation in {self.seconds:.1f} s", file=sys.stderr)
        return self

    @property
    def validation(self) -> float:
        return best_round(up_to(self.run, self.rounds)).result["accuracy"]

    def test(self) -> float:
        run_stage(run := up_to(self.run, self.rounds), "evaluate")
        return run_summary(run)["results"][-1]["accuracy"]


def quickest_grpo(task: str, out: Path, clock: str) -> Settings:
    tuned, trials = json.loads(TUNED.read_text())[task]["grpo"], []
    for batch, rate in FOR_SPEED:
        settings = tuned | {BATCH: tuned[BATCH] * batch, RATE: tuned[RATE] * rate}
        print(f"{task}: trying {settings}", file=sys.stderr)
        trials.append((Timed.begin(task, settings, SEED, out, clock).advance(), settings))
    enough = max(trial.validation for trial, _ in trials) - AS_ACCURATE
    return min((each for each in trials if each[0].validation >= enough), key=lambda each: each[0].seconds)[1]


def summary(runs: list[Timed]) -> dict[str, Any]:
    return {
        "rounds": runs[0].rounds,
        "seconds": spread(each.seconds for each in runs),
        "validation": round(fmean(each.validation for each in runs), 4),
        "test": round(fmean(tests := [each.test() for each in runs]), 4),
        "test_by_seed": tests,
    }


def race(task: str, grpo: Settings, seeds: list[int], out: Path, clock: str) -> dict[str, Any]:
    """`ratio` is None if the default never gets there."""
    peers = [Timed.begin(task, grpo, seed, out, clock).advance() for seed in seeds]
    target, reached = fmean(each.validation for each in peers), False
    ours = [Timed.begin(task, OURS, seed, out, clock) for seed in seeds]
    while not reached and ours[0].rounds < OURS["rounds"]:
        reached = fmean(each.advance().validation for each in ours) >= target
    sides = {"ours": summary(ours), "peer": summary(peers)}
    ratio = sides["peer"]["seconds"]["median"] / sides["ours"]["seconds"]["median"]
    return sides | {"ratio": ratio if reached else None, "grpo_settings": grpo}


def main() -> None:
    parser = parser_of(__doc__, quick="one task and one seed, with GRPO as it was tuned for accuracy")
    parser.add_argument("--task", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--seed", nargs="+", type=int, default=[0, 1, 2])
    add_clock_option(parser)
    options = parser.parse_args()
    tasks, seeds = (["sorting"], [0]) if options.quick else (options.task, options.seed)
    for module in ("caspo.training.online", "caspo.training.trainer"):  # so that no run is charged for imports
        importlib.import_module(module)
    results = {}
    with tempfile.TemporaryDirectory() as scratch:
        out, tuned = Path(scratch), json.loads(TUNED.read_text())
        for task in tasks:
            grpo = tuned[task]["grpo"] if options.quick else quickest_grpo(task, out, options.clock)
            results[task] = race(task, grpo, seeds, out, options.clock)
    ours, peer = (sum(each[side]["seconds"]["median"] for each in results.values()) for side in ("ours", "peer"))
    ratio = peer / ours if all(each["ratio"] for each in results.values()) else None
    print(
        json.dumps({"ours": ours, "peer": peer, "ratio": ratio, "unit": f"seconds of {options.clock} time", **results})
    )


if __name__ == "__main__":
    main()
