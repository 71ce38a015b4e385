"""Writes summary.json, summary.md and report.html at the top of the run. They are derived, so always rewritten."""

import json

from caspo.report.page import render_report
from caspo.stages.run import RECIPE_FILE, Run
from caspo.stages.summary import markdown, run_summary

OUTPUTS = ("summary.json", "summary.md", "report.html")


def report(run: Run) -> None:
    summary = run_summary(run)
    texts = [json.dumps(summary, indent=1), markdown(summary), render_report([(run, summary)])]
    run.store.backend.write(RECIPE_FILE, run.recipe.model_dump_json(indent=1).encode())
    for name, text in zip(OUTPUTS, texts, strict=True):
        run.store.backend.write(name, text.encode())
