"""What the benchmarks share: their options, ways to measure a process, and the demo's models."""

import argparse
import multiprocessing
import os
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

DATA = Path(__file__).parents[3] / "shared" / "data"
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def parser_of(description: str | None, quick: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--quick", action="store_true", help=quick)
    return parser


def in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def measure(command: list[str]) -> tuple[float, float, float]:
    """Seconds, processor seconds, and peak resident memory in MB."""
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{command[0]} exited with {process.returncode}")
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def demo_model(folder: Path, *overrides: str) -> str:
    """Trains the demo, without its tests, and returns its best model."""
    from caspo.recipe.load import load_recipe
    from caspo.runs.history import best_round
    from caspo.runs.run import Run
    from caspo.stages.sequence import run_all
    from caspo.store.artifacts import Store

    run = Run(load_recipe("demo", ["tracking.enabled=false", *overrides]), Store(str(folder)))
    run_all(run, validation_only=True)
    return run.model(best_round(run).number)
