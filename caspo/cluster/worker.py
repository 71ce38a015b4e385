"""The process in a Job's pod: its share of one step."""

import os
import sys
import traceback
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from caspo.cluster import pages
from caspo.cluster.endings import CRASHED, REFUSED
from caspo.cluster.form import in_the_forms_words
from caspo.cluster.plan import Plan
from caspo.cluster.steps import Step
from caspo.core.errors import CaspoError, CrashError
from caspo.runs.run import Run
from caspo.stages import scoring
from caspo.stages.sequence import run_stage_alone

LAST_WORDS = Path("/dev/termination-log")  # Kubernetes puts its text, up to 4 KiB, in the pod's status
LONGEST_CAUSE = 1000  # characters, from each end of a message
STAGES_OF_AN_EVALUATION = {"prepare": scoring.prepare_tests, "evaluate": scoring.answer_tests}


def _share(plan: Plan, step: Step) -> Run:
    if not step.is_sharded:
        return plan.run
    index = int(os.environ["JOB_COMPLETION_INDEX"])
    return replace(plan.run, only_shards=range(index, plan.run.recipe.shards, plan.pods[step.stage]))


def _work(plan: Plan, step: Step) -> None:
    run = _share(plan, step)
    if not plan.evaluated:
        run_stage_alone(run, step.stage, step.round)
        if step.stage == "report":
            pages.of_training(plan).save(plan)
    elif step.stage == "report":
        pages.of_evaluation(plan, scoring.report_scores(run, plan.evaluated)).save(plan)
    else:
        STAGES_OF_AN_EVALUATION[step.stage](run)


def cause_of(error: Exception) -> tuple[int, str]:
    """The exit status, which tells the watcher whether to try again, and the cause."""
    if isinstance(error, CaspoError):
        return CRASHED if isinstance(error, CrashError) else REFUSED, str(error)
    if type(error).__name__ == "OutOfMemoryError":  # torch's, which the core image cannot import
        return REFUSED, "A GPU ran out of memory. Lower engine.max_in_flight or engine.context_length in overrides."
    return CRASHED, f"{type(error).__name__}: {error}"


def work(notes: str, step: Step) -> NoReturn:
    try:
        _work(Plan.load(notes), step)
    except Exception as error:
        if not isinstance(error, CaspoError):
            traceback.print_exc()
        status, message = cause_of(error)
        cause = in_the_forms_words(message)
        print(f"caspo: {cause}", file=sys.stderr)
        if len(cause) > 2 * LONGEST_CAUSE:
            cause = f"{cause[:LONGEST_CAUSE]} … {cause[-LONGEST_CAUSE:]}"
        with suppress(OSError):
            LAST_WORDS.write_text(cause)
        sys.exit(status)
    sys.exit(0)
