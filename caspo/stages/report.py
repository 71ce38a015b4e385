"""Writes summary.json, summary.md and report.html at the top of the run. They are derived, so always rewritten."""

import json

from caspo.report.page import render_report
from caspo.runs.history import best_round
from caspo.runs.ownership import check_own_files, record_recipe
from caspo.runs.run import Run
from caspo.runs.summary import markdown, run_summary
from caspo.tracking.sync import try_sync

OUTPUTS = ("summary.json", "summary.md", "report.html")


def report(run: Run) -> None:
    if model := run.model_artifact(best_round(run).number):
        model.check_present()
    summary = run_summary(run)
    texts = [json.dumps(summary, indent=1), markdown(summary), render_report([(run, summary)])]
    check_own_files(run)  # again, since hours may have passed
    record_recipe(run)
    for name, text in zip(OUTPUTS, texts, strict=True):
        run.store.backend.write(name, text.encode())
    try_sync(run, "FINISHED")
