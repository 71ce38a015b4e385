"""Time and peak memory of the stages that need no model, at two sizes. Each is a whole `caspo` process.

`prepare` reads distinct problems of about 500 characters. The others read a made-up run, in which every problem has one
sampled solution, and a test set of the same size has three answers to each problem, of about 330 tokens.
The ratio is the worst stage's speed at the large size over its speed at the small one: 1 or more is linear.
"""

import json
import random
import shutil
import sys
import tempfile
from pathlib import Path

from support.harness import in_new_process, measure, parser_of

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))


def write_inputs(folder: Path, size: int) -> None:
    from caspo.data.word_problems import word_problems
    from tests.report.runs import make_run

    rng, parts = random.Random(size), word_problems("train")
    with (folder / "problems.jsonl").open("w") as file:
        for _ in range(size):
            three = rng.sample(parts, 3)
            question = " ".join(each.question for each in three)
            print(
                json.dumps({"question": question, "answer": three[2].answer, "solution": three[2].solution}), file=file
            )
    tag = "".join(rng.choices("abcdefgh ", k=100))
    make_run(folder / "run", [0.3, 0.5], size=size, validation=500, overrides=["tracking.enabled=false"], tag=tag)
    shutil.rmtree(folder / "run/round-1/pair")


def at_size(size: int) -> dict[str, dict[str, float]]:
    with tempfile.TemporaryDirectory() as scratch:
        in_new_process(write_inputs, Path(scratch), size)
        run, figures = [f"{scratch}/run/recipe.json", "--out", f"{scratch}/run"], {}
        settings = ["--set", f"data.train={scratch}/problems.jsonl", "--set", "tracking.enabled=false"]
        commands = {
            "prepare": ["stage", "prepare", "demo", "--out", f"{scratch}/prepared", *settings],
            "pair": ["stage", "pair", *run, "--round", "1"],
            "export": ["export", f"{scratch}/run"],
            "report": ["stage", "report", *run],
        }
        for name, command in commands.items():
            seconds, _, megabytes = measure([sys.executable, "-m", "caspo", *command])
            figures[name] = {"seconds": round(seconds, 2), "peak_mb": round(megabytes)}
        return figures


def main() -> None:
    quick = parser_of(__doc__, quick="1,000 and 10,000 problems, in place of 10,000 and 100,000").parse_args().quick
    sizes = (1000, 10_000) if quick else (10_000, 100_000)
    details = {size: at_size(size) for size in sizes}
    speeds = {name: [size / details[size][name]["seconds"] for size in sizes] for name in details[sizes[0]]}
    small, large = min(speeds.values(), key=lambda pair: pair[1] / pair[0])
    figures = {"ours": round(large), "peer": round(small), "ratio": round(large / small, 2)}
    print(json.dumps(figures | {"unit": "problems per second", "details": details}))


if __name__ == "__main__":
    main()
