"""What the pipelines' tasks do. Each runs in a small pod of KFP's, and leaves the work to Jobs."""

import time
from collections.abc import Callable
from functools import partial

from caspo.cluster.form import in_the_forms_words
from caspo.cluster.kube import Kube
from caspo.cluster.marking import mark_ended, mark_running
from caspo.cluster.plan import Plan, notes_of
from caspo.cluster.sentinel import holding
from caspo.cluster.site import Site
from caspo.cluster.steps import LATER_ROUNDS, Step, of_rounds, why_not_needed
from caspo.cluster.watcher import Watcher
from caspo.cluster.worker import STAGES_OF_AN_EVALUATION, cause_of
from caspo.core.errors import CrashError
from caspo.core.progress import say
from caspo.runs.history import stop_reason
from caspo.stages.sequence import has_work, run_stage

OUTAGE_PAUSE_SECONDS = 30


def despite_outages[Result](site: Site, action: Callable[[], Result]) -> Result:
    """KFP does not retry a task that has failed, so the task does that itself."""
    for _ in range(site.retries):
        try:
            return action()
        except CrashError as error:
            say(f"{error} Trying again in {OUTAGE_PAUSE_SECONDS} s.")
            time.sleep(OUTAGE_PAUSE_SECONDS)
    return action()


def why_skipped(plan: Plan, step: Step) -> str | None:
    """Asked here, so that no GPU is taken for nothing."""
    run = plan.run
    if reason := why_not_needed(step, run.recipe):
        return f"not needed, as {reason}"
    if step.stage in ("register", "report"):  # their results are no artifacts, and they are safe to repeat
        return None
    if plan.evaluated:
        stage = STAGES_OF_AN_EVALUATION[step.stage]
    else:
        stage = partial(run_stage, name=step.stage, round_=step.round)
    if has_work(run, stage):
        return None
    if step.round and stop_reason(run, step.round + (step.stage in ("train", "validate"))):
        return "not needed, as the run ended at a round that gave no pairs"
    return f"skipped, as {plan.out} has everything that it would make"


def _steps_of(task: str, plan: Plan, rounds_drawn: int) -> list[Step]:
    if task != LATER_ROUNDS:
        return [Step.named(task)]
    if not (steps := of_rounds(rounds_drawn + 1, plan.run.recipe.rounds)):
        say(f"{task}: not needed, as rounds is {plan.run.recipe.rounds}")
    return steps


def run_task(kube: Kube, site: Site, run_id: str, task: str) -> Plan:
    plan = despite_outages(site, partial(Plan.load, notes_of(site.store, run_id)))
    with holding(kube, site, plan, is_last=task == "report") as hold:
        try:
            if hold.is_new:
                mark_running(plan)
            for step in _steps_of(task, plan, site.rounds_drawn):
                if reason := despite_outages(site, partial(why_skipped, plan, step)):
                    say(f"{step}: {reason}")
                else:
                    Watcher(kube, site, plan, step, hold.sentinel).run()
                    say(f"{step}: done")
            if task == "prepare":  # which makes the MLflow run
                mark_running(plan)
        except Exception as error:
            mark_ended(plan, "FAILED", in_the_forms_words(cause_of(error)[1]))
            say(f"Finished work is kept in {plan.out}. Retry the run, or clone it to change its form.")
            raise
    return plan
