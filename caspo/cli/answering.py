"""`caspo solve`, `caspo evaluate` and `caspo grade`."""

import json
from typing import Annotated

import typer

from caspo.cli.options import JsonFlag, ModelOption, Overrides
from caspo.cli.output import only_results_on_stdout, print_results, print_table
from caspo.core.errors import CaspoError
from caspo.recipe import builtin

STRATEGIES = ", ".join(builtin.STRATEGIES)


def solve(
    question: str,
    model: ModelOption,
    strategy: Annotated[str, typer.Option(help=f"{STRATEGIES}.")] = "cat",
    as_json: JsonFlag = False,
    overrides: Overrides = None,
) -> None:
    """Answer one question, with each step's confidence."""
    import asyncio

    from caspo.inference import answering

    recipe = answering.recipe_for(model, [*(overrides or []), f"evaluate.strategies={json.dumps([strategy])}"])
    with only_results_on_stdout():
        result = asyncio.run(answering.solve(recipe, question, strategy))
    if as_json:
        print(json.dumps(result))
        return
    print_table(
        ["Confidence", "Step"], ([f"{step['confidence']:.2f}", step["text"].strip()] for step in result["steps"])
    )
    note = "" if result["status"] == "finished" else f"; the solution is {result['status']}"
    print(f"Answer: {result['answer'] or 'none'} (confidence {result['confidence']:.2f}{note})")


def evaluate(
    model: ModelOption,
    benchmark: Annotated[list[str], typer.Option(help="Benchmarks, suites or files of problems.")],
    strategy: Annotated[list[str] | None, typer.Option(help=f"Any of {STRATEGIES}. By default greedy.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Take a fixed sample of N problems from each.")] = None,
    as_json: JsonFlag = False,
    overrides: Overrides = None,
) -> None:
    """Score a model on benchmarks."""
    import asyncio

    from caspo.core.progress import say
    from caspo.data.sources import load_test_sets
    from caspo.data.splits import at_most
    from caspo.evaluation import benchmarks
    from caspo.inference import answering
    from caspo.runs.trained_on import set_apart, training_problems

    strategies = f"evaluate.strategies={json.dumps(strategy or ['greedy'])}"
    recipe = answering.recipe_for(model, [strategies, *(overrides or [])])
    sets = {name: at_most(problems, limit) for name, problems in load_test_sets(benchmark, recipe.data).items()}
    sets = set_apart(sets, training_problems(recipe.model))
    with only_results_on_stdout():
        results = asyncio.run(benchmarks.evaluate(recipe, sets))
    if as_json:
        print(json.dumps(results))
    else:
        print_results(results)
    for result in results:
        if result["truncated"]:
            say(
                f"{result['benchmark']}, {result['strategy']}: {result['truncated']:.1%} of the solutions did not end "
                "within evaluate.max_tokens and the model's context, and count as wrong."
            )


def grade(
    file: Annotated[str, typer.Argument(help="Rows with `gold` and `response`, and perhaps `question` and `rule`.")],
) -> None:
    """Print each row with `correct` set."""
    from caspo.data.rows import as_json, as_text, read_rows
    from caspo.grading import rule_named

    checked = []
    for row in read_rows(file):
        cells = {name.strip().casefold(): value for name, value in row.values.items()}
        try:
            if not (gold := as_text(cells.get("gold"))) or "response" not in cells:
                raise CaspoError(
                    f"there is no {'response' if gold else 'gold'}. Every row needs `gold` and `response`."
                )
            rule = rule_named(as_text(cells.get("rule")) or "math")
            checked.append((row, rule, gold, as_text(cells["response"]) or "", as_text(cells.get("question")) or ""))
        except CaspoError as error:
            raise CaspoError(f"{row.where}: {error}") from None
    for row, rule, gold, response, question in checked:
        print(as_json(row.values | {"correct": rule.grade(gold, response, question)}))
