"""The `caspo` command."""

import gc
import os
import sys
from typing import Annotated

import typer

import caspo
from caspo.cli import answering, cluster, doctor, problems, registry, reporting, runs, serving, study, training
from caspo.core.errors import CaspoError

LIST_OPTIONS = {"evaluate": ("--benchmark", "--strategy"), "calibrate": ("--strategy",), "study": ("--seed",)}
EXTRAS = {
    "torch": "local",
    "transformers": "local",
    "trl": "train",
    "peft": "train",
    "datasets": "hub",
    "kfp": "kubernetes",
    "fastapi": "serve",
    "prometheus_client": "serve",
    "uvicorn": "serve",
}

app = typer.Typer(
    help="Make an open language model reason more reliably.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    doctor.init,
    doctor.doctor,
    training.run,
    runs.runs,
    study.study,
    answering.solve,
    serving.serve,
    answering.evaluate,
    answering.calibrate,
    answering.grade,
    reporting.annotate,
    reporting.report,
    reporting.export,
    problems.problems,
    problems.fetch,
    cluster.submit,
    registry.promote,
    registry.push,
    runs.clean,
    training.stage,
):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"caspo {caspo.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def spread_lists(arguments: list[str]) -> list[str]:
    """Lets a command take `--benchmark a b` as well as `--benchmark a --benchmark b`."""
    spread: list[str] = []
    for argument in arguments:
        goes_on = spread[-2:-1] and spread[-2] in LIST_OPTIONS.get(arguments[0], ())
        if goes_on and (argument.isdigit() if spread[-2] == "--seed" else not argument.startswith("-")):
            spread.append(spread[-2])
        spread.append(argument)
    return spread


def main() -> None:
    gc.set_threshold(100_000)  # by default, importing torch and MLflow spends seconds looking for cycles
    for name in ("MLFLOW_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"):
        os.environ.setdefault(name, "true")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    try:
        app(spread_lists(sys.argv[1:]), prog_name="caspo")
    except (CaspoError, OSError) as error:
        print(f"caspo: {error}", file=sys.stderr)
        sys.exit(2)
    except ModuleNotFoundError as error:
        if error.name not in EXTRAS:
            raise
        print(f"caspo: this needs {error.name}. Install CASPO with the `{EXTRAS[error.name]}` extra.", file=sys.stderr)
        sys.exit(2)
