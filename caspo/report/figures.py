"""A run's charts."""

import math
from collections.abc import Sequence
from statistics import fmean

from caspo.evaluation.metrics import reliability
from caspo.report.charts import GREY, Chart, Series, axis, chart, colour, thinned
from caspo.report.confidence import pooled
from caspo.report.evidence import Evidence, Result

REJECTED = "#b42318"
DRAWN = ("greedy", "self-consistency", "cat")  # more lines than these cannot be told apart
BY_ROUND = {
    "solution_tokens": ("Solution length", "Tokens per validation solution."),
    "lets_per_solution": ("Self-talk", "“Let’s” per validation solution."),
    "entropy": ("Entropy", "Nats, mean over steps. A fall is not a gain."),
    "ece": ("Calibration error", "Validation, by the paper’s confidence; lower is better."),
}


def shade(confidence: float) -> str:
    """From orange, for unsure, through white to blue."""
    hue, strength = (28, 1 - 2 * confidence) if confidence < 0.5 else (207, 2 * confidence - 1)
    return f"hsl({hue} 85% {98 - 24 * strength:.0f}%)"


def way_name(round_: int, strategy: str) -> str:
    return f"Round {round_} {strategy}"


def _colours(evidence: Evidence) -> dict[tuple[int, str], str]:
    """The starting model is grey beside a trained one."""
    best = [way for way in evidence.ways if way[0] == evidence.best["round"]]
    return {way: colour(best.index(way)) if way in best else GREY for way in evidence.ways}


def _named(runs: Sequence[Evidence]) -> list[tuple[Evidence, str, str]]:
    """Each run with its name in a legend, which one alone does not need, and its colour."""
    return [(run, run.label if len(runs) > 1 else "", colour(index)) for index, run in enumerate(runs)]


def accuracy_by_round(runs: Sequence[Evidence]) -> Chart:
    """A rejected round lies off the line, since the next one did not start from it."""
    series = []
    for run, name, hue in _named(runs):
        for accepted, look in ((True, (name, hue)), (False, ("Rejected", REJECTED))):
            if results := [each["validation"] for each in run.rounds if each["accepted"] == accepted]:
                points = [(each["round"], each["accuracy"]) for each in results]
                series.append(Series(*look, points, [each["interval"] for each in results], line=accepted))
    return chart("Accuracy by round", "Validation, greedy, with 95% intervals.", "Round", series, percent=True)


def by_round(runs: Sequence[Evidence], key: str) -> Chart:
    series = [
        Series(name, hue, [(each["round"], each["validation"][key]) for each in run.rounds])
        for run, name, hue in _named(runs)
    ]
    return chart(*BY_ROUND[key], "Round", series)


def _cost_point(results: Sequence[Result]) -> tuple[float, float]:
    tokens = fmean(each["generated_tokens"] / each["n"] for each in results)
    return tokens, fmean(each["accuracy"] for each in results)


def accuracy_for_tokens(evidence: Evidence) -> Chart:
    colours, single = _colours(evidence), len(evidence.unseen) == 1
    series = [
        Series(way_name(*way), colours[way], [_cost_point(results)], [results[0]["interval"]] * single, sizes=[4.5])
        for way, results in evidence.common_ways.items()
    ]
    note = ("Test" if single else "Mean of the test sets") + "; pruned paths count."
    return chart("Accuracy against tokens", note, "Generated tokens per problem", series, percent=True)


def _confidence_name(way: tuple[int, str], results: Sequence[Result]) -> str:
    return way_name(*way) + (", fitted" if results[0].get("fitted") else "")


def reliability_diagram(evidence: Evidence) -> Chart:
    series, colours = [Series("", GREY, [(0, 0), (1, 1)], dots=False, dashed=True)], _colours(evidence)
    for way, results in evidence.common_ways.items():
        if way[1] in DRAWN:
            answers = pooled(evidence, results)
            bins = reliability(answers.confidences, answers.right)
            sizes = [round(1.5 + 6 * math.sqrt(each.count / len(answers.right)), 1) for each in bins]
            points = [(each.confidence, each.accuracy) for each in bins]
            series.append(Series(_confidence_name(way, results), colours[way], points, sizes=sizes))
    note = "Test accuracy; larger dots hold more problems."
    return Chart("Reliability", note, axis("Confidence in the answer", [1]), axis("", [1], percent=True), series)


def accuracy_for_coverage(evidence: Evidence) -> Chart:
    series, colours, note = [], _colours(evidence), "Test accuracy among the most confident answers."
    for way, results in evidence.common_ways.items():
        if way[1] in DRAWN:
            answers = pooled(evidence, results)
            curve = answers.coverage_curve()
            series.append(Series(_confidence_name(way, results), colours[way], curve, dots=len(curve) == 1))
            if answers.answered:
                point = (answers.answered / len(answers.right), 1 - answers.answered_error)
                series.append(Series("", colours[way], [point], sizes=[4.5]))
    if bound := evidence.run.recipe.search.max_error:
        series.insert(0, Series("", GREY, [(0, 1 - bound), (1, 1 - bound)], dots=False, dashed=True))
        note += " The dashes are search.max_error, and a dot is where a strategy abstains."
    across, up = axis("Questions answered", [1], percent=True), axis("", [1], percent=True)
    return Chart("Accuracy against coverage", note, across, up, series)


def training_curves(evidence: Evidence) -> list[Chart]:
    def curves(title: str, note: str, names: dict[str, str], percent: bool = False) -> Chart:
        series, done = [], 0
        for log in evidence.logs.values():
            for index, (key, name) in enumerate(names.items()):
                points = thinned([(done + number, entry[key]) for number, entry in enumerate(log, 1)])
                series.append(Series(name, colour(index), points, dots=len(points) < 5))
            done += len(log)
        return chart(title, note, "Update", series, percent)

    recipe = evidence.run.recipe
    if recipe.online:
        return [
            curves("Reward", "Mean over the update’s samples.", {"reward": ""}),
            curves("Samples right", "At the sampling temperature.", {"sampled_accuracy": ""}, percent=True),
        ]
    if not recipe.train.dpo_weight:
        return [curves("Loss", "The likelihood term.", {"loss": ""})]
    rewards = {"chosen_reward": "Chosen", "rejected_reward": "Rejected"}
    return [
        curves("Reward", "β × log-ratio to the round’s starting model.", rewards),
        curves("Preference accuracy", "Pairs whose chosen step has more reward.", {"accuracy": ""}, percent=True),
        curves("Loss", "The total adds the likelihood term.", {"loss": "Total", "dpo_loss": "DPO"}),
    ]
