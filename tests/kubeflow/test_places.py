"""Where a form's run goes. A folder stands in for the bucket here, and tests/cluster has the real one."""

import json
from pathlib import Path

import pytest

from caspo.cluster.resolving import training_out, training_recipe
from caspo.core.errors import CaspoError
from caspo.models.folders import check_has_weights
from caspo.runs.run import Run
from caspo.stages.prepare import prepare
from caspo.store.artifacts import Store
from tests.kubeflow.submitting import form_for


def write_problems(count):
    rows = (json.dumps({"question": f"What is {number} + 1?", "answer": number + 1}) for number in range(count))
    Path("train.jsonl").write_text("\n".join(rows))


@pytest.fixture
def place(site, tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_problems(20)
    recipe = json.dumps({"model": str(tiny_model), "data": {"train": "train.jsonl"}, "tracking": {"enabled": False}})

    def place(begin=False, **fields):
        form = form_for(recipe, **fields)
        out = training_out(form, training_recipe(form), site.model_copy(update={"store": str(tmp_path)}))
        if begin:
            prepare(Run(training_recipe(form), Store(out)))
        return out

    return place


def test_the_same_parameters_share_a_place_and_others_do_not(place):
    assert place(rounds=1, begin=True) == place(overrides="rounds=1") != place(rounds=1, overrides="seed=1")


def test_settings_that_change_no_result_change_no_place(place):
    assert place(begin=True) == place(register_as="mine", experiment="ours", gpus=4, nodes=2)


def test_each_edition_of_the_data_has_a_run_of_its_own_and_resumes_there(place):
    outs = []
    for count in (20, 21, 22, 21, 20):
        write_problems(count)
        outs.append(place(begin=True))
    assert len(set(outs)) == 3 and outs[3:] == [outs[1], outs[0]]


def test_a_model_with_no_weights_is_found_without_loading_it(tiny_model, tmp_path):
    check_has_weights(str(tiny_model))
    (tmp_path / "config.json").write_text("{}")
    with pytest.raises(CaspoError, match=r"no \.safetensors weights"):
        check_has_weights(str(tmp_path))
