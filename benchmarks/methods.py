"""The default method against tuned baselines, on the bench's tasks, at an equal number of generated tokens.

`ours` and `peer` are the mean test accuracies of the default and of each task's best baseline.
"""

import json
import tempfile
from pathlib import Path
from statistics import fmean
from typing import Any

from bench.studies import Settings, run_arms
from bench.tasks import TASKS
from bench.tuning import tune
from support.harness import parser_of

TUNED = Path(__file__).parent / "bench" / "tuned.json"
OURS: dict[str, Settings] = {"default": {}, "default, half the tokens": {"rounds": 2, "generate.budget": 60000}}


def compare(task: str, baselines: dict[str, Settings], seeds: list[int], out: Path) -> dict[str, dict[str, Any]]:
    arms = OURS | baselines
    rows = dict(zip(["start", *arms], run_arms(task, list(arms.values()), seeds, out, tests=True), strict=True))
    for name, row in rows.items():
        by_seed = ", ".join(f"{100 * accuracy:.1f}" for accuracy in row["seeds"].values())
        cost = f"{row['generated_tokens']:,} tokens, {row['seconds']} s"
        print(f"{task}, {name}: {row['accuracy']:.1%} ({by_seed}); {cost}", flush=True)
    return rows


def main() -> None:
    parser = parser_of(__doc__, quick="one task, one seed and GRPO alone")
    parser.add_argument("--task", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--seed", nargs="+", type=int, default=[0, 1, 2, 3, 4])
    parser.add_argument("--tune", action="store_true", help=f"search the baselines' settings again, for {TUNED.name}")
    parser.add_argument("--out", type=Path, help="keep the runs here, so that running again resumes")
    options = parser.parse_args()
    tasks, seeds = (["sorting"], [0]) if options.quick else (options.task, options.seed)
    tuned, ours, peers = json.loads(TUNED.read_text()), [], []
    with tempfile.TemporaryDirectory() as scratch:
        out = options.out or Path(scratch)
        for task in tasks:
            if options.tune:
                tuned[task] = tune(task, out / "tuning" / task)
                TUNED.write_text(json.dumps(tuned, indent=1) + "\n")
            baselines = {"grpo": tuned[task]["grpo"]} if options.quick else tuned[task]
            rows = compare(task, baselines, seeds, out / task)
            ours.append(rows["default"]["accuracy"])
            peers.append(max(rows[name]["accuracy"] for name in baselines))
    print(json.dumps({"ours": fmean(ours), "peer": fmean(peers), "ratio": fmean(ours) / fmean(peers)}))


if __name__ == "__main__":
    main()
