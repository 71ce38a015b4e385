"""Chart geometry. The templates turn it into SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

Point = tuple[float, float]
WIDTH, HEIGHT = 340, 216
LEFT, RIGHT, TOP, BOTTOM = 44, 326, 10, 180  # of the plotting area
MOST_POINTS = 80
# Okabe and Ito's colours, which stay apart for colour-blind readers, and two more.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5d3a9b", "#7a5c00")
GREY = "#7b8494"


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


@dataclass(frozen=True)
class Series:
    name: str  # empty for one that stays out of the legend
    colour: str
    points: Sequence[Point]
    intervals: Sequence[Sequence[float]] = ()  # one for each point, or none
    line: bool = True
    sizes: Sequence[float] = ()  # of the dots, if they are to differ
    dots: bool = True
    dashed: bool = False


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: list[tuple[float, str]]

    def share(self, value: float) -> float:
        low, high = self.ticks[0][0], self.ticks[-1][0]
        return (value - low) / (high - low)


def axis(title: str, values: Sequence[float], percent: bool = False, whole: bool = False) -> Axis:
    """Round ticks that take in zero and every value."""
    low, high = min([0, *values]), max([0, *values])
    high = high if high - low > 1e-9 else low + 1
    power = 10 ** math.floor(math.log10((high - low) / 5))
    step = next(power * factor for factor in (1, 2, 5, 10) if (high - low) / (power * factor) <= 5 + 1e-9)
    step = max(step, 1) if whole else step
    marks = [count * step for count in range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)]

    def text(mark: float) -> str:
        return f"{100 * mark:g}%" if percent else f"{mark / 1000:g}k" if step >= 1000 else f"{mark:g}"

    return Axis(title, [(mark, text(mark).replace("-", "−")) for mark in marks])


@dataclass(frozen=True)
class Chart:
    title: str
    note: str
    x: Axis
    y: Axis
    series: list[Series]
    frame = (WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM)

    def across(self, value: float) -> float:
        return round(LEFT + self.x.share(value) * (RIGHT - LEFT), 1)

    def up(self, value: float) -> float:
        return round(BOTTOM - self.y.share(value) * (BOTTOM - TOP), 1)

    @property
    def legend(self) -> dict[str, str]:
        return {each.name: each.colour for each in self.series if each.name}


def chart(title: str, note: str, x_title: str, series: list[Series], percent: bool = False) -> Chart:
    """With a horizontal axis that counts."""
    across = [x for each in series for x, _ in each.points]
    up = [y for each in series for _, y in each.points] + [end for s in series for pair in s.intervals for end in pair]
    return Chart(title, note, axis(x_title, across, whole=True), axis("", up, percent), series)


def thinned(points: Sequence[Point]) -> list[Point]:
    """Means of neighbours, so that a long run's page is no larger than a short one's."""
    size = max(math.ceil(len(points) / MOST_POINTS), 1)
    groups = (points[start : start + size] for start in range(0, len(points), size))
    return [(fmean(x for x, _ in group), fmean(y for _, y in group)) for group in groups]
