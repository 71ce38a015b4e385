"""Runs as they are stored. Reading one loads no model and runs none of the code that its recipe names."""

import json
import os
from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from caspo.api.arguments import Place, as_names
from caspo.core.errors import CaspoError
from caspo.core.records import Attempt, Pair
from caspo.evaluation.answers import ScoredAnswer, scored_answers
from caspo.export.dataset import export_run
from caspo.models.folders import pinned
from caspo.report import page
from caspo.runs import run as internal
from caspo.runs.evaluations import Evaluation
from caspo.runs.history import best_round, rounds_so_far, up_to
from caspo.runs.status import RunStatus, find_runs, next_stage, status_of, summary_so_far
from caspo.store.records import table_of

VALIDATION = "validation"


class Run:
    """Each property reads the run's files afresh, so it follows a run that is still going."""

    def __init__(self, location: Place) -> None:
        self.location: str = internal.Run.open(os.fspath(location)).uri

    def __repr__(self) -> str:
        return f"Run({self.location!r})"

    def __fspath__(self) -> str:
        """So that a run can be given wherever its folder can."""
        return self.location

    def _open(self) -> internal.Run:
        return internal.Run.open(self.location)

    @property
    def recipe(self) -> dict[str, Any]:
        """Every setting, in a form that `caspo.run` takes."""
        return self._open().recipe.model_dump(mode="json")

    @property
    def status(self) -> RunStatus:
        return status_of(self.location)

    @property
    def summary(self) -> dict[str, Any]:
        """summary.json. An unfinished run's has the results so far, and its next stage under `unfinished`."""
        run = self._open()
        if next_stage(run):
            return summary_so_far(run)
        return dict(json.loads(run.store.backend.read("summary.json") or ""))

    @property
    def model(self) -> str:
        """The best round's."""
        return pinned(self.location)

    def pairs(self, round: int | None = None) -> pa.Table:
        """The preference pairs of one round, or of all so far, each with its `round`."""
        run = self._open()
        if round is None:
            found = {each: run.store.find(f"round-{each}/pair") for each in range(1, run.recipe.rounds + 1)}
        else:
            found = {round: run.store.require(f"round-{round}/pair")}
        tables = {number: table_of(Pair, each.read("pairs", Pair)) for number, each in found.items() if each}
        numbers = pa.array([number for number, table in tables.items() for _ in range(len(table))], pa.int64())
        return pa.concat_tables([table_of(Pair, []), *tables.values()]).add_column(0, "round", numbers)

    def attempts(self, benchmark: str = VALIDATION, strategy: str = "greedy", round: int | None = None) -> pa.Table:
        """One row for each problem: what a round's model, by default the best round's, answered."""
        run = self._open()
        validated = rounds_so_far(run)
        if round is None and validated:
            round = best_round(up_to(run, validated[-1].number)).number
        if round not in range(len(validated)):
            raise CaspoError(f"{self.location} has no validated round {round or 0}.")
        chosen = validated[round or 0]
        if (benchmark, strategy) == (VALIDATION, "greedy"):
            problems, attempts = run.problems(VALIDATION), chosen.validation.read("attempts", Attempt)
        else:
            evaluation = Evaluation(chosen, benchmark, {})
            if not run.store.peek(f"{evaluation.path(strategy)}/shard-0"):
                tested = (
                    f"{each['benchmark']} by {each['strategy']} in round {each['round']}"
                    for each in self.summary["results"]
                )
                raise CaspoError(
                    f"Round {chosen.number} did not answer {benchmark} by {strategy}. "
                    f"The run has: {', '.join([f'{VALIDATION} by greedy in every round', *tested])}."
                )
            problems, attempts = run.problems(f"test-{benchmark}"), evaluation.attempts(run, strategy)
        return table_of(ScoredAnswer, scored_answers(benchmark, strategy, problems, attempts))

    def export(self, out: Place | None = None, force: bool = False) -> str:
        """Writes the annotated steps and the pairs as a dataset, by default in the run's export/. Returns where."""
        return export_run(self._open(), os.fspath(out) if out else None, force)


def open_run(location: Place) -> Run:
    """The run in a folder or under an s3:// prefix, finished or not."""
    return Run(location)


def runs_in(locations: Place | Iterable[Place]) -> list[str]:
    return list(dict.fromkeys(run for location in as_names(locations) for run in find_runs(location)))


def list_runs(locations: Place | Iterable[Place] = "runs") -> list[RunStatus]:
    """The runs in these folders or s3:// prefixes, at any depth."""
    return list(map(status_of, runs_in(locations)))


def write_report(runs: Place | Iterable[Place], out: Place = "report.html") -> str:
    """Writes one page for a run, or to compare several with the first. Returns where."""
    return page.write_report(as_names(runs), os.fspath(out))
