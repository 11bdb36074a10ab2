"""Signs that a fit has collapsed, so that its scores say little about the method."""

from itertools import islice
from typing import Any

import numpy as np

from softeval.arrays import Floats, Sparse, column_sums, entry_rows, row_lengths
from softeval.errors import shown, some
from softeval.partitions.base import CredalPartition, Partition
from softeval.partitions.masses import equal_shares

# A sample of the rows raises the suspicion, and all rows must confirm it.
_SAMPLE_ENTRIES = 50_000
_FEW_ROWS = 8
_MOST_SUSPECTS = 50
# Rows are the same within this share of 1/k, and columns within this share of their largest value.
_SAME_ROWS = 0.05
_SAME_COLUMNS = 0.1
_NEGLIGIBLE = 1e-6


def signs_of_collapse(partition: Partition, weights: Floats | None = None) -> list[str]:
    """Say if all objects have the same masses, or two clusters the same memberships.

    >>> from softeval import FuzzyPartition
    >>> signs_of_collapse(FuzzyPartition([[0.5, 0.5], [0.5, 0.5]]))
    ['every object has about the same membership, 1/2, in every cluster']
    """
    form = partition._form
    if sign := sign_of_sameness(form, weights):
        return [sign]
    if form.n_objects < 2 or form.is_hard:
        return []
    return [
        f"the clusters {some(form.clusters[cluster] for cluster in group)} coincide"
        for group in _coinciding(form.memberships_view, form.n_real_clusters)
    ]


def sign_of_sameness(form: CredalPartition, weights: Floats | None = None) -> str | None:
    """What all objects have in common, if their masses are about the same."""
    if form.n_objects < 2 or (form.is_hard and form.focal.shape[0] > 1):
        return None
    tolerance = _SAME_ROWS / max(2, form.n_clusters)
    # Rows that are near their mean are near each other, so a few rows can rule that out.
    few = form._take(np.linspace(0, form.n_objects - 1, _FEW_ROWS, dtype=np.int64), None)
    if not _rows_are_near(few.mass, column_sums(few.mass) / _FEW_ROWS, 2 * tolerance):
        return None
    mass = form.mass
    mean = column_sums(mass) / form.n_objects if weights is None else weights @ mass / weights.sum()
    return _the_common_row(form, mean, tolerance) if _rows_are_near(mass, mean, tolerance) else None


def _rows_are_near(mass: Sparse, mean: Floats, tolerance: float) -> bool:
    has_zero = np.bincount(mass.indices, minlength=len(mean)) < mass.shape[0]
    if (mean[has_zero] > tolerance).any():
        return False
    return bool((np.abs(mass.data - mean[mass.indices]) <= tolerance).all())


def _the_common_row(form: CredalPartition, mean: Floats, tolerance: float) -> str:
    focal, k = form.focal, form.n_clusters
    members = focal[[int(np.argmax(mean))]].indices
    if mean.max() >= 1 - _SAME_ROWS:
        if len(members) == 0:
            return "every object is an outlier"
        if len(members) == 1:
            return f"every object is in the one cluster {shown(form.clusters[members[0]])}"
        if len(members) == k:
            return "every object may be in any cluster (total ignorance)"
    memberships = mean @ equal_shares(focal)
    if (np.abs(memberships - 1 / k) <= tolerance).all():
        return f"every object has about the same membership, 1/{k}, in every cluster"
    return "every object has about the same memberships"


def _coinciding(view: Sparse, n_clusters: int) -> list[list[int]]:
    """Groups of clusters whose memberships differ nowhere by more than a trifle."""
    leaders: dict[int, int] = {}
    sample = view[:: max(1, view.nnz // _SAMPLE_ENTRIES)][:, :n_clusters]
    suspects = (pair for pair in _suspects(sample) if not leaders.keys() & pair)
    for first, second in islice(suspects, _MOST_SUSPECTS):
        one, other = (view @ np.eye(1, view.shape[1], cluster)[0] for cluster in (first, second))
        if np.abs(one - other).max() <= _SAME_COLUMNS * one.max():
            leaders[second] = first
    groups: dict[int, list[int]] = {}
    for follower, leader in leaders.items():
        groups.setdefault(leader, [leader]).append(follower)
    return list(groups.values())


def _suspects(memberships: Sparse) -> list[tuple[int, int]]:
    """Pairs that agree in their sums, and in the row where the first is largest."""
    by_cluster = memberships.T.tocsr()
    peaks: Any = by_cluster.max(axis=1).toarray().ravel()
    sums = column_sums(memberships)
    alive = np.flatnonzero(peaks > _NEGLIGIBLE)[:_SAMPLE_ENTRIES]
    at_peak = by_cluster.data == peaks[entry_rows(by_cluster)]
    rows = np.zeros(len(peaks), dtype=np.int64)
    rows[entry_rows(by_cluster)[at_peak]] = by_cluster.indices[at_peak]
    budget = np.cumsum(row_lengths(memberships)[rows[alive]]) <= 20 * _SAMPLE_ENTRIES
    witnesses = memberships[rows[alive[budget]]]
    first, second = alive[entry_rows(witnesses)], witnesses.indices
    gap = np.abs(sums[first] - sums[second]) / sums[first]
    is_close = np.abs(witnesses.data - peaks[first]) <= _SAME_COLUMNS * peaks[first]
    found = np.flatnonzero(is_close & (first < second) & (gap <= 5 * _SAME_COLUMNS))
    found = found[np.argsort(gap[found], kind="stable")[: 100 * _MOST_SUSPECTS]]
    return sorted(zip(first[found].tolist(), second[found].tolist(), strict=True))
