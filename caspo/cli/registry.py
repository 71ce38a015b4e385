"""`caspo promote` and `caspo push`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

import caspo
from caspo.cli.options import JsonFlag, ModelOption
from caspo.core.errors import CaspoError
from caspo.registry.margin import MARGIN, MARGIN_HELP


def promote(
    name: Annotated[str, typer.Argument(help="A model in the MLflow registry.")],
    margin: Annotated[float, typer.Option(help=MARGIN_HELP)] = MARGIN,
    rollback: Annotated[bool, typer.Option("--rollback", help="Give the alias back to the former champion.")] = False,
    as_json: JsonFlag = False,
    from_version: Annotated[
        int | None, typer.Option("--from", min=1, metavar="VERSION", help="With --rollback: the champion to take back.")
    ] = None,
) -> None:
    """Make the candidate the champion, if it beats its base and is no worse than the champion. A refusal exits 1."""
    from caspo.registry import promotion

    if rollback:
        decision = promotion.roll_back(name, str(from_version) if from_version else None)
    elif from_version:
        raise CaspoError("--from names the champion to take back. Give --rollback with it.")
    else:
        decision = promotion.promote(name, margin)
    print(json.dumps(asdict(decision)) if as_json else promotion.in_words(name, decision))
    if decision.outcome == "refused":
        raise typer.Exit(1)


def push(
    repo: Annotated[str, typer.Argument(metavar="OWNER/NAME", help="The repository, which is made if need be.")],
    model: ModelOption,
    public: Annotated[bool, typer.Option("--public", help="Let anyone see it.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace a model that is there.")] = False,
) -> None:
    """Upload a model with its card to the Hugging Face hub. It is private unless you say otherwise."""
    print(caspo.push(model, repo, public, force))
