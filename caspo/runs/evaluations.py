"""Which rounds are tested on which benchmarks, by which strategies, and where the results lie."""

from collections.abc import Iterator
from dataclasses import dataclass

from caspo.core.records import Attempt
from caspo.evaluation.results import scored_rows
from caspo.inference.strategies.strategy import by_short_name
from caspo.runs.history import Round, best_round, rounds
from caspo.runs.run import Run


@dataclass(frozen=True)
class Evaluation:
    round: Round
    benchmark: str
    strategies: dict[str, str]  # from the name in paths and results, to what the recipe says

    def path(self, strategy: str) -> str:
        return f"round-{self.round.number}/evaluate/{self.benchmark}/{strategy}"

    def attempts(self, run: Run, strategy: str) -> Iterator[Attempt]:
        return run.read_shards(self.path(strategy), "attempts", Attempt)

    def scores(self, run: Run, strategy: str) -> list[float]:
        return [row["score"] for shard in run.shards(self.path(strategy)) for row in scored_rows(shard, ["score"])]


def evaluations(run: Run) -> Iterator[Evaluation]:
    first, best, settings = rounds(run)[0], best_round(run), run.recipe.evaluate
    for benchmark in run.benchmarks if best.number else []:
        yield Evaluation(first, benchmark, by_short_name(["greedy"]))
    for benchmark in run.benchmarks:
        strategies = ["greedy", *settings.strategies, *settings.extra.get(benchmark, [])]
        yield Evaluation(best, benchmark, by_short_name(strategies))
