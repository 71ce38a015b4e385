import json
import shutil
from pathlib import Path
from statistics import fmean

import pytest

from caspo.store.artifacts import Job
from tests.loop import sets

SHORT = sets("rounds=1", "evaluate.strategies=greedy", "sft.problems=200")


@pytest.fixture
def made(monkeypatch):
    """The stages that were neither finished nor copied, as (folder of the recipe, seed, stage)."""
    paths, done = [], Job.done

    def spy(job):
        if not (finished := done(job)):
            paths.append((*Path(job.store.backend.uri()).parts[-2:], job.path))
        return finished

    monkeypatch.setattr(Job, "done", spy)
    return paths


def test_a_study_shares_work_keeps_tests_unseen_until_asked_and_resumes(loop_recipe, tmp_path, caspo, made):
    control = f"{loop_recipe} method=sft-control"
    command = ["study", loop_recipe, control, "--seed", 3, 4, "--out", tmp_path, "--json", *SHORT]
    status, output, error = caspo(*command, "--validation-only")
    assert status == 0, error
    assert {row["benchmark"] for row in json.loads(output)["rows"]} == {"validation"}
    assert not list(tmp_path.rglob("evaluate"))
    own = {stage for folder, _, stage in made if folder != "tiny"}
    assert own == {"round-1/train", "round-1/validate"} and ("tiny", "seed-4", "sft") in made

    made.clear()
    rows = json.loads(caspo(*command)[1])["rows"]
    assert made and all("/evaluate/" in stage for *_, stage in made)
    start, ours, theirs = (row for row in rows if row["benchmark"] == "held-out")
    assert [row["recipe"] for row in (start, ours, theirs)] == ["round 0", "tiny", "tiny method=sft-control"]
    summaries = [json.loads((tmp_path / f"tiny/seed-{seed}/summary.json").read_text()) for seed in (3, 4)]
    assert ours["n"] == 6 and list(ours["seeds"]) == ["3", "4"] and ours["change"] is None
    assert ours["ece"] == pytest.approx(fmean(summary["results"][-1]["ece"] for summary in summaries))
    assert ours["trained_tokens"] == round(fmean(summary["rounds"][1]["trained_tokens"] for summary in summaries))
    assert theirs["generated_tokens"] == ours["generated_tokens"] > 0 == start["trained_tokens"]
    assert theirs["trained_tokens"] < ours["trained_tokens"]
    assert "| held-out (6) | tiny |" in (tmp_path / "study.md").read_text()

    made.clear()
    shutil.rmtree(tmp_path / "tiny")  # no run depends on another's folder
    assert caspo("report", tmp_path / "tiny_method=sft-control/seed-3", "--out", tmp_path / "page.html")[0] == 0


def test_seeds_are_averaged_by_problem_and_only_equal_problems_are_paired(tmp_path):
    from caspo.study.plan import Arm
    from caspo.study.table import study_rows
    from tests.report.runs import make_run

    def arm(label, accuracies, **options):
        runs = [
            make_run(tmp_path / f"{label}{seed}", [0.1, accuracy], overrides=[f"seed={seed}"], **options)
            for seed, accuracy in enumerate(accuracies)
        ]
        return Arm(label, runs)

    rows = study_rows([arm("a", [0.5, 0.7]), arm("b", [0.3, 0.4]), arm("c", [0.3, 0.4], tag="!")], False)
    start, a, b, c = (row for row in rows if (row["benchmark"], row["strategy"]) == ("held-out", "greedy"))
    assert (a["accuracy"], a["seeds"], a["n"]) == (pytest.approx(0.6), {0: 0.5, 1: 0.7}, 100)
    assert a["interval"] == pytest.approx((0.502, 0.691), abs=1e-3)
    assert [row["change"]["difference"] for row in (start, b)] == pytest.approx([-0.5, -0.25])
    assert c["change"] is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["demo", "demo"], "Two recipes of the study are called 'demo'"),
        (["demo", "grpo train.bta=1"], "Did you mean train.beta"),
        (["demo seed=1", "--seed", 2], "not with both"),
    ],
)
def test_a_bad_study_starts_nothing(arguments, message, tmp_path, caspo):
    status, _, error = caspo("study", *arguments, "--out", tmp_path / "out")
    assert status == 2 and message in error and not (tmp_path / "out").exists()
