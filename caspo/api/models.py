"""Answers questions with a model, and scores it."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self, overload

import pyarrow as pa

from caspo.api.arguments import Overrides, Place, as_names, as_overrides
from caspo.core.records import Problem
from caspo.data.columns import to_problems
from caspo.data.rows import read_rows
from caspo.data.sources import load_test_sets
from caspo.data.splits import at_most
from caspo.evaluation import benchmarks as scoring
from caspo.evaluation.answers import ScoredAnswer
from caspo.inference.answering import Answer, OpenModel, adjusted, as_problems, by_strategies, recipe_for
from caspo.models.folders import forget_aliases
from caspo.recipe.load import Override
from caspo.recipe.schema import Recipe
from caspo.runs.trained_on import set_apart, training_problems
from caspo.store.records import table_of


@dataclass(frozen=True)
class Evaluation:
    results: list[dict[str, Any]]  # one for each benchmark and strategy, as in summary.json
    answers: pa.Table = field(repr=False)  # one row for each benchmark, strategy and problem


def _recipe(model: Place, overrides: list[Override]) -> Recipe:
    forget_aliases()
    return recipe_for(os.fspath(model), overrides)


def _test_sets(recipe: Recipe, benchmarks: Place | Iterable[Place], limit: int | None) -> dict[str, list[Problem]]:
    sets = load_test_sets(as_names(benchmarks), recipe.data)
    return set_apart({name: at_most(each, limit) for name, each in sets.items()}, training_problems(recipe.model))


def _evaluation(model: OpenModel, sets: dict[str, list[Problem]], overrides: list[Override]) -> Evaluation:
    results, answers = model.call(partial(scoring.evaluate, benchmarks=sets), overrides)
    return Evaluation(results, table_of(ScoredAnswer, answers))


class Model:
    """A model with its engine open. Close it, or use it in a `with` block, to free the engine's memory."""

    def __init__(self, recipe: Recipe) -> None:
        self.name: str = recipe.model  # the folder or version that a run or an alias stood for
        self._open = OpenModel(recipe)

    def __repr__(self) -> str:
        return f"Model({self.name!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._open.close()

    @overload
    def solve(self, questions: str, strategy: str = "cat", overrides: Overrides = None) -> Answer: ...  # type: ignore[overload-overlap]

    @overload
    def solve(self, questions: Iterable[str], strategy: str = "cat", overrides: Overrides = None) -> list[Answer]: ...

    def solve(
        self, questions: str | Iterable[str], strategy: str = "cat", overrides: Overrides = None
    ) -> Answer | list[Answer]:
        """An answer for each question, in order; for one question by itself, its answer."""
        if isinstance(questions, str):
            return self.solve([questions], strategy, overrides)[0]
        return self._open.solve(as_problems(list(questions)), strategy, as_overrides(overrides))

    def evaluate(
        self,
        benchmarks: Place | Iterable[Place],
        strategies: str | Iterable[str] = "greedy",
        limit: int | None = None,
        overrides: Overrides = None,
    ) -> Evaluation:
        """As `caspo.evaluate`, with this engine."""
        changes = [by_strategies(as_names(strategies)), *as_overrides(overrides)]
        return _evaluation(self._open, _test_sets(adjusted(self._open.recipe, changes), benchmarks, limit), changes)


def load(model: Place, overrides: Overrides = None) -> Model:
    """`model` is a run, a folder, a hub id, an s3:// URI or models:/NAME@ALIAS."""
    return Model(_recipe(model, as_overrides(overrides)))


def evaluate(
    model: Place,
    benchmarks: Place | Iterable[Place],
    strategies: str | Iterable[str] = "greedy",
    limit: int | None = None,
    overrides: Overrides = None,
) -> Evaluation:
    """Scores a model on benchmarks, suites or files of problems. `limit` takes a fixed sample of each."""
    recipe = _recipe(model, [by_strategies(as_names(strategies)), *as_overrides(overrides)])
    sets = _test_sets(recipe, benchmarks, limit)  # first, so that a bad file is refused before the model is loaded
    with Model(recipe) as loaded:
        return _evaluation(loaded._open, sets, [])


def solve_once(
    model: Place, question: str | None, file: str | None, strategy: str, overrides: Overrides
) -> dict[str, Answer]:
    """Answers a question, or else a file's, by their ids. Everything is checked before the model is loaded."""
    recipe = _recipe(model, [*as_overrides(overrides), by_strategies([strategy])])
    if file:
        data = recipe.data
        problems = to_problems(
            read_rows(file), data.columns, need_answer=False, skip_broken=data.skip_broken, check_solutions=False
        )
    else:
        problems = as_problems([question])
    with Model(recipe) as loaded:
        answers = loaded._open.solve(problems, strategy, title=file or "")
    return {problem.id: answer for problem, answer in zip(problems, answers, strict=True)}
