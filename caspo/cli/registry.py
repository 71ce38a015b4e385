"""`caspo promote`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from caspo.cli.options import JsonFlag

MARGIN = 0.02
MARGIN_HELP = "The loss of accuracy that the comparison must rule out. 0.02 is two points."


def promote(
    name: Annotated[str, typer.Argument(help="A model in the MLflow registry.")],
    margin: Annotated[float, typer.Option(help=MARGIN_HELP)] = MARGIN,
    rollback: Annotated[bool, typer.Option("--rollback", help="Give the alias back to the former champion.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Make the candidate the champion, if validation shows that it is no worse. A refusal exits 1."""
    from caspo.registry import promotion

    decision = promotion.roll_back(name) if rollback else promotion.promote(name, margin)
    if as_json:
        print(json.dumps(asdict(decision)))
    else:
        print(f"{decision.outcome.capitalize()}. {decision.reason}")
        print(f"models:/{name}@champion is version {decision.champion}.")
    if decision.outcome == "refused":
        raise typer.Exit(1)
