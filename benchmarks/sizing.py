"""An estimate, not a measurement: the minutes that one round of `qwen2.5-math-7b` would take on 4 and on 32 A800s.

Tokens are counted on ProcessBench's MATH solutions, and the rates are the constants in this file.
`ours` and `peer` are the minutes on 32 and on 4 GPUs.
"""

import json
import random
from pathlib import Path
from statistics import fmean
from typing import Any

from support.harness import DATA, MODEL, parser_of
from support.solutions import cut_pairs, reviewed

from caspo.models.codec import Codec
from caspo.models.folders import model_folder
from caspo.training.packing import tree_size

FLOPS, BANDWIDTH = 312e12, 2.0e12  # of one card: bfloat16 operations, and bytes of memory, a second
INFERENCE_SHARE, TRAINING_SHARE, BANDWIDTH_SHARE = 0.5, 0.35, 0.7  # of those peaks that is reached
PARAMETERS, CACHE_BYTES = 7.6e9, 57_344  # the second is one token's keys and values
BATCH, SAMPLES, VALIDATION, LONGEST, NODE = 256, 4, 500, 2048, 8
JUDGE_REPLY, JUDGE_REQUEST, START_SECONDS = 256, 60, 180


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


def step_seconds(batch: float, context: float) -> float:
    """One decode step, with no overlap of arithmetic and memory traffic."""
    traffic = 2 * PARAMETERS + batch * context * CACHE_BYTES
    return traffic / (BANDWIDTH * BANDWIDTH_SHARE) + prefill_seconds(batch)


def prefill_seconds(tokens: float) -> float:
    return 2 * PARAMETERS * tokens / (FLOPS * INFERENCE_SHARE)


def minutes(tokens: dict[str, float], problems: int, gpus: int) -> dict[str, float]:
    prompt, solution, calls = tokens["prompt"], tokens["solution"], tokens["judge_calls"]
    context, solutions = prompt + solution / 2, problems * SAMPLES
    decoded = 1.25 * solution  # half of the steps get an alternative, which is half a step long
    generate = prefill_seconds(prompt / SAMPLES) + decoded * step_seconds(BATCH, context) / BATCH
    asked = (prompt + solution) / SAMPLES + calls * (2 * tokens["step"] + JUDGE_REQUEST)
    replies = calls * JUDGE_REPLY * step_seconds(BATCH, context + solution + JUDGE_REPLY / 2) / BATCH
    # The reference pass, the forward pass, its recomputation and the backward pass.
    train = (2 + 2 + 2 + 4) * PARAMETERS * tokens["trained"] / (FLOPS * TRAINING_SHARE)
    seconds = {
        "generate": solutions * generate / gpus,
        "critique": solutions * (prefill_seconds(asked) + replies) / gpus,
        "train": solutions * train / min(gpus, NODE),
        "validate": LONGEST * step_seconds(VALIDATION / min(gpus, NODE) * solution / LONGEST, context),
        "starts": 4 * START_SECONDS,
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
