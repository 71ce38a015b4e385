"""What the evidence supports, in words, and what should make a reader pause."""

from collections.abc import Iterator
from dataclasses import dataclass

from caspo.evaluation.metrics import wilson_interval
from caspo.report.confidence import SERVED, Pooled, served
from caspo.report.evidence import Change, Evidence

MANY_CUT_SHORT, MOSTLY_UNKNOWN, MUCH_SURER, POORLY_CALIBRATED = 0.1, 0.5, 0.7, 0.15


def points(share: float) -> str:
    return f"{100 * share:+.1f}".replace("-", "−")


def tone(change: Change | None) -> str:
    """Only an interval that leaves out zero shows a direction."""
    low, high = change["interval"] if change else (0, 0)
    return "better" if low > 0 else "worse" if high < 0 else "unclear"


def _in_words(change: Change) -> str:
    return f"{points(change['difference'])} points (95% interval {' to '.join(map(points, change['interval']))})"


@dataclass(frozen=True)
class Verdict:
    tone: str
    headline: str
    detail: str
    validation: Change | None = None
    test: Change | None = None


def judge(evidence: Evidence) -> Verdict:
    first, best, number = evidence.rounds[0], evidence.best, evidence.best["round"]
    if "unfinished" in evidence.summary and not number:
        return Verdict("unclear", "No round has improved on the starting model yet", "The results are round 0's.")
    if len(evidence.rounds) == 1:
        return Verdict("unclear", "No round was trained", "The results below are those of round 0, the starting model.")
    if not number:
        return Verdict("worse", "No round improved on the starting model", "Round 0 is the best on validation.")
    validation = evidence.change([first["validation"]], [best["validation"]])
    ways = evidence.common_ways
    test = evidence.change(ways[0, "greedy"], ways[number, "greedy"]) if ways else None
    headline = {
        "better": f"Round {number} is more accurate than the starting model",
        "unclear": f"Round {number} is the best, but a gain over the starting model is not shown",
        "worse": f"Round {number} is less accurate than the starting model",
    }[tone(validation)]
    detail = f"On the {best['validation']['n']:,} validation problems used to select it: {_in_words(validation)}."
    if test:
        count = sum(result["n"] for result in ways[0, "greedy"])
        pooled = " pooled" * (len(evidence.unseen) > 1)
        detail += f"\nOn {count:,}{pooled} unseen test problems: {_in_words(test)}."
    if test and tone(validation) == "better" and tone(test) != "better":
        headline = f"Round {number} gains on validation, but the test problems do not confirm it"
        return Verdict(tone(test), headline, detail, validation, test)
    if test and tone(validation) == "unclear" and tone(test) != "unclear":
        headline = f"Round {number} is {tone(test)} on the test problems; validation does not show a change"
    return Verdict("worse" if tone(test) == "worse" else tone(validation), headline, detail, validation, test)


def unfinished(evidence: Evidence) -> str:
    return f"This run has not finished. Its next stage is {evidence.summary['unfinished']}, and its results may change."


def _on_abstention(answers: Pooled, bound: float) -> Iterator[str]:
    if answers.answered is None:
        yield f"search.max_error was not applied to {answers.strategy}, for lack of fitted confidence."
    elif not answers.answered:
        yield (
            f"Under search.max_error, {answers.strategy} abstains on every test problem. "
            "Raise it, or data.validation_size."
        )
    elif wilson_interval(answers.answered_error, answers.answered)[0] > bound:
        yield (
            f"{answers.strategy} is wrong on {answers.answered_error:.1%} of the test problems that it answers, "
            f"clearly more than search.max_error of {bound:.1%}. The bound holds only on problems like the "
            "validation ones."
        )


def _cautions_on_confidence(evidence: Evidence) -> Iterator[str]:
    tested, on_validation = served(evidence), evidence.best["validation"]["ece"]
    if not tested and on_validation > POORLY_CALIBRATED:
        yield (
            "Do not read the paper’s confidence as a probability: "
            f"its calibration error on validation is {on_validation:.2f}."
        )
    if tested and tested[0].strategy != SERVED[0]:
        yield f"The model is served by {SERVED[0]}, whose confidence was not tested. Add it to evaluate.strategies."
    for answers in tested:
        if answers.ece > POORLY_CALIBRATED:
            yield (
                f"Do not read {answers.strategy}’s confidence as a probability: its calibration error on the test "
                f"problems is {answers.ece:.2f}, by {answers.kind} confidence."
            )
        if bound := evidence.run.recipe.search.max_error:
            yield from _on_abstention(answers, bound)


def cautions(evidence: Evidence) -> Iterator[str]:
    if "unfinished" in evidence.summary:
        yield unfinished(evidence)
    if evidence.summary["stopped"]:
        yield evidence.summary["stopped"]
    for each in evidence.rounds[1:]:
        if not each["accepted"]:
            why = _in_words(each["change"]) + " on" if tone(each["change"]) == "worse" else "far fewer answers than"
            yield f"Round {each['round']} was rejected, and nothing was built on it: {why} round {each['start']}."
    blind = [str(each["round"]) for each in evidence.rounds[1:] if each.get("unknown_rate", 0) > MOSTLY_UNKNOWN]
    if blind and not evidence.run.recipe.forking:  # there, `unknown` is only a solution that was not mended
        yield f"The critic could not judge most steps in round {', '.join(blind)}. Try another critic.kind."
    number, before, after = evidence.best["round"], evidence.rounds[0]["validation"], evidence.best["validation"]
    greedy = (evidence.result(name, number, "greedy") for name in evidence.benchmarks)
    if worse := [each["benchmark"] for each in greedy if each and tone(each.get("change")) == "worse"]:
        yield f"Round {number} is clearly worse than round 0 on {', '.join(worse)}."
    if after["entropy"] < MUCH_SURER * before["entropy"] and tone(evidence.change([before], [after])) != "better":
        yield (
            f"Entropy fell from {before['entropy']:.2f} to {after['entropy']:.2f} nats with no clear gain in accuracy "
            "on validation. A surer model is not a better one."
        )
    if after["truncated"] > MANY_CUT_SHORT:
        yield (
            f"{after['truncated']:.0%} of round {number}'s validation solutions did not finish. "
            "Raise evaluate.max_tokens, or look for loops."
        )
    yield from _cautions_on_confidence(evidence)
