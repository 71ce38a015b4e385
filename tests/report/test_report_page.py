import json
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from caspo.core.errors import CaspoError
from caspo.evaluation.metrics import calibration_error
from caspo.report import comparison, examples
from caspo.report.charts import MOST_POINTS, axis, thinned
from caspo.report.page import write_report
from caspo.report.tree import draw_tree
from caspo.report.verdict import cautions, judge
from caspo.stages.report import report
from tests.report.pages import Page, evidence_of
from tests.report.runs import make_run


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return make_run(tmp_path_factory.mktemp("gain"), [0.3, 0.45, 0.1, 0.5], overrides=["shards=2"])


def test_the_page_gives_the_runs_figures(run):
    words = Page(run).words
    assert "Round 3 is more accurate than the starting model" in words
    assert "Round 2 was rejected" in words
    assert "3 best from round 1 50.0% 40.4 to 59.6 +5.0" in words
    assert "3 cat 53.0% 43.3 to 62.5 +23.0 +14.2 to +30.9 +3.0 −0.9 to +6.7 53.0% 120" in words
    assert "Chosen 4 + 1 = 5 Rejected 4 + 1 = 6" in words
    assert "generate 0:00:12" in words  # three rounds of two shards
    for title in ("Reliability", "Accuracy against tokens", "Reward", "Loss", "Self-talk", "A CaT search"):
        assert title in words


@pytest.mark.parametrize(
    ("validation", "test", "tone", "headline"),
    [
        ([0.3], None, "unclear", "No round was trained"),
        ([0.3, None, 0.9], None, "unclear", "No round was trained"),
        ([0.5, 0.1], None, "worse", "No round improved"),
        ([0.3, 0.31], None, "unclear", "a gain over the starting model is not shown"),
        ([0.3, 0.6], [0.3, 0.3], "unclear", "do not confirm"),
        ([0.3, 0.6], [0.3, 0.1], "worse", "do not confirm"),
        ([0.3, 0.3], [0.3, 0.1], "worse", "worse on the test problems"),
        ([0.3, 0.3], [0.3, 0.6], "unclear", "better on the test problems"),
        ([0.3, 0.6, None], None, "better", "Round 1 is more accurate"),
    ],
)
def test_the_verdict_claims_no_more_than_the_intervals(tmp_path, validation, test, tone, headline):
    made = make_run(tmp_path, validation, size=40, test_accuracies=test)
    words = Page(made).words
    assert judge(evidence_of(made)).tone == tone
    assert headline in words
    assert ("gave no pairs" in words) == (None in validation)
    assert ("clearly worse than round 0 on held-out" in words) == (test == [0.3, 0.1])


def test_falling_entropy_without_a_gain_is_a_caution(tmp_path, run):
    flat, gaining = evidence_of(make_run(tmp_path, [0.3, 0.3], size=20)), evidence_of(run)
    for each in (flat, gaining):
        each.best["validation"]["entropy"] = 0.01
    assert ["Entropy fell" in " ".join(cautions(each)) for each in (flat, gaining)] == [True, False]


def test_a_strategy_for_one_benchmark_stays_out_of_the_means(tmp_path):
    extra = ["evaluate.extra={aime: [avg@4]}"]
    made = make_run(tmp_path, [0.2, 0.4], ("validation", "aime", "c", "d"), 10, extra, test_accuracies=[0.5, 0.7])
    assert list(evidence_of(made).common_ways) == [(0, "greedy"), (1, "greedy"), (1, "cat")]
    assert "Mean 50.0% 70.0% 70.0% Intervals" in Page(made).words


def test_text_stays_text_and_nothing_is_fetched(tmp_path):
    tag = '"></pre></title></svg><script src=x></script>{{ 7 * 7 }}'
    made = make_run(tmp_path / "a", [0.3, 0.5], ("<img src=x>",), 10, tag=tag)
    for page in (Page(made), Page(made, make_run(tmp_path / "b", [0.3], ("<img src=x>",), 10))):
        assert f"What is 0 + 1?{tag}" in page.text
        assert not page.tags & {"script", "img", "link", "iframe", "a"}
        assert not {name for name in page.attributes if name in ("src", "href") or name.startswith("on")}
        assert not re.search(r"url\(|@import|https?:", page.html)


