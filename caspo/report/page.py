"""One self-contained page for one run, or for several side by side."""

from html import escape
from typing import Any

from caspo.stages.run import Run
from caspo.stages.summary import markdown


def render_report(runs: list[tuple[Run, dict[str, Any]]]) -> str:
    return "<!doctype html>" + "".join(f"<pre>{escape(markdown(summary))}</pre>" for _, summary in runs)
