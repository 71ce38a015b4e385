"""A real round from inside a running loop, with MLflow, interrupted during training and then resumed."""

import asyncio
import json
import shutil
import signal
from pathlib import Path

import pytest

import caspo
from caspo.store.artifacts import Store
from caspo.store.mlflow.connection import mlflow_client
from caspo.training.checkpoints import Checkpoints


def test_ctrl_c_stops_a_run_in_a_notebook_and_its_curves_survive_the_resume(tmp_path, monkeypatch):
    def interrupting(self, state, optimizer):
        save_if_due(self, state, optimizer)
        if len(state.log) == 2:
            signal.raise_signal(signal.SIGINT)

    def curve():
        (child,) = client.search_runs(["1"], "attributes.run_name = 'round-1'")
        points = client.get_metric_history(child.info.run_id, "train.loss")
        return child.info.status, [each.value for each in sorted(points, key=lambda each: each.step)]

    async def cell():
        overrides = {"tracking.enabled": True, "train.checkpoint_minutes": 0}
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Checkpoints, "save_if_due", interrupting)
            caspo.run("tiny.json", "run", overrides)
        assert caspo.open_run("run").status.next_stage == "round-1/train"
        stopped = curve()
        return stopped, await asyncio.to_thread(caspo.run, "tiny.json", "run", overrides)

    monkeypatch.chdir(shutil.copytree(Path(__file__).parents[1] / "stored/format-1", tmp_path / "work"))
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    stored = caspo.open_run("run").recipe
    for stage in ("train", "validate", "evaluate"):
        shutil.rmtree(f"run/round-1/{stage}")
    stored["train"]["epochs"] = 3
    Path("tiny.json").write_text(json.dumps(stored))
    save_if_due, client = Checkpoints.save_if_due, mlflow_client()
    stopped, run = asyncio.run(cell())
    losses = [entry["loss"] for entry in Store("run").require("round-1/train").stats["log"]]
    assert len(losses) > 2 and (stopped, curve()) == (("KILLED", losses[:2]), ("FINISHED", losses))
    assert run.status.state == "finished"
