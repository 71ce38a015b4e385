"""Agreement with the labels, and responses graded per second on one core, beside math-verify.

Each grader runs in a fresh process, once over all the rows, so no answer is served from an earlier pass's cache.
The clock is processor time, children included, and starts after imports and one warm-up comparison.
"""

import argparse
import json
import logging
import multiprocessing
import os
import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

SETS = ("cases", "hardverify", "processbench_answers")
FORMULA = re.compile(r"\$+((?:\\.|[^$\\])+)\$+|\\\[(.+?)\\\]|\\begin\{align\*?\}(.+?)\\end\{align", re.DOTALL)


def caspo_grader():
    from caspo.grading import rule_named

    return rule_named("math").grade


def math_verify_grader():
    from math_verify import parse, verify

    logging.disable(logging.CRITICAL)
    return lambda gold, response: verify(
        parse(gold if "$" in gold.replace(r"\$", "") else f"${gold}$"), parse(response)
    )


def processor_seconds():
    return sum(os.times()[:4])


def measure(make_grader, sets):
    grade = make_grader()
    grade(r"\frac{\sqrt{2}}{2}", r"\boxed{2^{-1/2}}")
    results = {}
    for name, rows in sets.items():
        start = processor_seconds()
        missed = [row for row in rows if grade(row["gold"], row["response"]) != row["correct"]]
        results[name] = {
            "rows": len(rows),
            "agreement": round(1 - len(missed) / len(rows), 4),
            "false_accepts": sum(not row["correct"] for row in missed),
            "seconds": round(processor_seconds() - start, 2),
        }
    return results


def read_rows(path):
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def count_copies(data):
    """Problems that a formula of the question passes, other than one that is the gold's own text."""
    from caspo.grading.calculus import needs_algebra

    grade = caspo_grader()
    train = [row["reward_model"]["ground_truth"] for row in read_rows(data / "train" / "math_train_2000.jsonl")]
    sets = {
        "math500": [(row["problem"], row["answer"]) for row in read_rows(data / "benchmarks" / "math500.jsonl")],
        "math_train": [(row["question"], row["target"]) for row in train if row["target"]],
    }
    for name, problems in sets.items():
        blind = seeing = 0
        for question, gold in problems:
            formulas = {"".join(groups).strip(" \n.,?") for groups in FORMULA.findall(question)}
            copies = [
                rf"\boxed{{{formula}}}"
                for formula in formulas
                if formula.replace(" ", "") != gold.replace(" ", "") and not needs_algebra(formula)
            ]
            blind += any(grade(gold, copy) for copy in copies)
            seeing += any(grade(gold, copy, question) for copy in copies)
        print(json.dumps({"set": name, "problems": len(problems), "without_question": blind, "with_question": seeing}))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    default = os.environ.get("CASPO_TEST_DATA", Path(__file__).resolve().parents[2] / "shared" / "data")
    parser.add_argument("--data", type=Path, default=default, help="the folder that holds grading/*.jsonl")
    parser.add_argument("--quick", action="store_true", help="use every fifth row")
    parser.add_argument("--copies", action="store_true", help="count the MATH problems that copying passes, instead")
    options = parser.parse_args()
    if options.copies:
        count_copies(options.data)
        return

    sets = {}
    for name in SETS:
        path = options.data / "grading" / f"{name}.jsonl"
        if not path.is_file():
            parser.error(f"{path} is missing; give the folder of the grading sets with --data")
        sets[name] = read_rows(path)[:: 5 if options.quick else 1]

    rates = {}
    for side, make_grader in (("ours", caspo_grader), ("peer", math_verify_grader)):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as worker:
            results = worker.submit(measure, make_grader, sets).result()
        for name, result in results.items():
            print(json.dumps({"grader": side, "set": name, **result}))
        rows, seconds = (sum(result[key] for result in results.values()) for key in ("rows", "seconds"))
        rates[side] = round(rows / seconds, 1)
    print(json.dumps({"unit": "responses/s", **rates, "ratio": round(rates["ours"] / rates["peer"], 2)}))


if __name__ == "__main__":
    main()
