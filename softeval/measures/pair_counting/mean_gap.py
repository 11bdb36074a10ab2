"""The mean gap between two distributions of distances, by sorting their values."""

import numpy as np

from softeval.arrays import Floats, dot
from softeval.measures.pairs.exact_sums import sums_after

Points = tuple[Floats, Floats]  # places and weights


def mean_gap(one: Points, other: Points) -> float:
    """The mean distance between independent draws from two distributions of equal weight."""
    places = np.concatenate([one[0], other[0]])
    order = np.argsort(places, kind="stable" if len(one[0]) != len(other[0]) else None)
    steps = np.diff(places[order])
    del places
    weights = np.concatenate([one[1], other[1]])[order]
    of_one = weights * (order < len(one[1]))
    of_other = np.subtract(weights, of_one, out=weights)
    # A step lies in the gap of every two values of which one is below it and the other above.
    gaps = sum(
        dot(steps * np.cumsum(below)[:-1], sums_after(above)[:-1])
        for below, above in ((of_one, of_other), (of_other, of_one))
    )
    return float(gaps / one[1].sum() ** 2)
