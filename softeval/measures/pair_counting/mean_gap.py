"""The mean gap between two distributions of distances, by sorting their values."""

import numpy as np

from softeval.arrays import Floats, dot

Points = tuple[Floats, Floats]  # places and weights


def mean_gap(one: Points, other: Points) -> float:
    """The mean distance between independent draws from two distributions of equal weight."""
    places = np.concatenate([one[0], other[0]])
    order = np.argsort(places, kind="stable" if len(one[0]) != len(other[0]) else None)
    steps = np.diff(places[order])
    del places
    total = one[1].sum()
    # The weights are whole numbers, so these sums are exact.
    below_one = np.cumsum(np.pad(one[1], (0, len(other[1])))[order])[:-1]
    below_other = np.cumsum(np.pad(other[1], (len(one[1]), 0))[order])[:-1]
    across = below_one * (total - below_other) + below_other * (total - below_one)
    return float(dot(steps, across) / total**2)
