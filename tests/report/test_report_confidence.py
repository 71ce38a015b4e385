"""What a run's page, summary and status say of fitted confidence and abstention."""

import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from caspo.report.confidence import Pooled
from caspo.report.figures import accuracy_for_coverage
from caspo.report.verdict import cautions
from caspo.runs.status import status_of
from caspo.runs.summary import all_results, markdown, results_table, run_summary
from tests.report.pages import Page, evidence_of
from tests.report.runs import make_run


def sure_of_the_first_half(strategy, index, attempt):
    """Greedy's confidence is exact. CaT is sure of every answer, and gives half of them."""
    confidence = attempt.score if strategy == "greedy" else 0.99
    return {"confidence": confidence, "abstained": index >= 20}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    bound = ["search.max_error=0.05"]
    return make_run(tmp_path_factory.mktemp("run"), [0.1, 0.3], size=40, overrides=bound, fitted=sure_of_the_first_half)


def test_the_verdict_judges_the_served_strategy_and_its_bound(run):
    said = " ".join(cautions(evidence_of(run)))
    assert "Do not read cat’s confidence as a probability: its calibration error on the test problems is 0.67" in said
    assert "greedy’s confidence" not in said
    assert "cat is wrong on 35.0% of the test problems that it answers, clearly more than search.max_error" in said


def test_the_chart_marks_where_a_strategy_abstains(run):
    bound, start, greedy, greedy_dot, cat, cat_dot = accuracy_for_coverage(evidence_of(run)).series
    assert (start.name, greedy.name) == ("Round 0 greedy", "Round 1 greedy, fitted")
    assert (bound.points[0][1], greedy.points, cat.points) == (0.95, [(0.3, 1), (1, 0.3)], [(1, 13 / 40)])
    assert (greedy_dot.points, cat_dot.points) == ([(0.5, 0.6)], [(0.5, 0.65)])


def test_the_page_and_the_tables_say_which_confidence_and_what_it_cost(run):
    words, summary = Page(run).words, run_summary(run)
    assert "0.67 Test, cat, fitted confidence" in words and "fitted 0.665 0.50 50.0% 35.0%" in words
    assert "Calibration generated 1,200 tokens" in words
    assert summary["calibration"] == {"fitted": True, "problems": 40, "generated_tokens": 1000 + 2 * 100}
    assert "| 0.665 (fitted) | 50.0% | 35.0% |" in markdown(summary)
    assert "Answered" not in results_table(all_results(summary)[:3])[0]


def test_the_calibrate_stage_is_next_until_every_strategy_is_validated(run, tmp_path):
    best = Path(shutil.copytree(run.uri, tmp_path / "run"), "round-1")
    assert status_of(str(best.parent)).next_stage == "report"
    for gone, stage in {"evaluate": "evaluate", "calibrate/cat": "calibrate", "calibrate": "calibrate"}.items():
        shutil.rmtree(best / gone)
        assert status_of(str(best.parent)).next_stage == f"round-1/{stage}"


def test_only_a_task_with_boxes_has_the_column(run, tmp_path):
    assert "Boxed" in Page(run).words
    assert "Boxed" not in Page(make_run(tmp_path, [0.5], size=4, overrides=["data.rule=json"])).words


def test_an_untested_default_strategy_is_a_caution(tmp_path):
    made = make_run(tmp_path, [0.5], size=4, overrides=["evaluate.strategies=greedy"])
    assert "served by cat, whose confidence was not tested" in " ".join(cautions(evidence_of(made)))


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.tuples(st.sampled_from([0, 0.2, 0.5, 0.9]), st.sampled_from([0.0, 1.0])), min_size=1))
def test_each_point_of_the_curve_is_what_some_threshold_gives(outcomes):
    answered = ([right for confidence, right in outcomes if confidence >= least] for least, _ in outcomes)
    possible = {(len(each) / len(outcomes), sum(each) / len(each)) for each in answered}
    curve = Pooled([], *map(list, zip(*outcomes, strict=True))).coverage_curve()
    assert set(curve) <= possible and curve == sorted(curve) and curve[-1][0] == 1
