"""caspo-evaluate: the training pipeline's evaluation, for any model."""

from typing import Any

from kfp import dsl

from caspo.cluster.site import Site
from components import control, stages
from components.placement import place


def evaluation(site: Site) -> Any:
    @dsl.pipeline(name="caspo-evaluate")
    def caspo_evaluate(
        recipe: str = site.recipe,
        model: str = "",
        benchmarks: str = "",
        shards: int = 0,
        gpus: int = 0,
        out: str = "",
        overrides: str = "",
    ) -> None:
        """Evaluates a model without training it. An empty or zero field keeps the recipe's value.

        Args:
            recipe: A shipped recipe's name, or the s3:// URI of your own.
            model: A hub id, an s3:// folder or models:/NAME@ALIAS. One that CASPO trained brings its own prompt.
            benchmarks: Test sets, separated by commas: names or s3:// files.
            shards: Pods that share the test problems.
            gpus: GPUs for each GPU pod.
            out: An s3:// prefix for the run. By default one named after these parameters, so a repeat resumes.
            overrides: Any other settings, as KEY=VALUE separated by spaces, such as evaluate.strategies=greedy,cat.
        """
        run_id = dsl.PIPELINE_JOB_ID_PLACEHOLDER
        form = {"model": model, "benchmarks": benchmarks, "shards": shards, "gpus": gpus, "overrides": overrides}
        checked = control.preflight(run_id=run_id, evaluate_only=True, recipe=recipe, out=out, **form)
        plan = place(checked, site, preflight=True).outputs
        run = {"recipe": plan["recipe_uri"], "out": plan["out_uri"]}
        with dsl.ExitHandler(place(control.close(run_id=run_id), site), name="run"):
            last = place(stages.prepare(**run), site)
            last = place(stages.validate(**run, number=0, gpus=plan["engine_gpus"]), site).after(last)
            with dsl.ParallelFor(plan["shard_numbers"], parallelism=site.parallel_shards, name="shards") as shard:
                last = place(stages.evaluate(**run, shard=shard, gpus=plan["engine_gpus"]), site).after(last)
            place(control.report(run_id=run_id), site).after(last)

    return caspo_evaluate
