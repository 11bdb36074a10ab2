"""What a candidate promises and what the reference holds, in bins of the candidate's memberships.

Every field is a plain sum over the objects, so those of two batches add up.
"""

from dataclasses import dataclass

import numpy as np

from softeval.arrays import (
    Floats,
    Sparse,
    column_sums,
    entries_at,
    entry_rows,
    from_lengths,
    row_lengths,
)
from softeval.errors import TooLargeError, check_count
from softeval.partitions.base import CredalPartition
from softeval.partitions.beliefs import real_memberships
from softeval.statistics.contingency import contingency

MAX_CELLS = 100_000_000
# So that a membership such as 0.3 falls in the bin that it begins, however it was rounded.
_EDGE = 1e-9


@dataclass(frozen=True)
class CalibrationBins:
    """Sums over the objects in each bin of each real cluster."""

    n_objects: int
    # These four are clusters x bins.
    counts: Floats
    belief: Floats
    membership: Floats
    plausibility: Floats
    # The reference's memberships, with a row for each cluster and bin and a column for each class.
    # The first bin of a cluster is left empty. It holds the rest of every class, so it would make
    # the table of hard labels dense.
    observed: Sparse
    class_sizes: Floats
    # The contingency table, clusters x classes.
    overlaps: Sparse

    @classmethod
    def of(
        cls, reference: CredalPartition, candidate: CredalPartition, bins: int
    ) -> "CalibrationBins":
        truth, view = real_memberships(reference), real_memberships(candidate)
        (n, k), bins = view.shape, check_count("bins", bins)
        _check_size(truth, view, bins)
        places = np.minimum((bins * view.data + _EDGE).astype(np.int64), bins - 1)
        cells = view.indices.astype(np.int64) * bins + places

        def summed(values: Floats | None) -> Floats:
            return np.bincount(cells, values, k * bins).reshape(k, bins).astype(np.float64)

        rows = entry_rows(view)
        counts, membership = summed(None), summed(view.data)
        counts[:, 0] = n - counts[:, 1:].sum(axis=1)
        belief = plausibility = membership
        if candidate.is_ambiguous:
            belief = summed(entries_at(candidate.belief(sparse=True), rows, view.indices))
            plausibility = summed(
                entries_at(candidate.plausibility(sparse=True), rows, view.indices)
            )
        is_later = places > 0
        lengths = np.bincount(rows[is_later], minlength=n)
        in_cell = from_lengths(np.ones(is_later.sum()), cells[is_later], lengths, k * bins)
        observed, overlaps = contingency(in_cell, truth), contingency(view, truth)
        sizes = column_sums(truth)
        return cls(n, counts, belief, membership, plausibility, observed, sizes, overlaps)


def _check_size(truth: Sparse, view: Sparse, bins: int) -> None:
    k, n_classes = view.shape[1], truth.shape[1]
    cells = max(k * bins, min(k * bins * n_classes, int(row_lengths(view) @ row_lengths(truth))))
    if cells > MAX_CELLS:
        raise TooLargeError(
            f"{bins:,} bins for {k:,} clusters and {n_classes:,} classes take up to {cells:,} "
            f"cells, over the limit of {MAX_CELLS:,}; use fewer bins"
        )
