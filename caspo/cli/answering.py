"""`caspo solve`, `caspo evaluate`, `caspo calibrate` and `caspo grade`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

import caspo
from caspo.cli.options import JsonFlag, ModelOption, Overrides
from caspo.cli.output import only_results_on_stdout, print_results, print_table
from caspo.core.errors import CaspoError
from caspo.recipe import builtin

STRATEGIES = ", ".join(builtin.STRATEGIES)


def solve(
    model: ModelOption,
    question: Annotated[str | None, typer.Argument()] = None,
    file: Annotated[str | None, typer.Option(help="Answer this file's questions instead, as JSON Lines.")] = None,
    strategy: Annotated[str, typer.Option(help=f"{STRATEGIES}.")] = "cat",
    as_json: JsonFlag = False,
    overrides: Overrides = None,
) -> None:
    """Answer a question, or a file of them, with each step's confidence."""
    if (question is None) == (not file):
        raise CaspoError("Give either a question or --file.")

    from caspo.api.models import solve_once

    with only_results_on_stdout():
        answers = solve_once(model, question, file, strategy, overrides)
    for name, answer in answers.items():
        if file or as_json:
            print(json.dumps(({"id": name} if file else {}) | asdict(answer)))
            continue
        rows = [[f"{step.confidence:.2f}", step.text.strip()] for step in answer.steps]
        if answer.doubted_step is not None:
            rows[answer.doubted_step][0] += " doubted"
        print_table(["Confidence", "Step"], rows)
        note = "" if answer.status == "finished" else f"; the solution is {answer.status}"
        given = "withheld" if answer.abstained else answer.answer or "none"
        print(f"Answer: {given} (confidence {answer.confidence:.2f}{note})")


def evaluate(
    model: ModelOption,
    benchmark: Annotated[list[str], typer.Option(help="Benchmarks, suites or files of problems.")],
    strategy: Annotated[list[str] | None, typer.Option(help=f"Any of {STRATEGIES}. By default greedy.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Take a fixed sample of N problems from each.")] = None,
    answers: Annotated[str | None, typer.Option(metavar="FILE", help="Save every answer, as JSON Lines.")] = None,
    as_json: JsonFlag = False,
    overrides: Overrides = None,
) -> None:
    """Score a model on benchmarks."""
    from caspo.core.progress import say
    from caspo.store.new_file import NewFile

    file = NewFile(answers) if answers else None
    with only_results_on_stdout():
        evaluation = caspo.evaluate(model, benchmark, strategy or "greedy", limit, overrides)
    results = evaluation.results
    if as_json:
        print(json.dumps(results))
    else:
        print_results(results)
    if file:
        file.write("".join(json.dumps(row) + "\n" for row in evaluation.answers.to_pylist()).encode())
    for result in results:
        if result["truncated"]:
            say(
                f"{result['benchmark']}, {result['strategy']}: {result['truncated']:.1%} of the solutions did not end "
                "within evaluate.max_tokens and the model's context, and count as wrong."
            )


def calibrate(
    model: ModelOption,
    data: Annotated[str, typer.Option(help="Problems with answers, like those that the model will be asked.")],
    out: Annotated[str, typer.Option(help="A new folder for the calibrated model.")],
    strategy: Annotated[list[str] | None, typer.Option(help="Calibrate these as well as greedy and cat.")] = None,
    overrides: Overrides = None,
) -> None:
    """Fit a model's confidence, so that it is the chance that an answer is right."""
    with only_results_on_stdout():
        folder = caspo.calibrate(model, data, out, strategy or (), overrides)
    print(folder)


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
