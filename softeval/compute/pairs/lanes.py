"""Arithmetic on `LANES` floats side by side.

These are the plain versions, on arrays. `lanes_in_llvm` gives the compiled loop its own, so that a
formula is written once for both.
"""

from typing import Any, TypeAlias

import numpy as np

from softeval.arrays import Floats
from softeval.compute.pairs.layout import LANES

# Lanes in compiled code, an array in plain Python, or a number that stands for either.
Lanes: TypeAlias = Any


def smaller(a: Lanes, b: Lanes) -> Lanes:
    return np.minimum(a, b)


def larger(a: Lanes, b: Lanes) -> Lanes:
    return np.maximum(a, b)


def root(a: Lanes) -> Lanes:
    return np.sqrt(a)


def with_sign(size: Lanes, sign: Lanes) -> Lanes:
    return np.copysign(size, sign)


def plus_product(total: Lanes, a: Lanes, b: Lanes) -> Lanes:
    return total + a * b


def spread(number: float) -> Lanes:
    """The number in every lane."""
    return number * np.ones(LANES)


def load(array: Floats, place: Any) -> Lanes:
    """The lanes from this place on in a contiguous array, as if it were flat. Never checked."""
    return array.reshape(-1)[place : place + LANES].copy()


def store(array: Floats, place: Any, lanes: Lanes) -> None:
    array.reshape(-1)[place : place + LANES] = lanes
