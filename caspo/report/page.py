"""One self-contained page for one run, or for several side by side."""

from datetime import timedelta
from pathlib import PurePosixPath
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from caspo.core.errors import CaspoError
from caspo.data.rows import local_path
from caspo.report import comparison, confidence, examples, figures, tables, verdict
from caspo.report.evidence import Evidence
from caspo.report.tree import draw_tree
from caspo.runs.run import Run
from caspo.runs.status import summary_so_far
from caspo.runs.summary import results_table
from caspo.store.backend import open_backend

MARK = '<meta name="generator" content="CASPO">'
LONGEST_TEXT = 1200  # characters of any one question or step


def _clip(text: str, length: int = LONGEST_TEXT) -> str:
    return text if len(text) <= length else text[: max(length - 1, 0)] + "…"


def _number(value: float | None, places: int = 0) -> str:
    return "–" if value is None else f"{value:,.{places}f}"


def _training_cells(round_: dict[str, Any]) -> dict[str, str]:
    """A baseline has no labelled steps, and an online one no pairs."""
    cells = {"Samples right": f"{round_['sampled_accuracy']:.1%}"}
    if "labels" in round_:
        cells |= {
            "Steps labelled": _number(sum(round_["labels"].values())),
            "Unknown": f"{round_['unknown_rate']:.1%}",
            "Step AUC": _number(round_["step_auc"], 2),
            "Threshold τ": _number(round_["threshold"], 3),
        }
    if "outcomes" in round_:
        counts = {"Wrong pairs": "wrong", "Unsure pairs": "unsure", "Too long": "too_long"}
        cells |= {title: _number(round_["outcomes"].get(name, 0)) for title, name in counts.items()}
    tokens = {"Tokens sampled": "generated_tokens", "Tokens trained": "trained_tokens"}
    return cells | {title: _number(round_[key]) for title, key in tokens.items()}


def _environment() -> Environment:
    loader = PackageLoader("caspo.report")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        "percent": lambda share: "–" if share is None else f"{share:.1%}",
        "number": _number,
        "duration": lambda seconds: str(timedelta(seconds=round(seconds))),
        "points": verdict.points,
        "tone": verdict.tone,
        "shade": figures.shade,
        "clip": _clip,
    }
    environment.globals |= {"verdict": verdict, "tables": tables, "figures": figures, "examples": examples}
    environment.globals |= {"comparison": comparison, "draw_tree": draw_tree, "training_cells": _training_cells}
    environment.globals |= {"confidence": confidence}
    return environment


def _labels(runs: list[Run]) -> list[str]:
    """The first kind of name that tells all the runs apart."""
    names, folders = [run.recipe.name for run in runs], [PurePosixPath(run.uri).name for run in runs]
    numbered = [f"{number}: {folder}" for number, folder in enumerate(folders, 1)]
    return next(labels for labels in (names, folders, numbered) if len(set(labels)) == len(runs))


def render_report(runs: list[tuple[Run, dict[str, Any]]]) -> str:
    if len(runs) > 1 and (empty := next((run for run, summary in runs if not summary["rounds"]), None)):
        raise CaspoError(f"{empty.uri} has no result to compare yet. Wait for its round 0, or leave it out.")
    labels = _labels([run for run, _ in runs])
    evidence = [Evidence(label, run, summary) for label, (run, summary) in zip(labels, runs, strict=True)]
    return _environment().get_template("page.html").render(runs=evidence)


def render_scores(summary: dict[str, Any]) -> str:
    """Of an evaluation by itself."""
    columns, rows = results_table(summary["results"])
    return _environment().get_template("scores.html").render(summary=summary, columns=columns, rows=rows)


def _check_replaceable(old: bytes | None, out: str) -> None:
    if old and MARK.encode() not in old:
        raise CaspoError(f"{out} exists and is not a CASPO report. Choose another --out, or delete it.")


def write_report(locations: list[str], out: str) -> str:
    """Returns where the page is. An earlier report may be replaced, but no other file."""
    (folder, _, name), path = out.rpartition("/"), local_path(out)
    if not name or folder == "s3:/" or path.is_dir():
        raise CaspoError(f"--out {out} is not a file's name. Give one, such as {out.rstrip('/')}/report.html.")
    # A stored summary can be older than a stage that was redone.
    page = render_report([(run, summary_so_far(run)) for run in map(Run.open, locations)]).encode()
    if "://" in out:
        backend = open_backend(folder)
        _check_replaceable(backend.read(name), out)
        backend.write(name, page)
    else:
        _check_replaceable(path.read_bytes() if path.is_file() else None, out)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(page)
    return out
