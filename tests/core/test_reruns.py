"""What running again does to a folder: to the user's own files, to stages that were redone, and to its name."""

import shutil
from pathlib import Path

import pytest

from caspo.models.folders import model_card
from caspo.recipe.load import load_recipe, setting_types
from caspo.runs.naming import INCIDENTAL, default_folder, is_incidental
from caspo.runs.run import Run
from caspo.store.manifest import digest_of
from tests.loop import sets

STORED = Path(__file__).parents[1] / "stored/format-1"
AGAIN = ["run", "tiny.json", "--out", "run"]


@pytest.fixture
def run(tmp_path, monkeypatch):
    """A finished run in ./run, with its recipe in ./tiny.json."""
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "work"))
    shutil.copy("run/recipe.json", "tiny.json")
    return Run.open("run")


def write(path, text="mine"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
    return Path(path)


def sums(folder):
    rows = "".join(f"What is {n} + 1?,{n + 1},{n} + 1 = {n + 1}\n" for n in range(40))
    return write(folder / "sums.csv", f"question,answer,solution\n{rows}")


@pytest.mark.parametrize(
    ("command", "name", "text"),
    [
        (["run"], "summary.md", "# Notes\n"),
        (["run"], "summary.json", '{"rounds": 3}'),
        (["run"], "summary.json", "[1]"),
        (["run"], "report.html", "<html>"),
        (["run"], "recipe.json", '{"extends": "smoke"}'),
        (["run"], "recipe.json", (STORED / "run/recipe.json").read_text()),
        (["stage", "prepare"], "recipe.json", "{}"),
        (["study"], "study.md", "# Notes\n"),
        (["study"], "study.json", "{}"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_users_file_under_a_name_that_caspo_needs_stops_it_at_once(command, name, text, tmp_path, caspo):
    own = write(tmp_path / name, text)
    status, _, error = caspo(*command, "smoke", "--out", tmp_path)
    assert status == 2 and f"{own} was not written here by CASPO" in error
    assert own.read_text() == text and {path.name for path in tmp_path.iterdir()} <= {name, ".lock"}


def test_a_run_among_the_users_files_leaves_them_alone_and_clears_its_own_checkpoints(run, caspo):
    names = ["checkpoints/sft/mine.pt", "checkpoints/round-1/train/step-9/mine.pt", "web/manifest.json", "tracking/x"]
    own = [write(f"run/{name}") for name in names]
    saved = write(f"run/checkpoints/sft/{'0' * 12}-zero0-ranks1/state.pt")
    for _ in range(2):
        status, _, error = caspo(*AGAIN)
        assert status == 0, error
    assert [path.read_text() for path in own] == ["mine"] * len(own) and not saved.exists()


def test_a_run_whose_only_stage_was_deleted_still_knows_its_recipe_as_its_own(tmp_path, caspo):
    command = ["stage", "prepare", "smoke", "--out", tmp_path, *sets(f"data.train={sums(tmp_path)}")]
    assert caspo(*command)[0] == 0
    shutil.rmtree(tmp_path / "prepare")
    assert caspo(*command, *sets("seed=5"))[0] == 0
    assert Run.open(str(tmp_path)).recipe.seed == 5


@pytest.mark.parametrize("also_deleted", [[], ["round-0", "round-1/generate"]])
def test_no_reader_joins_new_problems_with_old_solutions(run, caspo, also_deleted):
    for folder in ["prepare", *also_deleted]:
        shutil.rmtree(f"run/{folder}")
    edited = sets(f"data.train={sums(Path())}")
    assert caspo("stage", "prepare", "tiny.json", "--out", "run", *edited)[0] == 0
    stages = [["stage", name, "tiny.json", "--out", "run", "--round", 1] for name in ("pair", "train")]
    for command in (["export", "run"], ["report", "run"], *stages):
        status, _, error = caspo(*command)
        assert status == 2 and any(why in error for why in ("earlier prepare", "is gone", "not been made")), error
    assert not [*Path().rglob("steps.parquet"), *Path().glob("report.html")]


def test_the_card_follows_new_search_settings_once_they_are_accepted(run, caspo):
    changed = sets("search.paths=2", "evaluate.strategies=cat")
    assert "search.paths was 3 and is now 2" in caspo(*AGAIN, *changed)[2]
    assert model_card(run.model(1))["search"]["paths"] == Run.open("run").recipe.search.paths == 3
    for folder in Path("run").glob("round-*/evaluate/held-out/cat"):
        shutil.rmtree(folder)
    assert caspo(*AGAIN, *changed)[0] == 0
    assert model_card(run.model(1))["search"]["paths"] == Run.open("run").recipe.search.paths == 2


def test_the_card_follows_a_validation_that_was_redone(run, caspo):
    assert caspo(*AGAIN)[0] == 0
    shutil.rmtree("run/round-0")
    assert caspo("stage", "validate", "tiny.json", "--out", "run", "--round", 0, *sets("steps.max_tokens=5"))[0] == 0
    card, validation = model_card(run.model(0)), run.store.require("round-0/validate")
    assert (card["steps"]["max_tokens"], card["search"]["threshold"]) == (5, validation.stats["search_threshold"])


def test_a_run_whose_weights_are_gone_says_so_and_prints_no_path(run, caspo):
    for weights in Path("run").rglob("model.safetensors"):
        weights.unlink()
    status, output, error = caspo(*AGAIN)
    assert (status, output) == (2, "") and "model.safetensors is missing" in error


def test_a_warmed_up_run_that_will_register_validates_its_base_too(run, caspo):
    assert caspo("stage", "evaluate", "tiny.json", "--out", "run", *sets("tracking.register_as=mine"))[0] == 0
    base, warmed = (run.store.require(f"{name}/validate").stats["result"] for name in ("base", "round-0"))
    assert base["n"] == warmed["n"] and base["boxed"] == 0 < warmed["boxed"]


@pytest.mark.parametrize("own", [[], ["seed=1"]])
@pytest.mark.parametrize(
    "added",
    [
        ["tracking.register_as=mine"],
        ["tracking={enabled: false}", "engine.max_in_flight=3"],
        ["train.ranks=2", "train.zero=3", "train.checkpoint_minutes=1"],
        [f"train.beta={load_recipe('demo').train.beta}"],
    ],
)
def test_settings_that_change_no_result_change_no_folder(own, added, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert default_folder("demo", own + added) == default_folder("demo", own)
    assert default_folder("demo", own + added) != default_folder("demo", [*own, *added, "train.epochs=9"])


def test_a_stored_run_is_found_under_the_name_that_it_was_given(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    overrides = ["seed=1", "tracking.enabled=false"]
    assert default_folder("demo", overrides) == f"runs/demo-{digest_of(['seed=1'])[:6]}"
    stored = write(f"runs/demo-{digest_of(overrides)[:6]}/recipe.json").parent
    assert default_folder("demo", overrides) == str(stored)


def test_incidental_settings_exist_and_are_in_no_fingerprint(finished):
    assert set(INCIDENTAL) <= setting_types().keys()
    fingerprinted = {key for artifact in finished.store.artifacts() for key in artifact.manifest.settings}
    assert fingerprinted and not any(map(is_incidental, fingerprinted))
