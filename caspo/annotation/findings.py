"""What annotated solutions say about the critic, the model's confidence and the gold answers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean, harmonic_mean
from typing import Any

from caspo.annotation.annotate import Annotated, ProblemKey, key_of
from caspo.annotation.entries import CLEAN
from caspo.core.errors import CaspoError
from caspo.core.records import Branch, Label, Problem
from caspo.data.rows import local_path
from caspo.evaluation.metrics import step_auc
from caspo.grading import rule_named
from caspo.method.confidence import confidence_per_step, quantile
from caspo.method.loops import is_looping
from caspo.method.voting import tally
from caspo.recipe.builtin import CHECKER
from caspo.recipe.schema import ConfidenceSettings

# A gold is doubted when this many solutions, and this share of them, agree on another answer, and are
# no less confident than this quantile of the right solutions.
REPEATS, MAJORITY, CONFIDENT = 2, 2 / 3, 0.25
LISTED = 10
_OPENING = b'{\n "rows":'


def check_destination(location: str) -> Path:
    """Before any work is done. Earlier findings may be replaced, but no other file."""
    path = local_path(location)
    if path.is_dir() or not path.parent.is_dir():
        raise CaspoError(f"--findings {location}: give the path of a file in a local folder that exists.")
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(_OPENING)) not in (b"", _OPENING):
                raise CaspoError(f"--findings {location} holds something else. Give another path, or delete it.")
    return path


def first_wrong(labels: Sequence[Label | None]) -> int:
    return labels.index("wrong") if "wrong" in labels else CLEAN


def _share(outcomes: Iterable[bool]) -> float | None:
    counted = list(outcomes)
    return fmean(counted) if counted else None


def critic_scores(rows: Sequence[tuple[int, Sequence[Label | None]]]) -> dict[str, Any]:
    """ProcessBench's measures, from each solution's true first wrong step and the critic's labels."""
    erroneous = _share(first_wrong(labels) == truth for truth, labels in rows if truth != CLEAN)
    clean = _share(first_wrong(labels) == CLEAN for truth, labels in rows if truth == CLEAN)
    of_right = [label for truth, labels in rows for label in (labels if truth == CLEAN else labels[:truth]) if label]
    of_wrong = [label for truth, labels in rows if truth != CLEAN and (label := labels[truth])]
    return {
        "f1": None if erroneous is None or clean is None else float(harmonic_mean([erroneous, clean])),
        "erroneous_accuracy": erroneous,
        "clean_accuracy": clean,
        "right_steps": len(of_right),
        "right_called_wrong": of_right.count("wrong"),
        "wrong_steps": len(of_wrong),
        "wrong_called_correct": of_wrong.count("correct"),
    }


def _labels(each: Annotated) -> list[Label | None]:
    return [step.label for step in each.solution.steps]


def _against_step_labels(scored: list[Annotated], with_critic: bool) -> dict[str, Any] | None:
    rows = [(each.entry.first_wrong, each) for each in scored if each.entry.first_wrong is not None]
    if not rows:
        return None
    # Steps after the first wrong one have no label.
    steps: list[tuple[float, Label | None]] = [
        (step.confidence, "wrong" if index == truth else "correct")
        for truth, each in rows
        for index, step in enumerate(each.solution.steps)
        if truth == CLEAN or index <= truth
    ]
    critic = critic_scores([(truth, _labels(each)) for truth, each in rows]) if with_critic else {}
    return {"rows": len(rows), "confidence_auc": step_auc(steps)} | critic


