"""The seconds in which GRPO samples one update's solutions: through an engine, and by TRL's own call of `generate`.

The model is the demo's after its warm-up, or --run's round 0, and the problems are that run's. The engine's time
includes writing the weights and loading them. Each way has a process of its own, and each run other problems.
"""

import json
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any
from unittest import mock

from support.harness import in_new_process, parser_of
from support.solutions import begin_demo
from support.timing import CLOCKS, add_timing_options, spread

from caspo.models.folders import model_folder
from caspo.recipe.load import build_recipe
from caspo.runs.run import Run
from caspo.store.artifacts import Store

PROBLEMS, SAMPLES = 8, 8  # of one update


class Sampled(Exception):
    """Ends the round before anything is trained."""


def seconds_to_sample(uri: str, through_an_engine: bool, runs: int, clock: str) -> list[float]:
    from trl import GRPOTrainer

    from caspo.training.checkpoints import Checkpoints
    from caspo.training.online import train_online

    run, seconds = Run.open(uri), []
    settings = ["method=grpo", f"train.batch_size={PROBLEMS * SAMPLES}", f"train.engine_sampling={through_an_engine}"]
    recipe = build_recipe(run.recipe.model_dump(mode="json"), settings, "The run's recipe")

    def only_sample(trainer: Any, *_: Any) -> None:
        for first in range(0, runs * PROBLEMS, PROBLEMS):
            started = CLOCKS[clock]()
            trainer._generate([str(number) for number in range(first, first + PROBLEMS) for _ in range(SAMPLES)])
            seconds.append(CLOCKS[clock]() - started)
        raise Sampled

    with tempfile.TemporaryDirectory() as scratch, mock.patch.object(GRPOTrainer, "train", only_sample):
        start, problems = model_folder(run.model(0)), run.problems("train")[: runs * PROBLEMS]
        checkpoints = Checkpoints(Store(scratch).job("train", {}), recipe.train)
        with suppress(Sampled):
            train_online(start, problems, recipe, 1, checkpoints, Path(scratch))
    return seconds


def main() -> None:
    parser = parser_of(__doc__, quick="one run")
    parser.add_argument("--run", help="the folder of a run, to take its round 0")
    add_timing_options(parser)
    options = parser.parse_args()
    runs = 1 if options.quick else options.runs
    with tempfile.TemporaryDirectory() as scratch:
        if not options.run:
            in_new_process(begin_demo, Path(scratch))
        ours, peer = (
            spread(in_new_process(seconds_to_sample, options.run or scratch, engine, runs, options.clock))
            for engine in (True, False)
        )
    ratio = peer["median"] / ours["median"]
    print(json.dumps({"ours": ours, "peer": peer, "ratio": ratio, "unit": f"seconds of {options.clock} time"}))


if __name__ == "__main__":
    main()
