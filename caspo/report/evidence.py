"""What a report reads of a run. Of each attempt it keeps three numbers, never the text."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from caspo.core.records import Problem
from caspo.evaluation.metrics import paired_difference
from caspo.evaluation.results import scored_rows
from caspo.grading import rule_named
from caspo.runs.evaluations import evaluations
from caspo.runs.history import up_to
from caspo.runs.run import STAGES, Run
from caspo.runs.trained_on import TRAINED_ON
from caspo.store.artifacts import Artifact
from caspo.store.manifest import digest_of

Result = dict[str, Any]  # a RESULT of summary.json
Change = dict[str, Any]  # a paired `difference` and its `interval`
VALIDATION = "validation"


@dataclass(frozen=True)
class Outcomes:
    scores: "array[float]" = field(default_factory=lambda: array("d"))
    confidences: "array[float]" = field(default_factory=lambda: array("d"))
    right: "array[float]" = field(default_factory=lambda: array("d"))  # the answer that the confidence is about


def change(before: Sequence[float], after: Sequence[float]) -> Change:
    difference, interval = paired_difference(before, after)
    return {"difference": difference, "interval": interval}


@dataclass
class Evidence:
    label: str
    run: Run
    summary: dict[str, Any]
    _outcomes: dict[int, Outcomes] = field(default_factory=dict)
    _identities: dict[str, str] = field(default_factory=dict)

    @property
    def rounds(self) -> list[dict[str, Any]]:
        return list(self.summary["rounds"])

    @property
    def best(self) -> dict[str, Any]:
        return next(each for each in self.rounds if each["round"] == self.summary["best_round"])

    @cached_property
    def benchmarks(self) -> list[str]:
        return list(dict.fromkeys(result["benchmark"] for result in self.summary["results"]))

    @cached_property
    def unseen(self) -> list[str]:
        """The test sets that count towards the headline: not those that the starting model was trained on."""
        return [name for name in self.benchmarks if not name.endswith(TRAINED_ON)]

    @cached_property
    def ways(self) -> list[tuple[int, str]]:
        """Each round and strategy that answered a test set."""
        return list(dict.fromkeys((result["round"], result["strategy"]) for result in self.summary["results"]))

    @cached_property
    def common_ways(self) -> dict[tuple[int, str], list[Result]]:
        """Those that answered every test set, and so can be averaged over them, with their results."""
        found = {way: [each for name in self.unseen if (each := self.result(name, *way))] for way in self.ways}
        return {way: results for way, results in found.items() if results and len(results) == len(self.unseen)}

    @cached_property
    def _results(self) -> dict[tuple[str, int, str], Result]:
        return {(each["benchmark"], each["round"], each["strategy"]): each for each in self.summary["results"]}

    def result(self, benchmark: str, round_: int, strategy: str) -> Result | None:
        return self._results.get((benchmark, round_, strategy))

    def _is_validation(self, result: Result) -> bool:
        """Not by name, since a user's test file may be called validation.jsonl."""
        return any(result is each["validation"] for each in self.rounds)

    @cached_property
    def _paths(self) -> dict[tuple[str, int, str], str]:
        run = up_to(self.run, self.rounds[-1]["round"])
        every = ((each, strategy) for each in evaluations(run) for strategy in each.strategies)
        return {(each.benchmark, each.round.number, strategy): each.path(strategy) for each, strategy in every}

    def artifacts(self, result: Result) -> list[Artifact]:
        """Those that hold the result's attempts."""
        if self._is_validation(result):
            return [self.run.store.require(f"round-{result['round']}/validate")]
        return self.run.shards(self._paths[result["benchmark"], result["round"], result["strategy"]])

    def outcomes(self, result: Result) -> Outcomes:
        if id(result) not in self._outcomes:
            found = self._outcomes[id(result)] = Outcomes()
            for artifact in self.artifacts(result):
                for row in scored_rows(artifact, ["score", "confidence", "best", "branches_correct"]):
                    found.scores.append(row["score"])
                    found.confidences.append(row["confidence"])
                    found.right.append(row["branches_correct"][row["best"]])
        return self._outcomes[id(result)]

    def change(self, before: Sequence[Result], after: Sequence[Result]) -> Change:
        """Over all their problems together."""
        old, new = ([score for each in side for score in self.outcomes(each).scores] for side in (before, after))
        return change(old, new)

    def problem_set(self, result: Result) -> str:
        return VALIDATION if self._is_validation(result) else f"test-{result['benchmark']}"

    def identity(self, result: Result) -> str:
        """Equal, in any two runs, only for results on the same problems in the same order."""
        name = self.problem_set(result)
        if name not in self._identities:
            digest = ""
            for row in self.run.store.require("prepare").rows(name, ["question", "answer", "rule"]):
                digest = digest_of([digest, row])
            self._identities[name] = digest
        return digest_of([self._identities[name], result["n"]])  # a shorter context scores fewer of them

    def problems(self, name: str, ids: set[str]) -> dict[str, Problem]:
        found = {}
        for problem in self.run.store.require("prepare").read(name, Problem) if ids else ():
            if problem.id in ids:
                found[problem.id] = problem
                if len(found) == len(ids):
                    break
        return found

    @cached_property
    def has_boxes(self) -> bool:
        """Whether any validation problem is to be answered in a box."""
        rules = {row["rule"] for row in self.run.store.require("prepare").rows(VALIDATION, ["rule"])}
        return any(rule_named(name).boxed for name in rules)

    @cached_property
    def logs(self) -> dict[int, list[dict[str, float]]]:
        """Each round's training updates."""
        trained = (each["round"] for each in self.rounds if each["round"])
        return {number: self.run.store.require(f"round-{number}/train").stats["log"] for number in trained}

    @cached_property
    def seconds(self) -> dict[str, float]:
        """By stage, over all rounds and shards."""
        totals = defaultdict[str, float](float)
        for artifact in self.run.store.artifacts():
            head, _, rest = artifact.path.partition("/")
            totals[rest.partition("/")[0] if head.startswith("round-") else head] += artifact.manifest.seconds
        return {stage: totals[stage] for stage in STAGES if stage in totals}
