"""A run's results as the data of summary.json, and as a table."""

from collections.abc import Sequence
from typing import Any

from caspo.core.markdown import as_text, markdown_table
from caspo.evaluation.metrics import paired_difference
from caspo.evaluation.results import summarise
from caspo.runs.calibration import calibration_summary
from caspo.runs.evaluations import evaluations
from caspo.runs.history import Round, best_round, rounds, stop_reason
from caspo.runs.run import Run
from caspo.store.manifest import FORMAT

COLUMNS = ["Benchmark", "Round", "Strategy", "n", "Accuracy", "95% interval", "Tokens", "ECE"]
BOUND_COLUMNS = ["Answered", "Error if answered"]


def round_summary(run: Run, round_: Round) -> dict[str, Any]:
    stats, artifact = round_.validation.stats, run.model_artifact(round_.number)
    entry = {"round": round_.number, "model": run.model(round_.number), "pairs": {"wrong": 0, "unsure": 0}}
    if round_.number and artifact and run.recipe.online:
        entry |= {key: artifact.stats[key] for key in ("sampled_accuracy", "generated_tokens")}
    elif round_.number:
        entry |= run.store.require(f"round-{round_.number}/pair").stats
        del entry["stop"]
    entry |= {key: stats[key] for key in ("start", "accepted", "change", "search_threshold")}
    return entry | {"trained_tokens": artifact.stats["trained_tokens"] if artifact else 0, "validation": round_.result}


def run_summary(run: Run, tests: bool = True) -> dict[str, Any]:
    """Each result's `change` is the paired difference from round 0's greedy answers.

    A result is `fitted` if its confidence is. Any other, and every round's validation, has the paper's.
    """
    results, baselines = [], dict[str, list[float]]()
    for evaluation in evaluations(run) if tests else ():
        problems = run.problems(f"test-{evaluation.benchmark}")
        for strategy in evaluation.strategies:
            attempts = evaluation.attempts(run, strategy)
            result = summarise(evaluation.round.number, evaluation.benchmark, strategy, problems, attempts)
            if "calibration" in run.shards(evaluation.path(strategy))[0].manifest.settings:
                result["fitted"] = True
            scores = evaluation.scores(run, strategy)
            if (baseline := baselines.setdefault(evaluation.benchmark, scores)) is not scores:
                result["change"] = dict(
                    zip(("difference", "interval"), paired_difference(baseline, scores), strict=True)
                )
            results.append(result)
    calibration = calibration_summary(run)
    return {
        "format": FORMAT,
        "name": run.recipe.name,
        "method": run.recipe.method,
        "rounds": [round_summary(run, each) for each in rounds(run)],
        "best_round": best_round(run).number,
        "stopped": stop_reason(run, run.recipe.rounds + 1),
        **({"calibration": calibration} if calibration else {}),
        "results": results,
    }


def _row(result: dict[str, Any]) -> list[str]:
    """The cells under COLUMNS."""
    low, high = result["interval"]
    names = [result["benchmark"], "" if result["round"] is None else result["round"], result["strategy"], result["n"]]
    figures = [f"{result['accuracy']:.1%}", f"{low:.1%} to {high:.1%}", f"{result['generated_tokens']:,}"]
    kind = " (fitted)" if result.get("fitted") else ""
    return [*map(str, names), *figures, f"{result['ece']:.3f}{kind}"]


def _bound_cells(result: dict[str, Any]) -> list[str]:
    shares = (result.get(key) for key in ("coverage", "answered_error"))
    return ["" if share is None else f"{share:.1%}" for share in shares]


def results_table(results: Sequence[dict[str, Any]]) -> tuple[list[str], list[list[str]]]:
    """Its columns and its rows. BOUND_COLUMNS are there only under `search.max_error`."""
    if not any("coverage" in each for each in results):
        return COLUMNS, list(map(_row, results))
    return COLUMNS + BOUND_COLUMNS, [_row(each) + _bound_cells(each) for each in results]


def all_results(summary: dict[str, Any]) -> list[dict[str, Any]]:
    tests = sorted(summary["results"], key=lambda result: result["benchmark"])
    return [each["validation"] for each in summary["rounds"]] + tests


def markdown(summary: dict[str, Any]) -> str:
    table = markdown_table(*results_table(all_results(summary)))
    parts = [f"# {summary['name']}", f"Round {summary['best_round']} is the best.", summary["stopped"], table]
    return "\n\n".join(filter(None, parts)) + "\n"


def scores_markdown(summary: dict[str, Any]) -> str:
    """Of an evaluation by itself."""
    table = markdown_table(*results_table(summary["results"]))
    return f"# Evaluation of {as_text(summary['name'])}\n\n{table}\n"
