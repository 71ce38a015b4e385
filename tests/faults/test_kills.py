import os
import random
import re
import signal
import time

import pytest

from caspo.store.artifacts import Store
from tests.faults.processes import Process, results
from tests.loop import sets

SMALL = sets("rounds=1", "shards=2", "data.per_round=4", "train.checkpoint_minutes=0")
METHODS = {
    "caspo": sets("sft.problems=12", "train.batch_size=2", "data.validation_size=4", "data.held_out_size=2"),
    "grpo": sets("method=grpo", "sft.problems=0", "generate.max_tokens=8", "evaluate.max_tokens=8", "shards=1"),
}
METHODS["ppo"] = [*METHODS["grpo"], *sets("method=ppo")]  # its value model must resume too


@pytest.mark.parametrize("method", ["caspo", pytest.param("grpo", marks=pytest.mark.long), "ppo"])
def test_a_run_killed_all_along_its_way_ends_as_an_unbroken_one(method, finished, loop_recipe, tmp_path):
    """Each attempt is killed before one of its changes to the store. A checkpoint is due after every update."""
    (tmp_path / "out").mkdir()
    command = ["run", loop_recipe, *SMALL, *METHODS[method], *sets(f"model={finished.model(0)}"), "--out"]
    assert Process(tmp_path / "log", *command, tmp_path / "whole").wait()[0] == 0
    store, rng = Store(str(tmp_path / "out")), random.Random(0)
    kept, resumed, caught_in, patience = {}, [], set(), 0
    while True:
        # A rerun makes a few changes before it reaches new work, so a run that gets nowhere is given more.
        process = Process(tmp_path / "log", *command, "out", die_at=rng.randint(8, 40) + patience, watched=tmp_path)
        status, output = process.wait()
        now = {each.path: each.manifest for each in store.artifacts()}
        # A manifest holds its stage's duration, so one that is unchanged was not made again.
        assert all(now[path] == manifest for path, manifest in kept.items() if not path.startswith("checkpoints"))
        saved = [path for path in kept if path.startswith("checkpoints") and path.split("/")[1] != "sft"]
        if saved and "round-1/train" not in kept and now != kept:
            assert f"round-1/train: resuming after update {int(max(saved)[-9:])}" in output
        resumed += re.findall(r"(\S+): resuming after update [1-9]", output)
        patience, kept = (patience + 8) * (now == kept), now
        if status != -signal.SIGKILL:
            break
        caught_in.add(len([path for path in now if not path.startswith("checkpoints")]))
    assert status == 0, output
    assert results(store) == results(Store(str(tmp_path / "whole")))
    assert set(resumed) == ({"sft", "round-1/train"} if method == "caspo" else {"round-1/train"})
    assert len(caught_in) > len(kept) / 3
    assert not [path for path in (tmp_path / "out").glob(".caspo-scratch-*") if path.is_dir()]


def test_a_second_run_on_one_folder_is_refused_until_the_first_is_gone(finished, loop_recipe, warmed, tmp_path):
    first = Process(tmp_path / "first", "run", loop_recipe, "--out", warmed)
    while not (warmed / "round-0").exists():
        assert first.process.is_alive()
        time.sleep(0.01)
    os.kill(first.process.pid, signal.SIGSTOP)
    try:
        status, output = Process(tmp_path / "second", "run", loop_recipe, "--out", warmed).wait()
    finally:
        first.process.kill()
    assert status == 2 and "Another run is using" in output
    assert first.wait()[0] == -signal.SIGKILL
    assert Process(tmp_path / "third", "run", loop_recipe, "--out", warmed).wait()[0] == 0
    assert results(Store(str(warmed))) == results(finished.store)
