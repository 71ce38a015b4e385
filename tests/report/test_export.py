import math
import re
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from caspo.core.errors import CaspoError
from caspo.core.records import Pair, Solution
from caspo.export.dataset import export_run
from tests import tiny
from tests.report.runs import make_run


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    overrides = ["shards=2", "prompt=Solve: {question}", "data.train=s3://private/team/sums.csv"]
    return make_run(tmp_path_factory.mktemp("run"), [0.2, 0.4, None], size=5, overrides=overrides)


@pytest.fixture(scope="module")
def folder(run, tmp_path_factory):
    out = tmp_path_factory.mktemp("dataset")
    export_run(run, str(out), force=False)
    return out


def test_every_solution_and_pair_is_kept_with_its_tokens(run, folder):
    steps, pairs = (pq.read_table(folder / "data" / f"{name}.parquet").to_pylist() for name in ("steps", "pairs"))
    assert [(row["round"], row["id"]) for row in steps] == [(r, f"train-{n}") for r in (1, 2) for n in range(5)]
    stored = next(run.read_shards("round-1/critique", "solutions", Solution))
    assert (steps[0]["question"], steps[0]["answer"], steps[0]["model_answer"]) == ("What is 0 + 1?", "1", "6")
    assert [(step["token_ids"], step["confidence"], step["label"]) for step in steps[0]["steps"]] == [
        (step.token_ids, step.confidence, step.label) for step in stored.steps
    ]
    assert [(row["prompt_ids"], row["chosen_ids"], row["rejected_ids"]) for row in pairs] == [
        (pair.prefix_ids, pair.chosen_ids, pair.rejected_ids)
        for pair in run.store.require("round-1/pair").read("pairs", Pair)
    ]
    assert pairs[1]["prompt"] == [{"role": "user", "content": "Solve: What is 0 + 1?"}]
    assert pairs[1]["chosen"] == [{"role": "assistant", "content": "2 + 2 = 4\n4 + 1 = 5\n"}]


def test_the_card_credits_the_labels_and_names_no_private_place(folder):
    card = (folder / "README.md").read_text()
    assert "model-labelled" in card and "10 solutions" in card and "`sums.csv`" in card
    assert "s3://" not in card


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("acme-secret/sums.csv", "`sums.csv`"),
        ("acme-secret/folder", "`folder`"),
        ("~/acme-secret/folder/", "`folder`"),
        ("https://localhost/sums.csv?key=acme-secret/1", "`sums.csv`"),
    ],
)
def test_the_card_gives_only_the_name_of_what_may_be_a_private_path(source, shown, tmp_path):
    overrides = [f"{key}={source}" for key in ("model", "data.train", "critic.judge.model")]
    run = make_run(tmp_path, [0.2, 0.4], size=2, overrides=[*overrides, "critic.kind=judge"])
    card = Path(export_run(run, None, force=False), "README.md").read_text()
    assert "acme-secret" not in card and card.count(shown) == 3


def test_the_card_names_a_model_from_the_hub_in_full(tmp_path):
    run = make_run(tmp_path, [0.2, 0.4], size=2)
    with run.store.job("sft", {"model": "maker/model@0123abc"}).drafting():
        pass
    assert "`maker/model`" in Path(export_run(run, None, force=False), "README.md").read_text()


def test_nothing_is_replaced_without_force(run, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(CaspoError, match=r"README\.md exists.*--force"):
        export_run(run, str(tmp_path), force=False)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    export_run(run, str(tmp_path), force=True)
    assert "model-labelled" in (tmp_path / "README.md").read_text()
    assert export_run(run, None, force=False) == f"{run.uri}/export"


def test_a_run_without_rounds_has_nothing_to_export(tmp_path):
    with pytest.raises(CaspoError, match="no labelled steps"):
        export_run(make_run(tmp_path, [0.2], size=5), None, force=False)


def test_trl_trains_on_the_text_with_eos_and_on_the_ids_by_the_cards_code(folder, tmp_path, monkeypatch):
    import datasets
    from trl import DPOConfig, DPOTrainer

    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    model = str(tiny.make_model(tmp_path / "model"))
    config = DPOConfig(
        tmp_path, use_cpu=True, bf16=False, max_steps=1, report_to=[], save_strategy="no", gradient_checkpointing=False
    )
    assert len(datasets.load_dataset(str(folder), split="train")) == 10
    pairs = datasets.load_dataset(str(folder), "pairs", split="train")
    plain = DPOTrainer(model, args=config, train_dataset=pairs)
    assert {ids[-1] for ids in plain.train_dataset["chosen_ids"]} == {tiny.EOT}
    assert {ids.count(tiny.BOS) for ids in plain.train_dataset["prompt_ids"]} == {1}

    card = {}
    exec(re.search(r"```python\n(.*?)```", (folder / "README.md").read_text(), re.DOTALL)[1], card)
    exact = card["step_trainer"](model, str(folder), config)
    assert list(exact.train_dataset["chosen_ids"]) == list(pairs["chosen_ids"])
    for trainer in (plain, exact):
        assert trainer.train().training_loss == pytest.approx(math.log(2), abs=1e-4)
