"""Tells MLflow what only a KFP run's tasks know: where its page is, and how it ended."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from caspo.cluster.plan import Plan
from caspo.core.progress import say
from caspo.store.mlflow.client import reason_of
from caspo.tracking.sync import Link, Status, sent, sync
from caspo.tracking.tracked import PARENT

KFP_TAG, FAILURE_TAG, NOTE_TAG = "caspo.kfp_run", "caspo.failure", "mlflow.note.content"
_LINK = re.compile(r"\s*\[Open the KFP run\]\(\S*\)")


def with_link(text: str | None, plan: Plan) -> str:
    """People's own words stay. The link of an earlier KFP run goes."""
    return f"{_LINK.sub('', text or '')}\n\n[Open the KFP run]({plan.kfp_page})".lstrip()


def link_back(link: Link, plan: Plan) -> None:
    run_id = link.state.runs[PARENT]
    tags = link.client.get_run(run_id).data.tags
    link.client.set_tag(run_id, KFP_TAG, plan.run_id)
    link.client.set_tag(run_id, NOTE_TAG, with_link(tags.get(NOTE_TAG), plan))
    if FAILURE_TAG in tags:
        link.client.delete_tag(run_id, FAILURE_TAG)


@contextmanager
def if_mlflow_works() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # whatever goes wrong with tracking must not cost the run, or hide why it failed
        say(f"MLflow was not updated ({reason_of(error)}).")


def _is_unfinished(plan: Plan) -> bool:
    """Failing to repeat a run that had finished takes nothing from its results."""
    if plan.evaluated or not plan.run.recipe.tracking.enabled:
        return False
    state = sent(plan.run)
    return bool(state.runs) and state.status != "FINISHED"


def mark_running(plan: Plan) -> None:
    with if_mlflow_works():
        if _is_unfinished(plan):
            link = sync(plan.run)
            link.set_status("RUNNING")
            link.save()
            link_back(link, plan)


def mark_ended(plan: Plan, status: Status, cause: str | None = None) -> None:
    with if_mlflow_works():
        if _is_unfinished(plan):
            link = sync(plan.run, status)
            if cause:
                link.client.set_tag(link.state.runs[PARENT], FAILURE_TAG, cause)
                link.client.log_text(link.state.runs[PARENT], f"{cause}\n", "failure.txt")
