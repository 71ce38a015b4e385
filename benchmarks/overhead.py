"""How much of a whole run is spent outside the model's forward and backward passes, and how often engines start.

    python benchmarks/overhead.py demo
    python benchmarks/overhead.py mine.yaml --set rounds=1

The run is made in this process, from before its libraries are imported, in a folder that is then deleted. A timer
looks at the stack every 10 ms, and gives the time since its last look to what it finds there. The passes with which a
model is checked as it loads count as outside. Servers and DeepSpeed's ranks are processes of their own: the time spent
waiting for their work is given apart, since it includes their own overhead.
"""

import json
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import wraps
from types import FrameType
from typing import Any

from support.harness import parser_of

INTERVAL = 0.01
PASSES, WAITING, IMPORTS = "forward and backward passes", "waiting for a server or for ranks", "importing libraries"
# Functions, by module and qualified name.
A_PASS = {
    "torch.nn.modules.module.Module._call_impl",
    "torch.autograd.graph._engine_run_backward",
    *(f"caspo.engines.embedded.runner.Runner.{name}" for name in ("prefill", "decode", "logits")),
}
OUTSIDE_WHATEVER_THEY_CALL = {
    "caspo.engines.embedded.engine.EmbeddedEngine.__init__",
    "caspo.training.scoring.scorer_for",
    "caspo.calibration.fitting.fit_confidence",
}
QUICK = [
    *("rounds=2", "sft.problems=16", "calibrate.problems=12"),
    *("data.per_round=24", "data.validation_size=12", "data.held_out_size=12"),
]


def _stack(frame: FrameType | None) -> Iterator[str]:
    """From the innermost function outwards."""
    while frame:
        yield f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}"
        frame = frame.f_back


class Profile:
    def __init__(self) -> None:
        self.seconds, self.processor_seconds = Counter[str](), Counter[str]()
        self.calls, self.under_way = Counter[str](), Counter[str]()
        self._last = time.perf_counter(), time.process_time()

    def _activity(self, stack: list[str]) -> str:
        if any(name.endswith("._find_and_load") for name in stack):
            return IMPORTS
        if outside := OUTSIDE_WHATEVER_THEY_CALL.intersection(stack):
            return outside.pop()
        if A_PASS.intersection(stack):
            return PASSES
        if self.under_way["requests"] or "caspo.training.launch._supervise" in stack:
            return WAITING
        return next((name for name in stack if name.startswith("caspo.")), "other")

    def _look(self, _: int, frame: FrameType | None) -> None:
        now, activity = (time.perf_counter(), time.process_time()), self._activity(list(_stack(frame)))
        self.seconds[activity] += now[0] - self._last[0]
        self.processor_seconds[activity] += now[1] - self._last[1]
        self._last = now
        signal.setitimer(signal.ITIMER_REAL, INTERVAL)

    @contextmanager
    def looking(self) -> Iterator[None]:
        signal.signal(signal.SIGALRM, self._look)
        signal.setitimer(signal.ITIMER_REAL, INTERVAL)
        try:
            yield
        finally:
            signal.signal(signal.SIGALRM, signal.SIG_IGN)

    def count(self, owner: Any, method: str, name: str) -> None:
        original = getattr(owner, method)

        @wraps(original)
        def counted(*arguments: Any, **options: Any) -> Any:
            self.calls[name] += 1
            return original(*arguments, **options)

        setattr(owner, method, counted)

    def watch_requests(self, engine: Any) -> None:
        generate = engine.generate

        async def watched(*arguments: Any) -> Any:
            self.under_way["requests"] += 1
            try:
                return await generate(*arguments)
            finally:
                self.under_way["requests"] -= 1

        engine.generate = watched


def profiled_run(recipe: str, overrides: list[str]) -> tuple[Profile, int]:
    """Also returns the recipe's rounds."""
    profile = Profile()
    with profile.looking(), tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        import caspo
        from caspo.engines import served
        from caspo.engines.embedded import EmbeddedEngine

        profile.count(served, "start", "server_starts")
        profile.count(EmbeddedEngine, "__init__", "embedded_loads")
        profile.watch_requests(served.ServedEngine)
        return profile, caspo.run(recipe, folder, overrides).recipe["rounds"]


def _shares(seconds: Counter[str], listed: int) -> dict[str, Any]:
    total = seconds.total()
    outside = Counter({name: each for name, each in seconds.items() if name not in (PASSES, WAITING)})
    return {
        "seconds": round(total, 1),
        "outside_the_passes": round(outside.total() / total, 3),
        "waiting_for_other_processes": round(seconds[WAITING] / total, 3),
        "seconds_outside": {name: round(each, 2) for name, each in outside.most_common(listed)},
    }


def main() -> None:
    parser = parser_of(__doc__, quick="two short rounds, in which fixed costs weigh far more")
    parser.add_argument("recipe", nargs="?", default="demo")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--list", type=int, default=15, help="how many of the costliest functions to name")
    options = parser.parse_args()
    profile, rounds = profiled_run(options.recipe, [*(QUICK if options.quick else []), *options.set])
    figures = {
        "rounds": rounds,
        **{name: profile.calls[name] for name in ("server_starts", "embedded_loads")},
        "wall": _shares(profile.seconds, options.list),
        "processor": _shares(profile.processor_seconds, options.list),
    }
    print(json.dumps(figures, indent=1))


if __name__ == "__main__":
    main()
