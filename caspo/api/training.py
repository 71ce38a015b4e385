"""Starts a run, one stage of it, or a study. The stages are imported late, so a mistake in a recipe shows at once."""

import json
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from caspo.api.arguments import Overrides, Place, RecipeLike, as_names, as_overrides, as_source
from caspo.core.markdown import markdown_table
from caspo.core.running import interruptible
from caspo.models.folders import forget_aliases
from caspo.runs import run as internal
from caspo.runs.naming import default_folder
from caspo.runs.ownership import check_study_files
from caspo.runs.start import starting_recipe
from caspo.store.artifacts import Store
from caspo.store.manifest import FORMAT

if TYPE_CHECKING:
    from caspo.api.stored import Run


def _planned(recipe: RecipeLike, out: Place | None, overrides: Overrides, shard: int | None = None) -> internal.Run:
    forget_aliases()
    source, changes = as_source(recipe), as_overrides(overrides)
    loaded = starting_recipe(source, changes)
    store = Store(os.fspath(out) if out else default_folder(source, changes))
    return internal.Run(loaded, store, None if shard is None else [shard])


def run(recipe: RecipeLike = "demo", out: Place | None = None, overrides: Overrides = None) -> "Run":
    """Trains and evaluates a model by the whole method. Calling it again resumes.

    `recipe` is a shipped recipe's name, a file, an s3:// URI or a dict of settings.
    """
    planned = _planned(recipe, out, overrides)

    from caspo.api.stored import Run
    from caspo.stages.sequence import run_all

    with interruptible():
        run_all(planned)
    return Run(planned.uri)


def run_stage(
    name: str, recipe: RecipeLike, out: Place, overrides: Overrides, round_: int | None, shard: int | None
) -> None:
    from caspo.stages import sequence

    planned = _planned(recipe, out, overrides, shard)
    with interruptible():
        sequence.run_stage_alone(planned, name, round_)


def run_study(
    recipes: Place | Iterable[Place],
    seeds: Iterable[int] = (),
    out: Place = "runs/study",
    overrides: Overrides = None,
    validation_only: bool = False,
) -> dict[str, Any]:
    """Runs recipes over seeds, and returns what it writes to study.json. Each is compared with the first."""
    from caspo.study import plan, table

    forget_aliases()
    store = Store(os.fspath(out))
    arms = plan.plan(as_names(recipes), list(seeds), as_overrides(overrides), store)
    check_study_files(store)
    with interruptible():
        plan.run_study(arms, store, validation_only)
    rows = table.study_rows(arms, validation_only)
    text = json.dumps({"format": FORMAT, "rows": rows}, indent=1)
    check_study_files(store)  # again, since hours may have passed
    store.backend.write("study.json", text.encode())
    store.backend.write("study.md", (markdown_table(table.COLUMNS, map(table.cells, rows)) + "\n").encode())
    return dict(json.loads(text))
