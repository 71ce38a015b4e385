"""caspo-train: Algorithm 1, with generation, critique and evaluation spread over shards."""

from typing import Any

from kfp import dsl

from caspo.cluster.plan import MAX_ROUNDS
from caspo.cluster.site import Site
from components import control, stages
from components.placement import place

# Nothing may follow a skipped task, so each condition sits in a pipeline of its own, which succeeds either way.


def _warm_up(site: Site) -> Any:
    @dsl.pipeline
    def warm_up(recipe: str, out: str, wanted: bool, gpus: str) -> None:
        with dsl.If(wanted == True, name="if the recipe has SFT"):  # noqa: E712
            place(stages.sft(recipe=recipe, out=out, gpus=gpus), site)

    return warm_up


def _round(site: Site) -> Any:
    @dsl.pipeline
    def one_round(
        recipe: str,
        out: str,
        number: int,
        last: int,
        shards: list,
        engine_gpus: str,
        generate_gpus: str,
        critic_gpus: str,
        train_gpus: str,
    ) -> None:
        this = {"recipe": recipe, "out": out, "number": number}
        with dsl.If(number <= last, name="if the run has this round"):
            with dsl.ParallelFor(shards, parallelism=site.parallel_shards, name="shards") as shard:
                generated = place(stages.generate(**this, shard=shard, gpus=generate_gpus), site)
                reviewed = place(stages.critique(**this, shard=shard, gpus=critic_gpus), site).after(generated)
            paired = place(stages.pair(**this), site).after(reviewed)
            trained = place(stages.train(**this, gpus=train_gpus), site).after(paired)
            place(stages.validate(**this, gpus=engine_gpus), site).after(trained)

    return one_round


def training(site: Site) -> Any:
    warm_up, one_round = _warm_up(site), _round(site)

    @dsl.pipeline(name="caspo-train")
    def caspo_train(
        recipe: str = site.recipe,
        model: str = "",
        train_data: str = "",
        benchmarks: str = "",
        critic: str = "",
        rounds: int = 0,
        shards: int = 0,
        gpus: int = 0,
        experiment: str = "",
        register_as: str = "",
        out: str = "",
        overrides: str = "",
    ) -> None:
        """Trains a model with CASPO, evaluates it and registers it. An empty or zero field keeps the recipe's value.

        Args:
            recipe: A shipped recipe's name, or the s3:// URI of your own.
            model: The model to start from: a hub id, an s3:// folder or models:/NAME@ALIAS.
            train_data: Problems with answers: an s3:// file or a hub id.
            benchmarks: Test sets, separated by commas: names or s3:// files.
            critic: Who labels the steps: forks, judge, rollout, reference or prm.
            rounds: Rounds of preference training, up to 6.
            shards: Pods that share generation, critique and evaluation.
            gpus: GPUs for each GPU pod.
            experiment: The MLflow experiment.
            register_as: The model's name in the MLflow registry. By default the recipe's name.
            out: An s3:// prefix for the run. By default one named after these parameters, so a repeat resumes.
            overrides: Any other settings, as KEY=VALUE separated by spaces, such as train.beta=0.2 seed=1.
        """
        run_id = dsl.PIPELINE_JOB_ID_PLACEHOLDER
        checked = control.preflight(
            run_id=run_id,
            evaluate_only=False,
            recipe=recipe,
            model=model,
            train_data=train_data,
            benchmarks=benchmarks,
            critic=critic,
            rounds=rounds,
            shards=shards,
            gpus=gpus,
            experiment=experiment,
            register_as=register_as,
            out=out,
            overrides=overrides,
        )
        plan = place(checked, site, preflight=True).outputs
        run = {"recipe": plan["recipe_uri"], "out": plan["out_uri"]}
        with dsl.ExitHandler(place(control.close(run_id=run_id), site), name="run"):
            last = place(stages.prepare(**run), site)
            last = warm_up(**run, wanted=plan["warm_up"], gpus=plan["train_gpus"]).after(last)
            last = place(stages.validate(**run, number=0, gpus=plan["engine_gpus"]), site).after(last)
            counts = {name: plan[name] for name in ("engine_gpus", "generate_gpus", "critic_gpus", "train_gpus")}
            for number in range(1, MAX_ROUNDS + 1):
                this = one_round(**run, number=number, last=plan["last_round"], shards=plan["shard_numbers"], **counts)
                last = this.set_display_name(f"round {number}").after(last)
            last = place(stages.calibrate(**run, gpus=plan["engine_gpus"]), site).after(last)
            with dsl.ParallelFor(plan["shard_numbers"], parallelism=site.parallel_shards, name="shards") as shard:
                last = place(stages.evaluate(**run, shard=shard, gpus=plan["engine_gpus"]), site).after(last)
            last = place(stages.register(**run), site).after(last)
            place(control.report(run_id=run_id), site).after(last)

    return caspo_train
