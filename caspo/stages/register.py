"""Registers the best round in MLflow as the `candidate`, with its lineage and its validation results."""

import json

from caspo.core.dotted import flatten
from caspo.core.progress import say
from caspo.registry.versions import check_name, register_version
from caspo.runs.history import Round, best_round, rounds
from caspo.runs.run import Run
from caspo.stages.validate import answering_recipe
from caspo.store.mlflow.client import MODEL_TAG, OUT_TAG, ROUND_TAG, VALIDATION_TAG, registry
from caspo.tracking.sync import sent, sync


def _lineage(run: Run, best: Round) -> list[int]:
    """The rounds that the model was built through. A round that was clearly worse is not among them."""
    starts = {each.number: each.validation.stats["start"] for each in rounds(run)}
    chain = [best.number]
    while chain[0]:
        chain.insert(0, starts[chain[0]])
    return chain


def _tags(run: Run, best: Round) -> dict[str, str]:
    recipe = answering_recipe(run, best)
    result = {key: best.result[key] for key in ("n", "accuracy", "interval", "ece")}
    values = {
        MODEL_TAG: run.model(best.number),
        OUT_TAG: run.uri,
        ROUND_TAG: best.number,
        VALIDATION_TAG: best.validation.manifest.digest,
        "caspo.base_model": recipe.model,
        "caspo.lineage": _lineage(run, best),
        "caspo.recipe": recipe.name,
        "caspo.seed": recipe.seed,
        "caspo.train_data": recipe.data.train,
        "validation": result,
        "search": recipe.search.model_dump(mode="json"),
    }
    return {key: value if isinstance(value, str) else json.dumps(value) for key, value in flatten(values).items()}


def register(run: Run) -> None:
    """Unlike tracking, this fails if MLflow is down. Running again registers."""
    if not (name := run.recipe.tracking.register_as):
        return
    check_name(name)
    best = best_round(run)
    if not (model := run.model_artifact(best.number)):
        say(f"register: no round did better than {run.recipe.model} itself, so nothing was registered as {name}")
        return
    about = (
        f"Round {best.number} of {run.recipe.name}: "
        f"{best.result['accuracy']:.1%} right on {best.result['n']} validation problems."
    )
    with registry(create=True) as client:
        # A version links to its round's MLflow run. With tracking off, no later stage would close the parent.
        sync(run, "RUNNING" if run.recipe.tracking.enabled else "FINISHED")
        run_id = sent(run).runs[f"round-{best.number}"]
        version = register_version(client, name, model, run_id, _tags(run, best), about)
    say(f"register: round {best.number} is models:/{name}/{version}")
