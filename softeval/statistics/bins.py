"""What a candidate promises and what the reference holds, in bins of the candidate's memberships.

Every field is a weighted sum over the objects, so those of two batches add up.
"""

from dataclasses import dataclass

import numpy as np

from softeval.arrays import (
    Floats,
    Sparse,
    entries_at,
    entry_rows,
    from_lengths,
    row_lengths,
)
from softeval.errors import TooLargeError, check_count
from softeval.partitions.beliefs import real_memberships
from softeval.statistics.contingency import contingency, sizes_of_columns
from softeval.statistics.layout import Move, moved_table
from softeval.statistics.pair import AlignedPair

MAX_CELLS = 100_000_000
# So that a membership such as 0.3 falls in the bin that it begins, however it was rounded.
_EDGE = 1e-9


@dataclass(frozen=True)
class CalibrationBins:
    """Sums over the objects in each bin of each real cluster."""

    total_weight: float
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
    def of(cls, pair: AlignedPair, bins: int) -> "CalibrationBins":
        candidate, weights = pair.candidate, pair.weights
        truth, view = real_memberships(pair.reference), real_memberships(candidate)
        (n, k), bins = view.shape, check_count("bins", bins)
        _check_size(truth, view, bins)
        places = np.minimum((bins * view.data + _EDGE).astype(np.int64), bins - 1)
        cells = view.indices.astype(np.int64) * bins + places

        rows = entry_rows(view)
        shares = None if weights is None else weights[rows]

        def summed(values: Floats | None) -> Floats:
            if shares is not None:
                values = shares if values is None else shares * values
            return np.bincount(cells, values, k * bins).reshape(k, bins).astype(np.float64)

        counts, membership = summed(None), summed(view.data)
        # Memberships of 0 are not stored. Where there is none, rounding must not fill the bin.
        has_zeros = True if weights is None else np.bincount(view.indices, minlength=k) < n
        counts[:, 0] += has_zeros * (pair.total_weight - counts.sum(axis=1)).clip(min=0)
        belief = plausibility = membership
        if candidate.is_ambiguous:
            belief = summed(entries_at(candidate.belief(sparse=True), rows, view.indices))
            plausibility = summed(
                entries_at(candidate.plausibility(sparse=True), rows, view.indices)
            )
        is_later = places > 0
        lengths = np.bincount(rows[is_later], minlength=n)
        in_cell = from_lengths(np.ones(is_later.sum()), cells[is_later], lengths, k * bins)
        observed, overlaps = (contingency(side, truth, weights) for side in (in_cell, view))
        sums = counts, belief, membership, plausibility
        return cls(pair.total_weight, *sums, observed, sizes_of_columns(truth, weights), overlaps)

    def moved(self, rows: Move, columns: Move) -> "CalibrationBins":
        classes, clusters, bins = rows.real, columns.real, self.counts.shape[1]
        places = (clusters.places[:, None] * bins + np.arange(bins)).ravel()
        cells = clusters._replace(places=places, width=clusters.width * bins)
        return CalibrationBins(
            self.total_weight,
            # In a cluster that a batch lacks, all its objects have the membership 0.
            clusters.of(self.counts, empty=self.total_weight * (np.arange(bins) == 0)),
            clusters.of(self.belief),
            clusters.of(self.membership),
            clusters.of(self.plausibility),
            moved_table(self.observed, cells, classes),
            classes.of(self.class_sizes),
            moved_table(self.overlaps, clusters, classes),
        )

    def __add__(self, other: "CalibrationBins") -> "CalibrationBins":
        return CalibrationBins(**{name: v + vars(other)[name] for name, v in vars(self).items()})


def _check_size(truth: Sparse, view: Sparse, bins: int) -> None:
    k, n_classes = view.shape[1], truth.shape[1]
    cells = max(k * bins, min(k * bins * n_classes, int(row_lengths(view) @ row_lengths(truth))))
    if cells > MAX_CELLS:
        raise TooLargeError(
            f"{bins:,} bins for {k:,} clusters and {n_classes:,} classes take up to {cells:,} "
            f"cells, over the limit of {MAX_CELLS:,}; use fewer bins"
        )
