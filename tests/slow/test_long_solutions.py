"""Run with -s to see the figures."""

import time
import tracemalloc

import pytest

from tests.long_solutions import JOBS, long_solver


def cost(codec, job, length):
    """Processor seconds, and the most megabytes held."""
    solver, started = long_solver(codec, length), time.process_time()
    JOBS[job](solver)
    seconds, solver = time.process_time() - started, long_solver(codec, length)
    tracemalloc.start()
    JOBS[job](solver)
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    print(f"\n{job}, {length} tokens: {seconds:.2f} s, {peak:.1f} MB")
    return seconds, peak


@pytest.mark.parametrize("job", JOBS)
def test_eight_times_the_tokens_cost_far_less_than_sixty_four_times_as_much(tiny_codec, job):
    JOBS[job](long_solver(tiny_codec, 100))  # imports
    (short_time, short_peak), (long_time, long_peak) = (cost(tiny_codec, job, length) for length in (2000, 16_000))
    assert long_time < 24 * short_time and long_peak < 16 * short_peak
