"""`caspo serve` on models:/NAME@champion."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from caspo.models.calibration import CALIBRATION
from caspo.models.folders import model_folder
from caspo.recipe.engine import EngineSettings
from caspo.registry.promotion import promote, roll_back
from caspo.serving.following import half_of_the_memory
from caspo.stages.register import register
from tests.registry.runs import BASE, make_run, right
from tests.serving.servers import ask, client_of, eventually, serving


def crown(count, weights=BASE):
    register(make_run(str(count), right(2, 40), right(count, 40), weights=weights))
    assert promote("maths", 0.02).outcome == "promoted"


def test_it_follows_the_alias_and_outlasts_a_bad_version_and_a_lost_registry(client, monkeypatch, caplog):
    crown(10)
    with serving("models:/maths@champion", strategy="greedy") as server, ThreadPoolExecutor(1) as pool:
        served, caller = server.served, client_of(server)

        def ask_until(version):
            while ask(caller).model != f"models:/maths/{version}":
                pass

        with served.lease() as first:  # as a long request does
            crown(20)
            pool.submit(ask_until, 2).result(60)
            first.try_engine()
        eventually(lambda: not first._model._closer.alive)
        crown(30, weights=None)
        eventually(lambda: "models:/maths/3 did not load" in caplog.text)
        assert ask(caller).model == "models:/maths/2" and not served.up_to_date
        roll_back("maths")
        eventually(lambda: served.up_to_date)
        with monkeypatch.context() as patch:
            patch.setenv("MLFLOW_TRACKING_URI", "nowhere://")
            eventually(lambda: "its alias cannot be read" in caplog.text)
            assert ask(caller).model == "models:/maths/2" and served.healthy
        asking = pool.submit(ask_until, 1)
        roll_back("maths", "2")
        asking.result(60)
        assert served.current.recipe.engine.memory_fraction == 0.85 / 2


@pytest.mark.parametrize(("kind", "is_of_what_is_free"), [("vllm", False), ("sglang", True)])
def test_two_engines_take_the_memory_fraction_together(kind, is_of_what_is_free):
    engine = EngineSettings(kind=kind, memory_fraction=0.8)
    first = half_of_the_memory(engine, beside_another=False)
    second = half_of_the_memory(engine, beside_another=True) * (1 - first if is_of_what_is_free else 1)
    assert (first, second) == pytest.approx((0.4, 0.4))


def test_a_version_keeps_its_fitted_confidence_when_its_run_has_gone(client):
    run = make_run("run", right(2, 40), right(20, 40))
    Path(run.model(1), CALIBRATION).write_text("fitted")
    register(run)
    shutil.rmtree("run")
    assert (model_folder("models:/maths/1") / CALIBRATION).read_text() == "fitted"
