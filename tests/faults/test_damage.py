"""Full disks, damaged artifacts, numbers that are not finite, and input beyond the limits."""

import json
import resource
import shutil
import subprocess
import sys

import pytest

from caspo.data.row import MAX_FILE_BYTES
from caspo.store.artifacts import Store
from tests.faults.processes import results
from tests.loop import sets

PRIVATELY = ["unshare", "--map-root-user", "--mount"]
# Runs on a small disk that only this process sees. Whenever it is full, it grows by less than a model's size.
GROWING_DISK = """
import shutil, subprocess, sys
from caspo.cli.app import main
warmed, disk, *arguments = sys.argv[1:]
subprocess.run(["mount", "-t", "tmpfs", "-o", "size=900k", "tmpfs", disk], check=True)
shutil.copytree(warmed, f"{disk}/out")
for size in range(shutil.disk_usage(disk).used // 1024 + 4, 20_000, 500):
    subprocess.run(["mount", "-o", f"remount,size={size}k", disk], check=True)
    sys.argv = ["caspo", *arguments, "--out", f"{disk}/out"]
    try:
        main()
    except SystemExit as end:
        print("status", end.code, file=sys.stderr)
        if not end.code:
            break
shutil.copytree(f"{disk}/out", warmed, dirs_exist_ok=True)
"""


def test_a_full_disk_is_named_and_the_run_goes_on_when_there_is_room(finished, loop_recipe, warmed, tmp_path):
    if not shutil.which("unshare") or subprocess.run([*PRIVATELY, "true"]).returncode:
        pytest.skip("needs Linux's user namespaces, to mount a small disk")
    (tmp_path / "disk").mkdir()
    arguments = [warmed, tmp_path / "disk", "run", loop_recipe, *sets("rounds=1", "train.checkpoint_minutes=0")]
    done = subprocess.run([*PRIVATELY, sys.executable, "-c", GROWING_DISK, *arguments], capture_output=True, text=True)
    assert done.returncode == 0 and "status 0" in done.stderr, done.stderr
    assert done.stderr.count("status 2") == done.stderr.count("No space left") >= 4
    assert results(Store(str(warmed)))["round-1/train"] == results(finished.store)["round-1/train"]


@pytest.mark.parametrize("damage", ["truncated", "altered", "newer"])
@pytest.mark.parametrize(
    ("damaged", "redone"),
    [
        ("prepare/*/train.parquet", "round-2/generate"),
        ("round-2/generate/shard-0/*/solutions.parquet", "round-2/critique"),
        ("round-2/critique/shard-0/*/solutions.parquet", "round-2/pair"),
        ("round-2/pair/*/pairs.parquet", "round-2/train"),
        ("round-2/train/*/model.safetensors", "round-2/validate"),
    ],
)
def test_no_stage_builds_on_a_damaged_or_newer_artifact(
    damaged, redone, damage, finished, loop_recipe, tmp_path, caspo
):
    out = shutil.copytree(finished.uri, tmp_path / "out")
    shutil.rmtree(out / redone)
    (file,) = out.glob(damaged)
    data, manifest = file.read_bytes(), file.parents[1] / "manifest.json"
    if damage == "newer":
        manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    else:
        file.write_bytes(data[:99] if damage == "truncated" else data[:99] + bytes([data[99] ^ 1]) + data[100:])
    status, _, error = caspo("run", loop_recipe, "--out", out)
    assert status == 2 and not (out / redone).exists()
    assert f"{manifest} has format 99" in error if damage == "newer" else f"{file} is missing or was altered" in error


@pytest.mark.parametrize(
    "overrides",
    [
        ["train.learning_rate=1e30"],
        ["train.learning_rate=1e39", "train.batch_size=999"],  # the only update has a finite loss
        ["train.learning_rate=1e30", "train.batch_size=999"],  # and here finite weights too
        ["train.learning_rate=1e30", "method=sft-control"],
        ["train.learning_rate=1e30", "method=grpo", "train.warmup=0", "generate.temperatures=1.5"],
    ],
    ids=" ".join,
)
def test_training_that_blows_up_stops_the_run_and_registers_nothing(overrides, loop_recipe, warmed, caspo, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{warmed.parent}/mlflow.db")
    monkeypatch.setattr("caspo.training.online.is_right", lambda codec, problem, prompt, ids, data: len(ids) % 2)
    status, _, error = caspo("run", loop_recipe, "--out", warmed, *sets("tracking.register_as=mine", *overrides))
    assert status == 2 and ("not finite" in error or "no numbers" in error)
    assert not [*warmed.glob("round-1/validate"), *warmed.glob("summary.json"), *warmed.parent.glob("mlflow.db")]


def oversize(path):
    with path.open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)


def laughs(path):
    levels = [f"    a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    path.write_text("\n".join(["extends: demo", "engine:", "  options:", "    a0: &a0 [ha]", *levels]))


@pytest.mark.parametrize(
    ("command", "name", "content", "message"),
    [
        ("problems", "big.jsonl", oversize, "over the limit of 1,024 MiB"),
        ("grade", "big.jsonl", oversize, "over the limit of 1,024 MiB"),
        ("problems", "long.jsonl", '{"question": [' + "1," * 20_000_000 + "1]}", "line 1: the row is over the limit"),
        ("problems", "long.json", '[{"question": [' + "[]," * 20_000_000 + "1]}]", "the row is over the limit"),
        ("problems", "long.csv", "question,answer\n" + "," * 40_000_000, "line 2: the row is over the limit"),
        ("problems", "deep.jsonl", '{"question":' * 100_000, "nested more than 64 deep"),
        ("run", "big.yaml", oversize, "limit of 256 KiB"),
        ("run", "deep.yaml", "model: " + "[" * 5000, "nested more than 20 deep"),
        ("run", "laughs.yaml", laughs, "more than 10,000 values"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
def test_input_beyond_a_limit_is_refused_within_a_memory_cap(command, name, content, message, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29))

    content(tmp_path / name) if callable(content) else (tmp_path / name).write_text(content)
    arguments = [sys.executable, "-m", "caspo", command, name]
    done = subprocess.run(arguments, cwd=tmp_path, preexec_fn=cap, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and message in done.stderr, done.stderr[-500:]
