"""The default method's pairs, as it trains on them: from a real round, and laid on long solutions."""

import json
import random
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from typing import Any

from caspo.core.records import Pair, Problem
from caspo.method.pairs import at_the_fork
from caspo.models.codec import Codec
from caspo.models.prompting import user_message
from caspo.recipe.load import load_recipe
from caspo.recipe.schema import PAPER_PROMPT
from caspo.runs.ownership import claim
from caspo.runs.run import Run
from caspo.stages.sequence import run_stage
from caspo.store.artifacts import Store

FIRST_ROUND = ["tracking.enabled=false", "rounds=1", "data.per_round=100", "data.validation_size=2"]


def begin_demo(folder: Path) -> None:
    """The demo as far as the pairs of its first round, on fewer problems."""
    run = Run(load_recipe("demo", FIRST_ROUND), Store(str(folder)))
    claim(run)
    for stage, round_ in [("prepare", 0), ("sft", 0), ("validate", 0), ("generate", 1), ("pair", 1)]:
        run_stage(run, stage, round_)


def first_pairs(run: Run) -> list[Pair]:
    if not run.recipe.forking:
        raise SystemExit(f"{run.uri} is not a run of the default method.")
    return [at_the_fork(pair) for pair in run.store.require("round-1/pair").read("pairs", Pair)]


def long_solutions(data: Path) -> list[dict[str, Any]]:
    """ProcessBench's solutions to MATH problems, which models of 1.5B to 72B parameters wrote."""
    if not (file := data / "steps/processbench_math.json").is_file():
        raise SystemExit(f"There is no {file}. Save the `math` split of Qwen/ProcessBench there, or give --data.")
    return json.loads(file.read_bytes())


def tokens_of(row: dict[str, Any], codec: Codec) -> tuple[list[int], list[int]]:
    """The prompt and the solution."""
    prompt = codec.chat_ids(user_message(PAPER_PROMPT, Problem(row["id"], row["problem"], "")))
    return prompt, codec.encode("\n\n".join(row["steps"]))


def lengthened(pairs: list[Pair], rows: list[dict[str, Any]], codec: Codec, rng: random.Random) -> list[Pair]:
    """One for each row, which forks as far into its solution as one of the real `pairs` does into its own.

    A model that is small enough to time on a CPU solves too few hard problems to make long pairs itself.
    """
    long = []
    for row, pair in zip(rows, cycle(rng.sample(pairs, len(pairs)))):
        prompt, solution = tokens_of(row, codec)
        before = len(pair.prefix_ids) - pair.prompt_length
        fork = len(solution) * before // (before + 1 + len(pair.tail_ids))
        long.append(
            replace(
                pair,
                problem_id=row["id"],
                prompt_length=len(prompt),
                prefix_ids=prompt + solution[:fork],
                chosen_ids=solution[fork : fork + 1],
                rejected_ids=[rng.choice([token for token in solution if token != solution[fork]])],
                tail_ids=solution[fork + 1 :],
            )
        )
    return long
