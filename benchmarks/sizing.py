"""An estimate, not a measurement: the minutes that one round of `qwen2.5-math-7b` would take on 4 and on 32 A800s.

Tokens are counted on ProcessBench's MATH solutions, and the rates are those that `caspo doctor` assumes.
`ours` and `peer` are the minutes on 32 and on 4 GPUs.
"""

import json
import random
from pathlib import Path
from statistics import fmean
from typing import Any

from support.harness import DATA, MODEL, parser_of
from support.solutions import cut_pairs, reviewed

from caspo.doctor.speed import A800, Speed
from caspo.models.codec import Codec
from caspo.models.folders import model_folder
from caspo.training.packing import tree_size

SPEED = Speed(A800, parameters=7.6e9, cache_bytes=57_344)
BATCH, SAMPLES, VALIDATION, LONGEST, NODE = 256, 4, 500, 2048, 8
JUDGE_REPLY, JUDGE_REQUEST = 256, 60


def count(rows: list[dict[str, Any]], codec: Codec) -> dict[str, float]:
    """Means for one solution."""
    pairs = cut_pairs(rows, codec, random.Random(0))
    return {
        "prompt": fmean(pair.prompt_length for pair in pairs),
        "solution": fmean(len(codec.encode("\n\n".join(row["steps"]))) for row in rows),
        "step": fmean(len(codec.encode(step)) for row in rows for step in row["steps"]),
        "judge_calls": (sum(len(reviewed(row)) for row in rows) + len(pairs)) / len(rows),  # and one for each pair
        "pairs": len(pairs) / len(rows),
        "trained": tree_size(pairs, list(range(len(pairs)))) / len(rows),
    }


def minutes(tokens: dict[str, float], problems: int, gpus: int) -> dict[str, float]:
    prompt, solution, calls = tokens["prompt"], tokens["solution"], tokens["judge_calls"]
    context, solutions = prompt + solution / 2, problems * SAMPLES
    decoded = 1.25 * solution  # half of the steps get an alternative, which is half a step long
    generate = SPEED.prefill_seconds(prompt / SAMPLES) + decoded * SPEED.step_seconds(BATCH, context) / BATCH
    asked = (prompt + solution) / SAMPLES + calls * (2 * tokens["step"] + JUDGE_REQUEST)
    replies = calls * JUDGE_REPLY * SPEED.step_seconds(BATCH, context + solution + JUDGE_REPLY / 2) / BATCH
    train = SPEED.training_seconds(tokens["trained"], reference=True, recomputed=True)
    seconds = {
        "generate": solutions * generate / gpus,
        "critique": solutions * (SPEED.prefill_seconds(asked) + replies) / gpus,
        "train": solutions * train / min(gpus, NODE),
        "validate": LONGEST * SPEED.step_seconds(VALIDATION / min(gpus, NODE) * solution / LONGEST, context),
        "starts": 4 * A800.start_seconds,
    }
    return {stage: round(each / 60, 1) for stage, each in (seconds | {"all": sum(seconds.values())}).items()}


def main() -> None:
    parser = parser_of(__doc__, quick="count 100 solutions in place of all")
    parser.add_argument("--data", type=Path, default=DATA, help="a folder with steps/processbench_math.json")
    parser.add_argument("--model", default=MODEL, help="whose tokenizer counts")
    parser.add_argument("--problems", type=int, default=5000)
    options = parser.parse_args()
    rows = json.loads((options.data / "steps/processbench_math.json").read_bytes())
    rows = random.Random(0).sample(rows, 100) if options.quick else rows
    tokens = count(rows, Codec(model_folder(options.model, weights=False)))
    few, many = (minutes(tokens, options.problems, gpus) for gpus in (4, 32))
    figures = {"ours": many["all"], "peer": few["all"], "ratio": round(few["all"] / many["all"], 2)}
    details = {"solutions_counted": len(rows), "per_solution": tokens, "4": few, "32": many}
    print(json.dumps(figures | {"unit": "minutes, estimated", "details": details}))


if __name__ == "__main__":
    main()
