"""An evaluation by itself, as one MLflow run."""

from typing import Any

from caspo.runs.run import Run
from caspo.store.mlflow.client import MODEL_TAG, OUT_TAG
from caspo.store.mlflow.connection import mlflow_client
from caspo.tracking.sync import experiment_named
from caspo.tracking.tracked import result_points


def send_evaluation(run: Run, summary: dict[str, Any], tags: dict[str, str]) -> Any:
    """Returns the MLflow run's info. Sending the same evaluation again makes no second run."""
    from mlflow.entities import Metric, RunTag

    client = mlflow_client()
    experiment = experiment_named(client, run.recipe.tracking.experiment)
    earlier = client.search_runs([experiment], f"tags.`{OUT_TAG}` = '{run.uri}'", max_results=1)
    own_tags, title = {OUT_TAG: run.uri, MODEL_TAG: summary["model"]}, f"evaluation of {summary['name']}"
    info = (earlier[0] if earlier else client.create_run(experiment, tags=own_tags, run_name=title)).info
    metrics = [Metric(key, value, info.start_time, step) for key, value, step in result_points(summary)]
    client.log_batch(info.run_id, metrics, tags=[RunTag(*each) for each in tags.items()])
    for name in ("summary.json", "report.html"):
        client.log_text(info.run_id, (run.store.backend.read(name) or b"").decode(), name)
    client.set_terminated(info.run_id)
    return info
