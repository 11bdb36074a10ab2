"""Sums of weights that keep their digits, however uneven the weights are."""

import math
from collections.abc import Iterator

import numpy as np

from softeval.arrays import Floats, Ints
from softeval.statistics.pair_sums import others
from softeval.statistics.weights import own_pairs


def exact_parts(weights: Floats) -> Iterator[Floats]:
    """A few arrays that add up to the weights. Within each, no sum or difference is rounded."""
    rest = weights
    while total := float(rest.sum()):
        unit = math.ulp(2 * total)
        part = np.floor(rest / unit) * unit
        yield part
        rest = rest - part


def pairs_in_groups(groups: Ints, weights: Floats) -> Floats:
    """The weight of the pairs within each group, those among an object's copies included."""
    pairs = weights * others(weights, groups) / 2 + own_pairs(weights)
    return np.bincount(groups, pairs).astype(np.float64)


def sums_before(values: Floats) -> Floats:
    """For each value, the sum of those before it on the last axis."""
    sums = np.zeros(values.shape)
    np.cumsum(values[..., :-1], axis=-1, out=sums[..., 1:])
    return sums


def sums_after(values: Floats) -> Floats:
    """For each value, the sum of those after it on the last axis."""
    return sums_before(values[..., ::-1])[..., ::-1]
