"""Arguments that several commands share."""

from typing import Annotated

import typer

RecipeArgument = Annotated[str, typer.Argument(help="A shipped recipe's name, a YAML file or an s3:// URI.")]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change one setting. May be repeated.")
]
ModelOption = Annotated[str, typer.Option(help="A run, a folder, a hub id, an s3:// URI or models:/NAME@ALIAS.")]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]
