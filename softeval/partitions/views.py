"""The two views of a credal form, for measures that were defined on a narrower kind."""

import copy
from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from softeval import arrays
from softeval.arrays import Sparse, row_argmax, row_lengths, with_data

TIE = 1e-12


def kept_view(compute: Callable[[Any], Sparse]) -> Callable[[Any], Sparse]:
    """Compute a form's matrix once, and give each caller its own shell around the read-only data.

    SciPy can resize a matrix or swap its arrays in place, and that must not reach the form.
    """
    key = f"_kept_{compute.__name__}"

    @wraps(compute)
    def view(form: Any) -> Sparse:
        if key not in vars(form):
            vars(form)[key] = arrays.frozen(compute(form))
        matrix: Sparse = copy.copy(vars(form)[key])
        return matrix

    return view


def equal_shares(focal: Sparse) -> Sparse:
    """Sets x clusters: each set's 1, shared equally among its clusters."""
    return arrays.scale_rows(focal, row_lengths(focal))


def memberships_view(mass: Sparse, focal: Sparse) -> Sparse:
    """Pignistic memberships, with a noise column if any object has mass on the empty set."""
    shares = with_noise_cluster(equal_shares(focal))
    if np.array_equal(shares.indices, np.arange(shares.shape[0])):  # each set is its own column
        return arrays.widened(mass, shares.shape[1])
    return mass @ shares


def sets_view(mass: Sparse, focal: Sparse) -> Sparse:
    """Each object's set of greatest mass, with a noise cluster if any of those is empty."""
    greatest = np.repeat(mass.data[row_argmax(mass)], row_lengths(mass))
    joined = with_data(mass, (mass.data >= greatest - TIE).astype(np.float64)) @ focal
    return with_noise_cluster(with_data(joined, np.ones(joined.nnz)))


def with_noise_cluster(sets: Sparse) -> Sparse:
    """The sets, with one more cluster that holds the empty ones if there are any."""
    empty = row_lengths(sets) == 0
    return arrays.append_column(sets, empty.astype(np.float64)) if empty.any() else sets
