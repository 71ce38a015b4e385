"""Writes a first recipe."""

from contextlib import suppress

import yaml

from caspo.api.arguments import Overrides, as_overrides
from caspo.core.progress import say
from caspo.data.sources import load_problems
from caspo.doctor.checks import local_gpus
from caspo.doctor.starter import starter
from caspo.models.codec import context_length, model_config
from caspo.models.folders import model_folder
from caspo.recipe.load import build_recipe
from caspo.store.new_file import NewFile
from caspo.training.memory import Shape


def write_recipe(model: str, data: str, out: str, overrides: Overrides = None) -> str:
    """The problems and the model's configuration are read first, so a recipe that could not start is not written."""
    file, changes = NewFile(out), as_overrides(overrides)
    given = build_recipe({"model": model, "data": {"train": data}}, changes, "Settings")
    problems = load_problems(given.data.train, given.data)
    folder, gpus, shape = model_folder(given.model, weights=False), [memory for memory, _ in local_gpus()], None
    with suppress(KeyError):
        shape = Shape.of(model_config(folder))
    recipe = build_recipe(starter(model, data, shape, context_length(folder), gpus), changes, "Settings")
    machine = f"{len(gpus)} x {min(gpus) / 2**30:.0f} GiB of GPU memory" if gpus else "no GPU"
    settings = yaml.safe_dump(recipe.model_dump(mode="json", exclude_unset=True), sort_keys=False, allow_unicode=True)
    header = f"# A starting point for a machine with {machine}. `caspo doctor` shows every other setting.\n"
    file.write((header + settings).encode())
    say(f"Read {len(problems):,} problems. Next: caspo doctor {out}, and then caspo run {out}")
    return out
