"""Writes the confidence-annotated steps, the pairs in TRL's preference format, and their card."""

from collections.abc import Iterator
from functools import partial
from importlib.resources import files
from typing import Any

import pyarrow as pa
from jinja2 import StrictUndefined, Template

from caspo.core.errors import CaspoError
from caspo.core.records import Pair, Problem
from caspo.critics.critic import description_of
from caspo.models.prompting import chat_of
from caspo.runs.publishing import public_name
from caspo.runs.run import Run
from caspo.store.artifacts import Artifact
from caspo.store.backend import open_backend
from caspo.store.records import write_rows

CARD, DATA = "README.md", "data"

# Spelled out, since a column that is empty in the first rows would otherwise get no type.
_TEXT, _COUNT, _IDS = pa.string(), pa.int32(), pa.list_(pa.int32())
_SPAN = pa.struct({"text": _TEXT, "token_ids": _IDS})
_CHAT = pa.list_(pa.struct({"role": _TEXT, "content": _TEXT}))
_STEP = pa.struct(
    {
        "text": _TEXT,
        "token_ids": _IDS,
        "entropy": pa.float64(),
        "confidence": pa.float64(),
        "label": _TEXT,
        "correction": _SPAN,
        "alternative": _SPAN,
        "alternative_label": _TEXT,
    }
)
STEPS = pa.schema(
    {
        "id": _TEXT,
        "round": _COUNT,
        "sample": _COUNT,
        "question": _TEXT,
        "messages": _CHAT,
        "answer": _TEXT,
        "other_answers": pa.list_(_TEXT),
        "model_answer": _TEXT,
        "correct": pa.bool_(),
        "finish": _TEXT,
        "prompt_ids": _IDS,
        "steps": pa.list_(_STEP),
    }
)
PAIRS = pa.schema(
    {"id": _TEXT, "round": _COUNT, "kind": _TEXT}
    | dict.fromkeys(("prompt", "chosen", "rejected"), _CHAT)
    | dict.fromkeys(("earlier_steps", "chosen_step", "rejected_step"), _TEXT)
    | dict.fromkeys(("prompt_ids", "chosen_ids", "rejected_ids"), _IDS)
)


def _step_rows(run: Run, rounds: dict[int, Artifact], problems: dict[str, Problem]) -> Iterator[dict[str, Any]]:
    for round_ in rounds:
        for solution in (row for shard in run.shards(run.solutions_path(round_)) for row in shard.rows("solutions")):
            problem = problems[solution["problem_id"]]
            yield solution | {
                "id": problem.id,
                "round": round_,
                "question": problem.question,
                "messages": chat_of(run.recipe, problem),
                "answer": problem.answer,
                "other_answers": problem.other_answers,
                "model_answer": solution["answer"],
            }


def _pair_rows(run: Run, rounds: dict[int, Artifact], problems: dict[str, Problem]) -> Iterator[dict[str, Any]]:
    for round_, artifact in rounds.items():
        for pair in artifact.read("pairs", Pair):
            yield {
                "id": pair.problem_id,
                "round": round_,
                "kind": pair.kind,
                "prompt": chat_of(run.recipe, problems[pair.problem_id]),
                # TRL cannot continue an assistant's turn, so both sides carry the earlier steps.
                "chosen": [{"role": "assistant", "content": pair.prefix_text + pair.chosen_text}],
                "rejected": [{"role": "assistant", "content": pair.prefix_text + pair.rejected_text}],
                "earlier_steps": pair.prefix_text,
                "chosen_step": pair.chosen_text,
                "rejected_step": pair.rejected_text,
                "prompt_ids": pair.prefix_ids,
                "chosen_ids": pair.chosen_ids,
                "rejected_ids": pair.rejected_ids,
            }


def _card(run: Run, rounds: dict[int, Artifact], counts: dict[str, int]) -> str:
    text = files("caspo.export").joinpath("card.md.jinja").read_text(encoding="utf-8")
    template = Template(text, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    stats = {round_: artifact.stats for round_, artifact in rounds.items()}
    code = partial(public_name, run)
    labelling = description_of(run.recipe, code)
    return template.render(recipe=run.recipe, rounds=stats, counts=counts, code=code, labelling=labelling)


def export_run(run: Run, out: str | None, force: bool) -> str:
    """Exports every round that got as far as its pairs, and returns where the dataset is."""
    if not run.recipe.stepwise:
        raise CaspoError(f"{run.uri} is a {run.recipe.method} run, which labels no steps. Export a caspo run.")
    found = {round_: run.store.find(f"round-{round_}/pair") for round_ in range(1, run.recipe.rounds + 1)}
    rounds = {round_: artifact for round_, artifact in found.items() if artifact}
    if not rounds:
        raise CaspoError(f"{run.uri} has no labelled steps yet. Run it with rounds=1 or more, up to the pair stage.")
    backend = open_backend(out or run.store.backend.uri("export"))
    existing = {*backend.keys(DATA), *([] if backend.read(CARD) is None else [CARD])}
    if (taken := existing & {CARD, f"{DATA}/steps.parquet", f"{DATA}/pairs.parquet"}) and not force:
        raise CaspoError(f"{backend.uri(min(taken))} exists. Choose another --out, or add --force to replace it.")
    problems = {problem.id: problem for problem in run.problems("train")}
    with backend.scratch() as folder:
        counts = {
            "steps": write_rows(folder / "steps.parquet", STEPS, _step_rows(run, rounds, problems)),
            "pairs": write_rows(folder / "pairs.parquet", PAIRS, _pair_rows(run, rounds, problems)),
        }
        backend.put(folder, DATA)
    backend.write(CARD, _card(run, rounds, counts).encode())
    return backend.uri()
