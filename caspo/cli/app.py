"""The `caspo` command."""

import gc
import os
import sys

import typer

from caspo.cli import answering, cluster, doctor, problems, registry, reporting, training
from caspo.errors import CaspoError

LIST_OPTIONS = ("--benchmark", "--strategy")
EXTRAS = {
    "torch": "local",
    "transformers": "local",
    "trl": "train",
    "peft": "train",
    "datasets": "hub",
    "kfp": "kubernetes",
}

app = typer.Typer(
    help="Make an open language model reason more reliably.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    training.run,
    answering.solve,
    answering.evaluate,
    answering.grade,
    reporting.annotate,
    reporting.report,
    reporting.export,
    problems.problems,
    problems.fetch,
    doctor.doctor,
    cluster.submit,
    registry.promote,
    training.stage,
):
    app.command()(command)


def spread_lists(arguments: list[str]) -> list[str]:
    """Lets `caspo evaluate` take `--benchmark a b` as well as `--benchmark a --benchmark b`."""
    spread: list[str] = []
    for argument in arguments:
        if arguments[0] == "evaluate" and not argument.startswith("-") and spread[-2:-1] and spread[-2] in LIST_OPTIONS:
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
