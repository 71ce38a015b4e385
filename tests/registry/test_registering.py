import asyncio
import json
import shutil
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import pytest

import caspo
from caspo.core.errors import CaspoError
from caspo.models.folders import model_folder, model_identity
from caspo.models.registered import resolve_model_uri
from caspo.stages.register import register
from tests.registry.runs import BASE, make_run, right


def versions(client):
    return sorted(int(each.version) for each in client.search_model_versions())


def test_the_best_round_is_registered_and_takes_no_more_room(client):
    run = make_run("run", right(80), right(100), right(20), right(120), right(118))
    identity = model_identity(run.model(3))
    register(run)
    version = client.get_model_version_by_alias("maths", "candidate")
    assert version.tags["caspo.model"] == run.model(3) == resolve_model_uri("models:/maths/1")
    assert model_folder("models:/maths@candidate") == Path(run.model(3))
    assert model_identity(run.model(3)) == identity
    expected = {"caspo.lineage": "[0, 1, 3]", "caspo.base_model": BASE, "caspo.out": run.uri}
    expected |= {"validation.accuracy": "0.6", "validation.n": "200", "search.threshold": "1e-30"}
    assert expected.items() <= version.tags.items()
    assert client.get_run(version.run_id).data.metrics["validation.accuracy"] == 0.6
    assert len({path.stat().st_ino for path in Path().rglob("*.safetensors")}) == 4


def test_running_again_adds_no_version_and_leaves_a_newer_candidate(client):
    first, second = (make_run(name, right(1, 4), right(2, 4)) for name in ("first", "second"))
    register(first)
    client.delete_registered_model_alias("maths", "candidate")  # as if it had died before setting it
    register(first)
    assert resolve_model_uri("models:/maths@candidate") == first.model(1)
    register(second)
    register(first)
    assert versions(client) == [1, 2]
    assert resolve_model_uri("models:/maths@candidate") == second.model(1)


def test_the_base_model_is_not_registered_but_a_warmed_up_one_is(client, capsys):
    register(make_run("base", right(100), right(10)))
    assert not client.search_registered_models()
    assert "nothing was registered" in capsys.readouterr().err
    run = make_run("warm", right(100), right(10), sft=4)
    register(run)
    assert resolve_model_uri("models:/maths@candidate") == run.store.require("sft").uri


def test_a_model_that_is_gone_is_not_registered(client):
    run = make_run("run", right(1, 4), right(2, 4))
    Path(run.model(1), "model.safetensors").unlink()
    with pytest.raises(CaspoError, match=r"model\.safetensors is missing"):
        register(run)
    assert not versions(client)


def test_a_name_that_no_uri_could_hold_is_refused(client):
    with pytest.raises(CaspoError, match="register_as"):
        register(make_run("run", right(1, 4), name="it's@x"))


def test_unknown_names_say_what_to_do(client, monkeypatch, tmp_path):
    register(make_run("run", right(1, 4), right(2, 4)))
    client.create_model_version("maths", "gs://elsewhere/model")
    for uri, message in {
        "models:/maths": "give models:/NAME@ALIAS",
        "models:/other@champion": "has no model 'other'",
        "models:/maths@champion": "caspo promote maths",
        "models:/maths/9": "no version 9",
        "models:/maths/2": "not a folder or on S3",
    }.items():
        with pytest.raises(CaspoError, match=message):
            resolve_model_uri(uri)
    client.create_model_version("maths", (tmp_path / "a b").as_uri())
    assert resolve_model_uri("models:/maths/3") == str(tmp_path / "a b")
    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    assert resolve_model_uri("models:/maths/3")
    monkeypatch.chdir("run")
    with pytest.raises(CaspoError, match=r"no mlflow\.db here"):
        resolve_model_uri("models:/maths/1")


def test_pyfunc_answers_as_solve_does(client, tiny_model):
    import mlflow
    import pandas as pd
    from mlflow.pyfunc.scoring_server import invocations

    run = make_run("run", right(1, 4), right(2, 4), weights=tiny_model)
    register(run)
    uri = "models:/maths@candidate"
    with caspo.load(uri) as loaded:
        solved = asdict(loaded.solve("2 + 2?"))
    assert solved["paths"] > 1
    model = mlflow.pyfunc.load_model(uri)
    table = pd.DataFrame({"id": [7], "question": ["2 + 2?"]})
    for data in ("2 + 2?", ["2 + 2?"], [{"question": "2 + 2?"}], table, table["question"].to_numpy()):
        (answer,) = json.loads(json.dumps(model.predict(data)))
        assert [step["text"] for step in answer["steps"]] == [step["text"] for step in solved["steps"]]
        assert (answer["strategy"], answer["paths"]) == ("cat", solved["paths"])

    async def in_a_notebook():
        return model.predict(["a", "b"])

    assert [answer["question"] for answer in asyncio.run(in_a_notebook())] == ["a", "b"]
    with pytest.raises(CaspoError, match="Row 2 has no question"):
        model.predict(["a", None])
    with pytest.raises(CaspoError, match="Shorten the question"):
        model.predict(["a", "7" * 600])
    assert len(model.predict(["a"] * 3)) == 3
    assert mlflow.pyfunc.load_model(uri, model_config={"strategy": "greedy"}).predict("a")[0]["paths"] == 1
    (short,) = model.predict("a", params={"strategy": "greedy", "max_tokens": 2})
    assert (short["strategy"], short["generated_tokens"]) == ("greedy", 2)
    assert model.predict("2 + 2?")[0]["paths"] == solved["paths"]
    Path("own.py").write_text("open('ran', 'w')")
    with pytest.raises(CaspoError, match="only a built-in strategy"):
        model.predict("a", params={"strategy": "own.py:mine"})
    assert not Path("ran").exists()
    with pytest.raises(mlflow.MlflowException) as served:
        invocations(json.dumps({"inputs": ["7" * 600]}), "application/json", model, None)
    assert "Shorten the question" in served.value.serialize_as_json() and served.value.get_http_status_code() == 400
    shutil.copy(tiny_model / "config.json", Path(run.model(1), "tokenizer.json"))
    with pytest.raises(CaspoError, match=r"tokenizer\.json is missing or was altered"):
        mlflow.pyfunc.load_model(uri)


@pytest.mark.parametrize(
    "config",
    [
        {"strategy": "own.py:mine"},
        {"overrides": [" critic.kind =own.py:mine"]},
        {"overrides": ["evaluate={strategies: ['own.py:mine']}"]},
        {"overrides": ["engine.options.trust_remote_code=true"]},
        {"overrides": [{"critic": {"kind": "own.py:mine"}}]},
    ],
)
def test_an_mlmodel_file_cannot_name_code(tmp_path, config):
    from caspo.registry.pyfunc import _load_pyfunc

    (tmp_path / "MLmodel").write_text(json.dumps({"flavors": {"python_function": {"config": config}}}))
    with pytest.raises(CaspoError, match="An MLmodel file may"):
        _load_pyfunc(str(tmp_path), config)


HOLDS_A_MODEL = """
import contextlib, sys
from caspo.inference import answering
from caspo.registry import pyfunc

@contextlib.asynccontextmanager
async def open_policy(*_):
    yield
    print("closed")

answering.open_policy = open_policy
model = pyfunc.Answerer(sys.argv[1], "cat", [])
"""


def test_a_script_that_holds_a_model_to_its_end_closes_its_engine():
    done = subprocess.run([sys.executable, "-c", HOLDS_A_MODEL, BASE], capture_output=True, text=True, timeout=50)
    assert (done.returncode, done.stdout, done.stderr) == (0, "closed\n", "")
