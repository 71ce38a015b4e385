import json
from dataclasses import replace
from pathlib import Path

import pytest

import caspo
from caspo.cluster.marking import with_link
from caspo.cluster.pages import metrics_of
from caspo.cluster.plan import Plan
from caspo.core.errors import CaspoError
from caspo.inference.answering import recipe_for
from caspo.runs.run import Run
from caspo.stages import scoring
from caspo.store.artifacts import Store


def test_metrics_have_the_same_names_whichever_round_is_best(finished):
    summary = json.loads(finished.store.backend.read("summary.json"))
    metrics, best = metrics_of(summary), summary["rounds"][summary["best_round"]]
    assert metrics["final validation accuracy"] == best["validation"]["accuracy"]
    assert metrics["start validation accuracy"] == summary["rounds"][0]["validation"]["accuracy"]
    assert {"start held-out greedy accuracy", "final held-out cat ece"} <= metrics.keys()
    assert not any(character.isdigit() for name in metrics for character in name)


def test_a_link_back_replaces_the_last_and_keeps_peoples_notes():
    first, second = (Plan.model_construct(kfp_page=f"http://kfp/#/runs/details/{each}") for each in "ab")
    assert with_link(with_link("Mine.", first) + "\nMore.", second) == with_link("Mine.\nMore.", second)


def test_an_evaluation_in_shards_gives_the_results_of_caspo_evaluate(finished, tmp_path):
    rows = (json.dumps({"question": f"What is {number} + 2?", "answer": number + 2}) for number in range(5))
    (quiz := tmp_path / "quiz.jsonl").write_text("\n".join(rows))
    recipe = recipe_for(finished.uri, [f"data.test={quiz}", "shards=3", "evaluate.strategies=cat"])
    run = Run(recipe, Store(str(tmp_path / "out")))
    scoring.prepare_tests(run)
    for shards in ([0, 2], [1]):
        scoring.answer_tests(replace(run, only_shards=shards))
    summary = scoring.report_scores(run, "<mine>")
    ((ours,), (theirs,)) = summary["results"], caspo.evaluate(finished.uri, quiz, "cat").results
    same = ("benchmark", "strategy", "n", "accuracy", "generated_tokens")
    assert [ours[key] for key in same] == [theirs[key] for key in same]
    assert list(metrics_of(summary)) == ["final quiz cat accuracy", "final quiz cat ece"]
    page = Path(run.uri, "report.html").read_text()
    assert "&lt;mine&gt;" in page and "<mine>" not in page
    assert scoring.report_scores(run, "<mine>") == summary
    with pytest.raises(CaspoError, match="holds a training run"):
        scoring.check_evaluation_files(finished.store)
