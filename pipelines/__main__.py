"""`python -m pipelines` refreshes the committed YAML. The chart's hook runs it with --site and --upload."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from caspo.cluster.kubeflow import connect
from caspo.cluster.site import Site
from caspo.core.errors import CaspoError
from caspo.core.progress import say
from pipelines.build import compile_all

HERE = Path(__file__).parent


def main(
    site: Annotated[Path, typer.Option(exists=True, help="The installation to compile for.")] = HERE / "site.yaml",
    out: Annotated[Path, typer.Option(help="The folder for the compiled YAML.")] = HERE / "compiled",
    upload: Annotated[str | None, typer.Option(metavar="URL", help="Also upload to this KFP API.")] = None,
    namespace: Annotated[str | None, typer.Option(help="The profile to upload to, in a multi-user KFP.")] = None,
) -> None:
    """Compile the pipelines."""
    compiled = compile_all(Site.parse(site.read_text(), str(site)), out)
    if upload:
        with connect(upload, namespace) as kubeflow:
            for file, pipeline in compiled.items():
                say(kubeflow.upload(pipeline.name, file, pipeline.description, pipeline.fields))


if __name__ == "__main__":
    try:
        typer.run(main)
    except CaspoError as error:
        print(f"caspo: {error}", file=sys.stderr)
        sys.exit(2)
