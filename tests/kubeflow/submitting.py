import typer
from typer.testing import CliRunner

from caspo.cli.cluster import submit
from caspo.cluster.form import TrainingForm


def run_submit(kfp, *arguments):
    app = typer.Typer()
    app.command()(submit)
    return CliRunner().invoke(app, ["--endpoint", kfp.url, *arguments], catch_exceptions=False)


def form_for(recipe, **fields):
    return TrainingForm(recipe=recipe, **fields)
