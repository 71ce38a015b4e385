"""Runs `caspo study` on one of the bench's tasks."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from caspo.cli.study import study

from .pretrain import prepared

RECIPE = Path(__file__).with_name("recipe.yaml")
Settings = dict[str, Any]


def task_settings(task: str) -> list[str]:
    folder = prepared(task)
    return [f"model={folder / 'model'}", f"data.train={folder / 'train.jsonl'}", f"data.test={folder / 'test.jsonl'}"]


def run_arms(task: str, arms: list[Settings], seeds: list[int], out: Path, tests: bool) -> list[dict[str, Any]]:
    """The row of the starting model and then that of each arm, on the test or the validation problems."""
    entries = [" ".join([str(RECIPE), *(f"{key}={value}" for key, value in arm.items())]) for arm in arms]
    with redirect_stdout(sys.stderr):
        study(entries, seeds, str(out), validation_only=not tests, overrides=task_settings(task))
    rows = json.loads((out / "study.json").read_text())["rows"]
    return [row for row in rows if (row["benchmark"] != "validation") == tests]
