"""Clocks, and the summary of repeated runs."""

import argparse
import time
from collections.abc import Iterable
from statistics import median

CLOCKS = {"wall": time.perf_counter, "processor": time.process_time}


def add_timing_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--runs", type=int, default=3, help="of each side, in turn")
    add_clock_option(parser)


def add_clock_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--clock",
        choices=CLOCKS,
        default="wall",
        help="`processor` is for one CPU thread on a machine that is doing other work",
    )


def spread(values: Iterable[float]) -> dict[str, float]:
    found = list(values)
    figures = {"median": median(found), "lowest": min(found), "highest": max(found)}
    return {name: float(f"{value:.4g}") for name, value in figures.items()}
