import pytest

from caspo.core.errors import CaspoError
from caspo.recipe.load import load_recipe, shipped_names


@pytest.mark.parametrize("name", shipped_names())
def test_every_shipped_recipe_loads(name):
    assert load_recipe(name).name == name


@pytest.mark.parametrize("name", ["qwen2.5-math-7b", "qwen2.5-7b-instruct", "llama-3.1-8b-instruct"])
def test_the_papers_recipes_have_its_settings(name):
    recipe = load_recipe(name)
    train = recipe.train
    assert (train.learning_rate, recipe.sft.learning_rate, train.beta, train.batch_size, train.max_length) == (
        5e-7,
        5e-6,
        0.1,
        64,
        2048,
    )
    assert (recipe.confidence.step, recipe.search.miscalculation) == ("entropy", 1)
    assert [recipe.generate.temperature(number) for number in range(1, recipe.rounds + 1)] == [0.7, 0.7, 0.7, 1, 1, 1.2]


def test_overrides_are_read_by_the_type_of_their_setting():
    recipe = load_recipe(
        "demo",
        [
            "rounds=2.0",
            "train.learning_rate=1e-5",
            "data.train=no",
            "prompt={question}: #1",
            "data.test=a.csv,b",
            "data.per_round=null",
            "generate.temperatures=[0.5, 1]",
            "pairs.threshold=0.5",
            "train.zero=2",
            "train.lora.rank=4",
            "engine.options.eager=true",
        ],
    )
    assert (recipe.rounds, recipe.train.learning_rate, recipe.train.zero, recipe.train.lora.rank) == (2, 1e-5, 2, 4)
    assert (recipe.data.train, recipe.data.test, recipe.data.per_round) == ("no", ["a.csv", "b"], None)
    assert (recipe.prompt, recipe.pairs.threshold, recipe.engine.options) == ("{question}: #1", 0.5, {"eager": True})
    assert [recipe.generate.temperature(number) for number in (1, 2, 3)] == [0.5, 1, 1]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("train.learning_rte=1", "Did you mean train.learning_rate"),
        ("beta=1", "Did you mean train.beta"),
        ("rounds=many", 'rounds: .*integer.*"many"'),
        ("rounds", "KEY=VALUE"),
        ("train.learning_rate=nan", "finite"),
        ("pairs.threshold=2", "less than or equal to 1, or .*auto"),
        ("evaluate.strategies=gredy", "choose from greedy"),
        ("train.zero=1", "choose 0, 2 or 3, or .*auto"),
        ("prompt=Solve it", "question"),
    ],
)
def test_a_bad_setting_is_named_with_its_remedy(override, message):
    with pytest.raises(CaspoError, match=message):
        load_recipe("demo", [override])


@pytest.mark.parametrize(
    "override",
    [
        "engine.options.api_key=hunter2",
        "critic.judge.engine.options.hf-token=hunter2",
        "engine.options.download_dir=s3://me:hunter2@bucket/x",
        "data.train=s3://me:hunter2@bucket/x.csv",
        "model=https://me:hunter2@host/model",
    ],
)
def test_a_secret_in_a_recipe_is_refused_without_repeating_it(override):
    with pytest.raises(CaspoError, match="environment") as raised:
        load_recipe("demo", [override])
    assert "hunter2" not in str(raised.value)


def test_a_url_with_a_password_is_refused_without_repeating_it():
    with pytest.raises(CaspoError, match="environment") as error:
        load_recipe("demo", ["critic.judge.url=http://me:hunter2@127.0.0.1/v1"])
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_extends_its_neighbour_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "base.yaml").write_text("extends: smoke\nengine:\n  options: {size: 4}\n")
    (tmp_path / "my run.yaml").write_text("extends: base.yaml\r\nseed: 7\r\n", encoding=encoding)
    recipe = load_recipe(str(tmp_path / "my run.yaml"))
    assert (recipe.name, recipe.seed, recipe.critic.kind, recipe.engine.options) == (
        "my-run",
        7,
        "reference",
        {"size": 4},
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model: a\nmodel: b", "model is set twice"),
        ("a: [", "not valid YAML"),
        ("", "not a recipe"),
        ("extends: it.yaml", "itself"),
        ("seed: 1", "model"),
    ],
)
def test_a_broken_file_is_refused(tmp_path, text, message):
    (tmp_path / "it.yaml").write_text(text)
    with pytest.raises(CaspoError, match=message):
        load_recipe(str(tmp_path / "it.yaml"))


def test_a_whole_run_on_several_nodes_is_refused_before_any_work(caspo, tmp_path):
    spread = ["--set", "train.nodes=2", "--set", "train.ranks=2", "--set", "train.zero=2"]
    status, _, error = caspo("run", "smoke", "--out", tmp_path / "out", *spread)
    assert status == 2 and "a whole run takes place on one machine" in error
    assert not (tmp_path / "out").exists()
