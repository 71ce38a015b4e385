"""Confidence-aware step-wise preference optimisation. docs/python.md describes this API.

Each name is loaded when it is first used, so `import caspo` is quick. None may be that of a subpackage, such as
`report`, `study` or `export`, since importing a subpackage would replace it.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# torch reads this as it loads. By default its threads spin for milliseconds at each operation, waiting for one another,
# so that a run is over ten times slower as soon as another program takes one of its cores.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")

if TYPE_CHECKING:
    from caspo.api.calibrating import calibrate as calibrate
    from caspo.api.cleaning import Cleanup as Cleanup
    from caspo.api.cleaning import plan_cleanup as plan_cleanup
    from caspo.api.hub import push as push
    from caspo.api.models import Evaluation as Evaluation
    from caspo.api.models import Model as Model
    from caspo.api.models import evaluate as evaluate
    from caspo.api.models import load as load
    from caspo.api.scoring import grade as grade
    from caspo.api.stored import Run as Run
    from caspo.api.stored import list_runs as list_runs
    from caspo.api.stored import open_run as open_run
    from caspo.api.stored import write_report as write_report
    from caspo.api.training import run as run
    from caspo.api.training import run_study as run_study
    from caspo.core.errors import CaspoError as CaspoError
    from caspo.inference.answering import Answer as Answer
    from caspo.runs.status import RunStatus as RunStatus

    __version__: str

_HOMES = {
    "api.calibrating": ("calibrate",),
    "api.cleaning": ("Cleanup", "plan_cleanup"),
    "api.hub": ("push",),
    "api.models": ("Evaluation", "Model", "evaluate", "load"),
    "api.scoring": ("grade",),
    "api.stored": ("Run", "list_runs", "open_run", "write_report"),
    "api.training": ("run", "run_study"),
    "core.errors": ("CaspoError",),
    "inference.answering": ("Answer",),
    "runs.status": ("RunStatus",),
}

if not TYPE_CHECKING:  # so that a type checker still reports a misspelt name
    __all__ = sorted(name for names in _HOMES.values() for name in names)

    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return import_module("importlib.metadata").version("caspo-llm")
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"caspo.{home}"), name)
        raise AttributeError(f"module 'caspo' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
