"""Let math-verify work out sums, products, integrals, limits and determinants.

Symbolic work has no bound of its own, so it runs in a child process. The child's limit is processor time, which a busy
machine does not use up.
"""

import os
import re
import subprocess
import sys
from functools import lru_cache

MAX_LENGTH = 1000
CPU_SECONDS = 3
MEMORY_BYTES = 4 * 2**30
_NEEDS_ALGEBRA = re.compile(r"\\(?:sum|prod|int|lim) ?_|\\det|\\begin\{vmatrix\}|\\Gamma ?\(")


def needs_algebra(text: str) -> bool:
    return bool(_NEEDS_ALGEBRA.search(text))


@lru_cache(maxsize=1024)
def closed_form(text: str) -> str | None:
    """Return the LaTeX of the worked-out expression, or None if that cannot be done within the limits."""
    child = subprocess.run(
        [sys.executable, "-P", __file__],
        input=text.encode("ascii", "replace"),
        capture_output=True,
        check=False,
        env=os.environ | {"PYTHONHASHSEED": "0"},  # SymPy's choices follow the order of its sets
    )
    return child.stdout.decode().strip() if 0 < len(child.stdout) <= MAX_LENGTH else None


def _work_out() -> None:
    import resource
    import signal

    import sympy
    from latex2sympy2_extended.latex2sympy2 import ConversionConfig
    from math_verify.parser import latex2sympy

    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)  # its signal ends the process, even within a long multiplication
    keep_case = ConversionConfig(lowercase_symbols=False)
    expression = latex2sympy(sys.stdin.read(), normalization_config=None, conversion_config=keep_case)
    print(sympy.latex(expression.doit()))


if __name__ == "__main__":
    _work_out()
