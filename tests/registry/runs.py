"""Runs with real artifacts and chosen validation scores, made without training."""

import json
import shutil
from pathlib import Path

from caspo.core.records import Attempt, Branch, Problem
from caspo.evaluation.metrics import paired_difference
from caspo.evaluation.results import summarise
from caspo.recipe.load import build_recipe
from caspo.runs.history import start_of
from caspo.runs.run import DECODING, Run
from caspo.stages.validate import validate
from caspo.store.artifacts import Store


def right(count, of=200):
    return [1.0] * count + [0.0] * (of - count)


BASE = str(Path(__file__).parents[1] / "stored/format-1/model")


def begin_run(out, rounds, questions, name="maths", sft=0):
    settings = {"model": BASE, "rounds": rounds, "sft": {"problems": sft}, "tracking": {"register_as": name}}
    settings |= {"prompt": "Q: {question}", "search": {"paths": 3}, "evaluate": {"max_tokens": 12}}
    run = Run(build_recipe(settings, [], "test"), Store(str(out)))
    with run.store.job("prepare", {}).drafting() as draft:
        draft.write(
            "validation", [Problem(str(id_), f"{each} + 1?", str(each + 1)) for id_, each in enumerate(questions)]
        )
    return run


def add_round(run, number, scores, weights=None):
    if number:
        with run.store.job(f"round-{number}/pair", {}).drafting() as draft:
            draft.stats = {"pairs": {"wrong": 2, "unsure": 1}, "stop": None}
    if number or run.recipe.sft.problems:
        with run.store.job(f"round-{number}/train" if number else "sft", {}).drafting() as draft:
            (draft.folder / "config.json").write_text(json.dumps({"round": number}))
            (draft.folder / "model.safetensors").write_text("weights")
            if weights:
                shutil.copytree(weights, draft.folder, dirs_exist_ok=True)
            draft.stats = {"trained_tokens": 9, "log": [{"loss": 0.5}, {"loss": 0.25}]}
    start, problems = start_of(run, number) if number else None, run.problems("validation")
    inputs = [run.store.require("prepare"), *([start.validation] if start else [])]
    job = run.job_with_model(f"round-{number}/validate", number, run.settings(*DECODING, "evaluate.max_tokens"), inputs)
    branch = Branch([], "finished", "1", 0.5, 1.0)
    attempts = [
        Attempt(problem.id, "1", 0.5, 1, [branch], 0, score, [bool(score)])
        for problem, score in zip(problems, scores, strict=True)
    ]
    with job.drafting() as draft:
        draft.write("attempts", attempts)
        before = [each.score for each in start.validation.read("attempts", Attempt)] if start else scores
        draft.stats = {
            "result": summarise(number, "validation", "greedy", problems, attempts),
            "search_threshold": 1e-30,
            "accepted": paired_difference(before, scores)[1][1] >= 0,
            "start": start.number if start else None,
            "change": None,
        }
    validate(run, number)  # finds its work done, and writes the model's card


def make_run(out, *scores, questions=None, weights=None, **settings):
    """`scores` has a list for each round from 0."""
    run = begin_run(out, len(scores) - 1, questions or range(len(scores[0])), **settings)
    for number, each in enumerate(scores):
        add_round(run, number, each, weights)
    return run
