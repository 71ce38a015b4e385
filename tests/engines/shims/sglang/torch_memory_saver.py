"""For tests only: in place of the library with which SGLang unmaps GPU memory. It links to CUDA's driver."""

from contextlib import nullcontext
from types import SimpleNamespace

configure_subprocess = nullcontext
torch_memory_saver = SimpleNamespace(
    enabled=True,
    region=lambda **_: nullcontext(),
    disable=nullcontext,
    pause=lambda tag: None,
    resume=lambda tag: None,
)
