"""Fits the best round's confidence, and stores that beside its weights."""

import time

from caspo.calibration.plan import calibrated_strategies, fitting_problems, in_words
from caspo.core.progress import say
from caspo.core.running import run_coroutine
from caspo.inference.abstaining import answering_settings
from caspo.models.calibration import CALIBRATION, Calibration, Validated, read_calibration
from caspo.models.folders import model_calibration
from caspo.runs.calibration import is_calibrated
from caspo.runs.history import best_round
from caspo.runs.run import DECODING, Run
from caspo.store.artifacts import Artifact, Job

VALIDATED = "validated.json"


def _fit(run: Run, model: Artifact, job: Job) -> None:
    from caspo.calibration.calibrating import fit_calibration, why_it_cannot_be_fitted
    from caspo.calibration.exploring import explore

    problems = fitting_problems(run.problems("train"), run.recipe)
    with job.drafting() as draft:
        explored = run_coroutine(explore(model.uri, run.recipe, problems, job.path))
        draft.stats = {"problems": len(problems), "generated_tokens": explored.generated_tokens}
        if reason := why_it_cannot_be_fitted(explored):
            say(f"{job.path}: {reason}, so the model keeps the paper's confidence")
        else:
            (draft.folder / CALIBRATION).write_text(fit_calibration(explored).model_dump_json())


def _store(run: Run, model: Artifact, calibration: Calibration) -> None:
    run.store.backend.write(f"{model.prefix}/{CALIBRATION}", calibration.model_dump_json().encode())


def _validate(run: Run, model: Artifact, jobs: dict[str, Job], title: str) -> None:
    from caspo.calibration.calibrating import validate_strategies

    started = time.monotonic()
    trials = run_coroutine(validate_strategies(model.uri, run.recipe, run.problems("validation"), list(jobs), title))
    seconds = (time.monotonic() - started) / len(jobs)
    for strategy, job in jobs.items():
        validated = trials[strategy].validated
        with job.drafting(seconds) as draft:
            (draft.folder / VALIDATED).write_text(validated.model_dump_json())
            draft.stats = {"generated_tokens": trials[strategy].generated_tokens}
        say(f"{job.path}: {in_words(validated, run.recipe.search.max_error)}")


def calibrate(run: Run) -> None:
    recipe, best = run.recipe, best_round(run).number
    model, path = run.model_artifact(best), f"round-{best}/calibrate"
    if not model or not is_calibrated(run, best):
        return
    settings = run.settings(*DECODING, "evaluate.max_tokens", "calibrate")
    job = run.job_with_model(f"{path}/steps", best, settings, [run.store.require("prepare")])
    if not job.done():
        _fit(run, model, job)
    steps = run.store.require(job.path)
    if not (calibration := read_calibration(steps.fetch())):
        return
    if not (stored := model_calibration(model.uri)) or stored.mark != calibration.mark:
        _store(run, model, calibration)  # where the engines will look for it
    strategies = calibrated_strategies(recipe)
    jobs = {
        strategy: run.store.job(f"{path}/{name}", answering_settings(strategy, recipe), [steps])
        for name, strategy in strategies.items()
    }
    if undone := {strategy: job for strategy, job in jobs.items() if not job.done()}:
        _validate(run, model, undone, f"{path}/strategies")
    for name in strategies:
        file = run.store.require(f"{path}/{name}").fetch() / VALIDATED
        calibration.strategies[name] = Validated.model_validate_json(file.read_bytes())
    if calibration != stored:
        _store(run, model, calibration)
