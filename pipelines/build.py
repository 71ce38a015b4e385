"""Compiles the pipelines for one installation."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kfp.compiler import Compiler

from caspo.cluster.site import Site
from pipelines.evaluation import evaluation
from pipelines.promotion import promotion
from pipelines.training import training


@dataclass(frozen=True)
class Compiled:
    name: str
    file: Path
    description: str


def _describe(pipeline: Any) -> str:
    """KFP's form shows only the parameters' names, so their meanings go into the pipeline's description."""
    fields = [f"- `{name}`: {spec.description}" for name, spec in pipeline.component_spec.inputs.items()]
    return "\n".join([pipeline.description, "", *fields])


def compile_all(site: Site, folder: Path) -> list[Compiled]:
    folder.mkdir(parents=True, exist_ok=True)
    compiled = []
    for pipeline in (training(site), evaluation(site), promotion(site)):
        file = folder / f"{pipeline.name}.yaml"
        Compiler().compile(pipeline, str(file))
        compiled.append(Compiled(pipeline.name, file, _describe(pipeline)))
    return compiled
