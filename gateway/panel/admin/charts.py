"""The geometry of a chart of stacked bars, one for each day.

Across it is in percent and down in pixels, so the chart fills any width and its text keeps its size.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from babel.dates import format_date

HEIGHT = 170
_STEPS = 4
_LABELS = 4
_THINNEST = 1.5  # pixels, or a small amount would look like none
_FILLED = 0.7


@dataclass(frozen=True)
class Piece:
    series: str
    y: float
    height: float


@dataclass(frozen=True)
class Bar:
    day: date
    x: float
    width: float
    pieces: list[Piece]
    is_labelled: bool

    @property
    def middle(self) -> float:
        return round(self.x + self.width / 2, 2)

    @property
    def top(self) -> float:
        return self.pieces[-1].y if self.pieces else HEIGHT

    def label(self, language: str) -> str:
        return format_date(self.day, "d MMM", language)


@dataclass(frozen=True)
class Chart:
    bars: list[Bar]
    lines: list[tuple[float, float]]
    """Each line of the grid: its amount, and how far down it is."""
    height: int = HEIGHT


def stacked(days: Sequence[tuple[date, Mapping[str, float]]], *, least_step: float) -> Chart:
    highest = max(sum(amounts.values()) for _, amounts in days)
    step = max(least_step, _round_step(highest / _STEPS))
    steps = max(1, math.ceil(round(highest / step, 9)))
    scale, slot, every = HEIGHT / (step * steps), 100 / len(days), math.ceil(len(days) / _LABELS)
    bars = [
        Bar(
            day,
            x=round(slot * (position + (1 - _FILLED) / 2), 2),
            width=round(slot * _FILLED, 2),
            pieces=_pieces(amounts, scale),
            is_labelled=(len(days) - 1 - position) % every == every // 3,
        )
        for position, (day, amounts) in enumerate(days)
    ]
    return Chart(bars, [(step * n, round(HEIGHT - step * n * scale, 1)) for n in range(steps + 1)])


def _pieces(amounts: Mapping[str, float], scale: float) -> list[Piece]:
    pieces, y = [], float(HEIGHT)
    for series, amount in amounts.items():
        if amount:
            height = max(_THINNEST, amount * scale)
            y -= height
            pieces.append(Piece(series, round(y, 1), round(height, 1)))
    return pieces


def _round_step(at_least: float) -> float:
    """1, 2 or 5 times a power of ten."""
    if at_least <= 0:
        return 0
    power = 10.0 ** math.floor(math.log10(at_least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= at_least)
