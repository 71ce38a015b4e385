"""Compiles the pipelines for one installation."""

from pathlib import Path

from kfp.compiler import Compiler

from caspo.cluster.site import Site
from pipelines.graphs import Pipeline, evaluation, promotion, training


def compile_into(folder: Path, pipeline: Pipeline) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / f"{pipeline.name}.yaml"
    Compiler().compile(pipeline.graph, str(file))
    return file


def compile_all(site: Site, folder: Path) -> dict[Path, Pipeline]:
    return {compile_into(folder, each): each for each in (training(site), evaluation(site), promotion(site))}