def test_the_columns_read_agree_with_the_summary(run):
    evidence = evidence_of(run)
    for result in [*evidence.summary["results"], evidence.best["validation"]]:
        outcomes = evidence.outcomes(result)
        assert sum(outcomes.scores) / result["n"] == pytest.approx(result["accuracy"])
        assert calibration_error(outcomes.confidences, outcomes.right) == pytest.approx(result["ece"])


def test_runs_are_paired_only_on_the_same_problems(tmp_path, run):
    same = make_run(tmp_path / "one" / "demo", [0.3, 0.4], overrides=["train.beta=0.5"])
    other = make_run(tmp_path / "two" / "demo", [0.3, 0.4], tag=" (changed)")  # the same ids and number
    runs = list(map(evidence_of, (run, same, other)))
    for _, _, (first, paired, unpaired) in comparison.rows(runs):
        assert first.change is None
        assert paired.change["difference"] == pytest.approx(-0.1)
        assert unpaired.other_problems and unpaired.change is None
    assert comparison.differing_settings(runs)["train.beta"] == [1, 0.5, 1]
    assert "1: demo round 1 2: demo round 1" in Page(same, other).words


def test_the_tree_hangs_each_path_from_its_parent(run):
    attempt = examples.search(evidence_of(run)).attempt
    rows = draw_tree(attempt).rows
    assert [row.index for row in rows] == [0, 2, 1, 3]
    assert [row.parent_y for row in rows] == [rows[0].y, rows[0].y, rows[0].y, rows[2].y]
    assert "3 + 3 = 7 pruned" in Page(run).words


def test_the_page_does_not_grow_with_the_run(tmp_path):
    small, large = (len(Page(make_run(tmp_path / str(size), [0.3, 0.5], size=size)).html) for size in (30, 250))
    assert large < 1.05 * small


def test_only_a_report_is_replaced(tmp_path, run):
    out, notes = tmp_path / "new" / "page.html", tmp_path / "notes.html"
    notes.write_text("mine")
    write_report([run.uri], str(out))  # from the artifacts, as there is no summary.json yet
    report(run)
    assert out.read_bytes() == run.store.backend.read("report.html")
    write_report([run.uri, run.uri], str(out))
    assert "2 runs compared" in out.read_text()
    for target, message in ((notes, "not a CASPO report"), (tmp_path, "not a file's name")):
        with pytest.raises(CaspoError, match=message):
            write_report([run.uri], str(target))
    assert notes.read_text() == "mine"
    with pytest.raises(CaspoError, match="not a run"):
        write_report([str(tmp_path)], str(out))


def test_report_and_export_load_no_model_library(tmp_path, run):
    script = (
        "import json, sys; from caspo.cli.reporting import export, report; _, run, out = sys.argv;"
        "report([run], out + '/page.html'); export(run, out); print(json.dumps(list(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", script, run.uri, tmp_path], capture_output=True, check=True)
    assert not {"torch", "transformers", "tokenizers", "mlflow"} & set(json.loads(done.stdout.splitlines()[-1]))


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(-1e9, 1e9), max_size=5), st.booleans())
def test_an_axis_holds_every_value(values, whole):
    made = axis("", values, whole=whole)
    assert 2 <= len(made.ticks) <= 7
    assert all(-1e-6 <= made.share(value) <= 1 + 1e-6 for value in values)


def test_a_long_curve_is_thinned_to_means():
    points = thinned([(x, x % 2) for x in range(100 * MOST_POINTS)])
    assert (len(points), {y for _, y in points}) == (MOST_POINTS, {0.5})


def test_a_round_rejected_for_not_finishing_is_not_blamed_on_accuracy(run):
    evidence = evidence_of(run)
    assert "−35.0 points" in next(cautions(evidence))
    evidence.rounds[2]["change"] = {"difference": 0.0, "interval": [-0.1, 0.1]}
    assert next(cautions(evidence)).endswith("far fewer answers than round 1.")
