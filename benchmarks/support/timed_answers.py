"""What each way of generating hands back."""

import time
from collections.abc import Callable
from typing import NamedTuple


class Timed(NamedTuple):
    wall_seconds: float
    processor_seconds: float
    outputs: list[list[int]]  # each request's tokens


def timed(answer: Callable[[], list[list[int]]], processor: Callable[[], float] = time.process_time) -> Timed:
    wall_start, processor_start = time.perf_counter(), processor()
    outputs = answer()
    return Timed(time.perf_counter() - wall_start, processor() - processor_start, outputs)
