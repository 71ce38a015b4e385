"""Asks whether a run's gain on its first test set is more than learning to state an answer and to stop."""

import argparse
import re
from statistics import fmean

from caspo.core.records import Attempt, Problem, text_of
from caspo.evaluation.metrics import paired_difference
from caspo.runs.evaluations import evaluations
from caspo.runs.run import Run


def is_well_formed(attempt: Attempt) -> bool:
    return attempt.answer is not None and attempt.branches[attempt.best].status == "finished"


def ever_reaches(problem: Problem, attempt: Attempt) -> bool:
    """The kindest reading: the answer is the result of any calculation, wherever the solution goes afterwards."""
    results = re.findall(r"= *\$?(-?\d+(?:\.\d+)?)", text_of(attempt.steps).replace(",", ""))
    return bool(attempt.score) or problem.answer in results


def report(title: str, before: list[float], after: list[float]) -> None:
    difference, (low, high) = paired_difference(before, after)
    change = f"{100 * difference:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"
    print(f"{title}, n = {len(before)}: {fmean(before):.1%} to {fmean(after):.1%}, {change}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", help="a finished run whose best round is not round 0")
    run = Run.open(parser.parse_args().run)
    name = run.benchmarks[0]
    problems = run.problems(f"test-{name}")
    sides = [list(each.attempts(run, "greedy")) for each in evaluations(run) if each.benchmark == name]
    well_formed = [both for both in zip(*sides, strict=True) if all(map(is_well_formed, both))]
    report("All problems", *([each.score for each in side] for side in sides))
    report("Both end with an answer", *([each.score for each in side] for side in zip(*well_formed, strict=True)))
    report("Any calculation reaches the answer", *(list(map(ever_reaches, problems, side)) for side in sides))


if __name__ == "__main__":
    main()
