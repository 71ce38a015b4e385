"""A run's report, parsed."""

from html.parser import HTMLParser

from caspo.report.evidence import Evidence
from caspo.report.page import render_report
from caspo.runs.summary import run_summary


class Page(HTMLParser):
    def __init__(self, *runs):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.html = render_report([(run, run_summary(run)) for run in runs])
        self.feed(self.html)
        self.words = " ".join(self.text.split())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.text += data + " "


def evidence_of(run):
    return Evidence(run.recipe.name, run, run_summary(run))
