"""Runs with made-up answers, written through the store and the real pair stage."""

import random
from dataclasses import replace

from caspo.core.records import Attempt, Branch, Problem, Solution, Span, Step
from caspo.evaluation.metrics import paired_difference
from caspo.evaluation.results import summarise
from caspo.models.calibration import CALIBRATION
from caspo.recipe.load import build_recipe
from caspo.runs.evaluations import evaluations
from caspo.runs.history import best_round, start_of, stop_reason
from caspo.runs.run import RECIPE_FILE, Run
from caspo.stages.pair import pair
from caspo.store.artifacts import Store


def _ids(text):
    """Large, as real ones are: Python shares small integers, which would hide their memory."""
    return [257 + byte % 128 for byte in text.encode()]


def _step(text, confidence, **labels):
    return Step(text, _ids(text), 1 - confidence, confidence, **labels)


def _attempt(problem, right, strategy, tag):
    rng = random.Random(problem.id + strategy)
    answer = problem.answer if right else "0" + tag
    steps = [_step(f"{line}{tag}\n", rng.uniform(0.2, 1)) for line in ("Let's add.", "2 + 2 = 4", f"So {answer}")]
    branches = [Branch(steps, "finished", answer, 0.6, 0.6)]
    if strategy == "cat":
        branches += [
            Branch([_step("3 + 3 = 7\n", 0.1)], "pruned", None, 0.1, 0, 0, 0),
            Branch([*steps[:2], _step("So 9", 0.4)], "finished", "9", 0.2, 0.1, 0, 2),
            Branch([_step("3 + 3 = 6\n", 0.3)], "merged", None, 0.1, 0, 1, 0),
        ]
    correct = [right] + [False] * (len(branches) - 1)
    return Attempt(problem.id, answer, rng.random(), 30 * len(branches), branches, 0, float(right), correct)


def _solutions(problem, usable, tag):
    other, mended = (Span(text + tag, _ids(text)) for text in ("2 * 2 = 4\n", "4 + 1 = 5\n"))
    first = _step("2 + 2 = 4\n", 0.3, label="correct" if usable else "unknown", alternative=other)
    second = _step("4 + 1 = 6\n", 0.2, label="wrong" if usable else "unknown", correction=mended)
    return [Solution(problem.id, 0, [1, 2], [first, second, _step("So 6", 0.9)], "end", "6", False)]


def make_run(
    folder,
    accuracies,
    tests=("held-out",),
    size=100,
    overrides=(),
    test_accuracies=None,
    tag="",
    validation=None,
    fitted=None,
):
    """`accuracies` has one for each round from 0; None makes a round without pairs. `tag` ends every text.

    With `fitted`, the best round is calibrated, and `fitted(strategy, index, attempt)` changes each of its tests.
    """
    settings = {"name": folder.name, "model": "maker/model" + tag, "rounds": len(accuracies) - 1}
    settings |= {"pairs": {"threshold": 0.5}, "evaluate": {"strategies": ["cat"]}}
    run = Run(build_recipe(settings, overrides, "test"), Store(str(folder)))
    run.store.backend.write(RECIPE_FILE, run.recipe.model_dump_json().encode())

    def publish(path, stats=None, settings=None, **records):
        with run.store.job(path, settings or {}).drafting(seconds_spent=2) as draft:
            draft.stats = stats or {}
            for name, items in records.items():
                draft.write(name, items)

    def publish_shards(path, name, items, stats=None, settings=None):
        for shard in range(run.recipe.shards):
            publish(f"{path}/shard-{shard}", stats, settings, **{name: run.shard_of(items, shard)})

    def attempts(name, accuracy, strategy):
        right = round(accuracy * len(sets[name]))
        return [_attempt(problem, index < right, strategy, tag) for index, problem in enumerate(sets[name])]

    names, rule = ["train", "validation", *(f"test-{name}" for name in tests)], run.recipe.data.rule_name
    sets = {
        name: [Problem(f"{name}-{n}", f"What is {n} + 1?{tag}", str(n + 1), rule=rule) for n in range(size)]
        for name in names
    }
    sets["validation"] = sets["validation"][:validation]
    publish("prepare", {"tests": dict.fromkeys(tests, size)}, **sets)
    for number, accuracy in enumerate(accuracies):
        stats = {"search_threshold": 0.1, "accepted": True, "start": None, "change": None}
        if number:
            solutions = [each for problem in sets["train"] for each in _solutions(problem, accuracy is not None, tag)]
            counts = {"solutions": size, "right": 0, "steps": 3 * size, "generated_tokens": 24 * size}
            publish_shards(f"round-{number}/generate", "solutions", solutions, counts)
            publish_shards(f"round-{number}/critique", "solutions", solutions, {"generated_tokens": 0})
            pair(run, number)
            if stop_reason(run, number + 1):
                break
            log = [
                {"loss": 9 / (4 + n), "dpo_loss": 0.69 * 0.99**n, "accuracy": n / (n + 9)}
                | {"chosen_reward": n / 900, "rejected_reward": -n / 200}
                for n in range(300)
            ]
            publish(f"round-{number}/train", {"log": log, "trained_tokens": 5000})
        made = attempts("validation", accuracy, "greedy")
        if number:
            start = start_of(run, number)
            before = [each.score for each in start.validation.read("attempts", Attempt)]
            difference, interval = paired_difference(before, [each.score for each in made])
            change = {"difference": difference, "interval": interval}
            stats |= {"start": start.number, "change": change, "accepted": interval[1] >= 0}
        stats["result"] = summarise(number, "validation", "greedy", sets["validation"], made)
        publish(f"round-{number}/validate", stats, attempts=made)
    best = best_round(run).number
    if fitted:
        with run.store.job(f"round-{best}/calibrate/steps", {}).drafting() as draft:
            (draft.folder / CALIBRATION).touch()
            draft.stats = {"problems": size, "generated_tokens": 1000}
        for strategy in ("greedy", "cat"):
            publish(f"round-{best}/calibrate/{strategy}", {"generated_tokens": 100})
    for evaluation in evaluations(run):
        for index, strategy in enumerate(evaluation.strategies):
            accuracy = (test_accuracies or accuracies)[evaluation.round.number] + 0.03 * index
            made = attempts(f"test-{evaluation.benchmark}", accuracy, strategy)
            own = {"calibration": "mark"} if fitted and evaluation.round.number == best else {}
            if own:
                made = [replace(each, **fitted(strategy, place, each)) for place, each in enumerate(made)]
            publish_shards(evaluation.path(strategy), "attempts", made, settings=own)
    return run
