"""Repeating a measure on shuffled or resampled objects."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np

from softeval.arrays import Floats
from softeval.errors import held_warnings, warn
from softeval.progress import tracking

T = TypeVar("T")


def repeated(
    score: Callable[[T], Iterable[float]], draws: Iterable[T], count: int, noun: str
) -> Floats:
    """Draws x numbers. The warnings of all draws come as one."""
    rows, troubles = [], []
    with tracking(noun, count) as advance:
        for draw in draws:
            with held_warnings() as messages:
                rows.append(list(score(draw)))
            troubles += messages[:1]
            advance()
    if troubles:
        warn(f"{len(troubles):,} of {count:,} {noun} gave a warning, such as: {troubles[0]}")
    return np.array(rows, dtype=np.float64)