def _doubtful_golds(
    scored: list[Annotated], sampled: dict[ProblemKey, list[Branch]], settings: ConfidenceSettings
) -> dict[str, Any]:
    groups: dict[ProblemKey, tuple[Problem, list[Branch]]] = {}
    for each in scored:
        problem, key = each.entry.problem, key_of(each.entry.problem)
        if problem.answer and problem.rule != CHECKER:  # a checker may accept what differs from the gold
            branch = Branch(each.solution.steps, "finished", each.solution.answer, 0.0, 1.0)
            groups.setdefault(key, (problem, list(sampled.get(key, []))))[1].append(branch)

    def confidences(problem: Problem, branches: list[Branch], answer: str) -> list[float]:
        """Of the solutions that give `answer`. A loop looks confident, so it has no say."""
        same = rule_named(problem.rule).same
        sound = (branch for branch in branches if branch.status == "finished" and not is_looping(branch.steps))
        return [
            confidence_per_step(each.steps, settings) for each in sound if each.answer and same(answer, each.answer)
        ]

    right = (value for problem, branches in groups.values() for value in confidences(problem, branches, problem.answer))
    bar, doubtful = quantile(right, CONFIDENT), []
    repeated = [group for group in groups.values() if len(group[1]) >= REPEATS]
    for problem, branches in repeated:
        same = rule_named(problem.rule).same
        answer = branches[tally(branches, same).best].answer
        is_another = answer and not any(same(gold, answer) for gold in problem.answers)
        votes = confidences(problem, branches, answer) if answer and is_another else []
        if len(votes) >= max(REPEATS, MAJORITY * len(branches)) and fmean(votes) >= bar:
            counts = {"agreeing": len(votes), "solutions": len(branches), "confidence": fmean(votes)}
            doubtful.append({"id": problem.id, "gold": problem.answer, "answer": answer} | counts)
    return {"golds_checked": len(repeated), "doubtful_golds": sorted(doubtful, key=lambda each: -each["confidence"])}


def find(
    annotated: list[Annotated],
    sampled: dict[ProblemKey, list[Branch]],
    settings: ConfidenceSettings,
    critic: str | None,
) -> dict[str, Any]:
    scored = [each for each in annotated if not each.error]
    labels = Counter(label for each in scored for label in _labels(each) if label)
    flawed = [
        {"id": each.entry.problem.id, "where": each.entry.where, "step": first_wrong(_labels(each))}
        for each in scored
        if each.solution.correct and "wrong" in _labels(each)
    ]
    return {
        "rows": len(annotated),
        "steps": sum(len(each.solution.steps) for each in scored),
        "not_scored": [
            {"id": each.entry.problem.id, "where": each.entry.where, "error": each.error}
            for each in annotated
            if each.error
        ],
        "critic": critic,
        "labels": dict(labels),
        "unknown_rate": labels["unknown"] / labels.total() if labels else None,
        "right_answer_wrong_step": flawed,
        **_doubtful_golds(scored, sampled, settings),
        "against_step_labels": _against_step_labels(scored, bool(critic)),
    }


def _listing(title: str, lines: list[str]) -> str:
    more = [f"and {len(lines) - LISTED} more; --findings FILE lists them all"] * (len(lines) > LISTED)
    return "\n  ".join([f"{title}: {len(lines)}", *lines[:LISTED], *more])


def _figure(value: float | None, form: str) -> str:
    return "undefined" if value is None else format(value, form)


def describe(found: dict[str, Any]) -> str:
    lines = [f"{found['rows']:,} rows, {found['steps']:,} steps"]
    if missed := found["not_scored"]:
        lines.append(_listing("Not scored", ["{where}: {error}".format(**each) for each in missed]))
    if found["labels"]:
        counts = ", ".join(f"{count:,} {label}" for label, count in sorted(found["labels"].items()))
        lines.append(f"The {found['critic']} critic's labels: {counts} ({found['unknown_rate']:.0%} unknown)")
        flawed = ["{id} ({where}): step {step}".format(**each) for each in found["right_answer_wrong_step"]]
        lines.append(_listing("Right answers reached through a wrong step", flawed))
    if found["golds_checked"]:
        doubt = "{id}: the gold is {gold!r}, and {agreeing} of {solutions} solutions say {answer!r}"
        title = f"Doubtful gold answers ({found['golds_checked']:,} had enough solutions to check)"
        lines.append(_listing(title, [doubt.format(**each) for each in found["doubtful_golds"]]))
    elif found["critic"]:
        lines.append("Gold answers were not checked: that takes several solutions to a problem. Add --samples 4.")
    if scores := found["against_step_labels"]:
        lines.append(f"Against the file's step labels ({scores['rows']:,} rows):")
        lines.append(f"  AUC of confidence: {_figure(scores['confidence_auc'], '.3f')}")
        if "f1" in scores:
            f1, erroneous, clean = (
                _figure(scores[key], ".1%") for key in ("f1", "erroneous_accuracy", "clean_accuracy")
            )
            lines.append(f"  Critic F1: {f1} (accuracy {erroneous} on erroneous solutions, {clean} on clean ones)")
            lines.append("  Right steps called wrong: {right_called_wrong:,} of {right_steps:,}".format(**scores))
            lines.append("  Wrong steps called correct: {wrong_called_correct:,} of {wrong_steps:,}".format(**scores))
    return "\n".join(lines)
