"""Pairs per second of our trainer against TRL's DPOTrainer, on the default method's pairs and with its loss.

The pairs are those of the demo's first round, or of --run's. With --long, they are laid on solutions to MATH problems.
Each trainer runs in a process of its own, in the same precision, timed from loaded weights to the last update.
Ours has its default settings, and TRL the fastest of those that are tried.
"""

import json
import random
import tempfile
from collections import Counter
from pathlib import Path
from statistics import fmean

from support.harness import DATA, in_new_process, parser_of
from support.solutions import begin_demo, first_pairs, lengthened, long_solutions
from support.timing import add_timing_options
from support.trainers import Task, compare

from caspo.models.codec import Codec
from caspo.models.folders import model_folder
from caspo.recipe.automatic import SMALLEST_BATCH
from caspo.recipe.schema import TrainSettings
from caspo.runs.run import Run


def main() -> None:
    parser = parser_of(__doc__, quick="one run, on one update's pairs")
    parser.add_argument("--run", help="a run of the default method, whose first pairs and starting model to take")
    parser.add_argument("--long", action="store_true")
    parser.add_argument("--data", type=Path, default=DATA, help="for --long: has steps/processbench_math.json")
    parser.add_argument("--updates", type=int, default=4)
    parser.add_argument("--batch-size", type=int, default=SMALLEST_BATCH)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--trl", type=json.loads, help="the `trl_settings` of an earlier result, to skip the search")
    parser.add_argument("--seed", type=int, default=0)
    add_timing_options(parser)
    options = parser.parse_args()
    rng, count = random.Random(options.seed), options.batch_size * (1 if options.quick else options.updates)
    rows = rng.sample(long_solutions(options.data), count) if options.long else []
    with tempfile.TemporaryDirectory() as scratch:
        if not options.run:
            in_new_process(begin_demo, Path(scratch))
        run = Run.open(options.run or scratch)
        folder, made = model_folder(run.model(0)), first_pairs(run)
        if not rows and len(made) < count:
            parser.error(f"the round has {len(made)} pairs, which is too few for {count}")
        pairs = lengthened(made, rows, Codec(folder), rng) if rows else rng.sample(made, count)
        settings = TrainSettings(batch_size=options.batch_size, lora=None, device=options.device)
        figures = compare(
            Task(folder, pairs, settings, options.clock), 1 if options.quick else options.runs, options.trl
        )
    mix = {
        "kinds": Counter(pair.kind for pair in pairs),
        "tokens_before_the_fork": round(fmean(len(pair.prefix_ids) for pair in pairs)),
        "tokens_from_it": round(fmean(len(pair.chosen_ids + pair.tail_ids) for pair in pairs)),
    }
    print(json.dumps(figures | mix))


if __name__ == "__main__":
    main()
