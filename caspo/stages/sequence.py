"""Algorithm 1: the stages in order, and one at a time as a cluster runs them.

A stage does nothing if it is finished, is not part of the method, or follows a round without pairs.
"""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace

from caspo.core.errors import CaspoError
from caspo.engines.keeping import keeping_engines
from caspo.runs.logs import logged
from caspo.runs.ownership import claim
from caspo.runs.run import SHARDED_STAGES, STAGES, Run
from caspo.stages.calibrate import calibrate
from caspo.stages.checks import check_models_before_new_work, check_plugins
from caspo.stages.critique import critique
from caspo.stages.evaluate import evaluate
from caspo.stages.generate import generate
from caspo.stages.pair import pair
from caspo.stages.prepare import prepare
from caspo.stages.register import register
from caspo.stages.report import report
from caspo.stages.sft import sft
from caspo.stages.train import train
from caspo.stages.validate import validate
from caspo.store.artifacts import Store
from caspo.tracking.sync import sent, try_sync
from caspo.training.nodes import require_one_node


def learn(run: Run) -> None:
    prepare(run)
    sft(run)
    validate(run, 0)
    for round_ in range(1, run.recipe.rounds + 1):
        generate(run, round_)  # solutions, with each step's confidence
        critique(run, round_)  # a label for each step, and a correction for the first wrong one
        pair(run, round_)  # the correction over a wrong step; an unsure right step over its alternative
        train(run, round_)  # DPO, with the round's starting model as the reference
        validate(run, round_)  # decides whether the next round builds on this one


def conclude(run: Run) -> None:
    calibrate(run)
    evaluate(run)
    register(run)
    report(run)


def run_all(run: Run, validation_only: bool = False) -> None:
    """With `validation_only`, the test sets stay unseen."""
    require_one_node(run.recipe.train)
    check_plugins(run.recipe)
    with run.store.backend.exclusively(), logged(run, "run"):
        claim(run)
        check_models_before_new_work(run)
        try:
            with keeping_engines():
                learn(run)
                if not validation_only:
                    conclude(run)
        except BaseException as error:
            # A run that was refused before it began, or that had finished under other settings, has not failed.
            if (state := sent(run)).runs and state.status != "FINISHED":
                try_sync(run, "FAILED" if isinstance(error, Exception) else "KILLED")
            raise


def fail(run: Run) -> None:
    try_sync(run, "FAILED")


_ONCE: dict[str, Callable[[Run], None]] = {
    stage.__name__: stage for stage in (prepare, sft, calibrate, evaluate, register, report, fail)
}
_EACH_ROUND: dict[str, Callable[[Run, int], None]] = {
    stage.__name__: stage for stage in (generate, critique, pair, train, validate)
}


def run_stage(run: Run, name: str, round_: int | None = None) -> None:
    if name not in _ONCE | _EACH_ROUND:
        raise CaspoError(f"There is no stage {name!r}. The stages are: {', '.join(STAGES)}, fail.")
    if run.only_shards and (name not in SHARDED_STAGES or not set(run.only_shards) <= set(range(run.recipe.shards))):
        raise CaspoError(
            f"--shard is for {', '.join(SHARDED_STAGES)}, from 0 to {run.recipe.shards - 1} (the recipe's shards)."
        )
    if name in _ONCE:
        _ONCE[name](run)
        return
    stage = _EACH_ROUND[name]
    first = 0 if stage is validate else 1
    if round_ is None or not first <= round_ <= run.recipe.rounds:
        raise CaspoError(f"The {name} stage needs --round, from {first} to {run.recipe.rounds} (the recipe's rounds).")
    stage(run, round_)


def run_stage_alone(run: Run, name: str, round_: int | None = None) -> None:
    """As the whole work of a process, with a log of its own."""
    # `fail` keeps no log, so that the last one still says why the run failed.
    with logged(run, name) if name in STAGES else nullcontext():
        claim(run)
        with keeping_engines():
            run_stage(run, name, round_)


class _NewWorkError(Exception):
    pass


def has_work(run: Run, stages: Callable[[Run], None]) -> bool:
    """Goes through the stages until one would compute something. Raises what they would raise before that."""

    def stop() -> None:
        raise _NewWorkError

    store = Store(run.uri)
    store.before_new_work = stop
    try:
        stages(replace(run, store=store))
    except _NewWorkError:
        return True
    return False
