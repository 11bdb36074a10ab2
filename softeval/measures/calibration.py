"""Whether the share of objects that belong to a cluster lies between belief and plausibility."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from softeval.arrays import Floats, Ints, Sparse, compress, entries_at, entry_rows, one_hot
from softeval.compute.assignment import MAX_DENSE_ASSIGNMENT, best_matching
from softeval.errors import TooLargeError
from softeval.measures.door.registration import register_measure
from softeval.results import clip_unit
from softeval.statistics.bins import CalibrationBins
from softeval.statistics.pair import AlignedPair

BINS = 10
# Wide intervals let many matchings tie. So small a bonus for overlap picks the natural one.
_TIE_BREAK = 1e-10


class Matched(NamedTuple):
    """The bins under the matching of least error."""

    # The class of each cluster, or -1.
    classes: Ints
    # Clusters x bins: the reference's memberships in the cluster's class.
    observed: Floats
    error: float


@register_measure(
    "calibration_error",
    bounds=(0, 1),
    greater_is_better=False,
    view="masses",
    properties={"reflexive", "extends_partition_distance"},
    descriptive=True,
    cost="nf + nk², and a matching",
    family="evidential",
    takes_pair=True,
)
def calibration_error(pair: AlignedPair, *, bins: int = BINS) -> float:
    """Calibration error: how far the classes stray outside the candidate's belief and plausibility.

    For each real cluster, the objects are put into bins by their membership in it. A bin's gap is
    how far the reference's memberships in the matched class add up to less than the beliefs, or to
    more than the plausibilities. A cluster without a class has memberships of 0, and a class
    without a cluster adds its size. The error is the least total of the gaps over one-to-one
    matchings, over 2n. This definition is softeval's own.

    On hard partitions without outliers it is 1 less `accuracy`. On fuzzy ones it is half the sum,
    over the clusters, of the expected calibration error. Total ignorance has 0, so it names no
    winner: read it beside `pair_correlation`. `calibration` shows where the error lies.

    Parameters
    ----------
    reference, candidate
        Anything that `as_partition` takes.
    bins
        How many bins of equal width the memberships from 0 to 1 fall into. By chance alone, true
        probabilities in k clusters score about √(k · bins / n) / 4.

    Examples
    --------
    Three in four of the objects with a membership of 0.75 are in the class, as promised:

    >>> classes = [0, 0, 0, 1, 1, 1, 1, 0]
    >>> calibration_error(classes, [[0.75, 0.25]] * 4 + [[0.25, 0.75]] * 4)
    0.0
    >>> calibration_error(classes, [0] * 4 + [1] * 4)
    0.25
    """
    return matched(pair.summed(CalibrationBins.of, bins)).error


def matched(sums: CalibrationBins) -> Matched:
    """Match clusters with classes, and add up the gaps."""
    classes = _best_classes(sums)
    (k, bins), cells = sums.counts.shape, sums.observed
    rows = entry_rows(cells)
    is_matched = classes[rows // bins] == cells.indices
    observed = np.zeros((k, bins))
    observed.flat[rows[is_matched]] = cells.data[is_matched]
    sizes = np.append(sums.class_sizes, 0)[classes]
    observed[:, 0] = np.maximum(sizes - observed.sum(axis=1), 0)
    gaps = np.maximum(sums.belief - observed, observed - sums.plausibility).clip(min=0).sum()
    unmatched = np.delete(sums.class_sizes, classes[classes >= 0]).sum()
    return Matched(classes, observed, clip_unit((gaps + unmatched) / (2 * sums.total_weight)))


def _best_classes(sums: CalibrationBins) -> Ints:
    gains = _savings(sums) + _TIE_BREAK * sums.overlaps
    clusters, partners = best_matching(gains)
    has_gain = entries_at(gains, clusters, partners) > 0
    classes = np.full(gains.shape[0], -1)
    classes[clusters[has_gain]] = partners[has_gain]
    # Any matching of the rest has the same error. Going by size keeps their order out of it.
    clusters = _largest_others(sums.membership.sum(axis=1), clusters[has_gain])
    partners = _largest_others(sums.class_sizes, partners[has_gain])
    classes[clusters[: len(partners)]] = partners[: len(clusters)]
    return classes


def _largest_others(sizes: Floats, taken: Ints) -> Ints:
    order = np.argsort(-sizes, kind="stable")
    return order[~np.isin(order, taken)]


def _savings(sums: CalibrationBins) -> Sparse:
    """Clusters x classes: how much less a pair costs if it is matched than if neither is."""
    (k, bins), cells = sums.counts.shape, sums.observed
    rows, shape = entry_rows(cells), sums.overlaps.shape
    at = rows // bins, cells.indices
    saved = _saved(sums.belief.ravel()[rows], sums.plausibility.ravel()[rows], cells.data)
    # A first bin saves something with any class, unless its memberships are all 0.
    used = np.flatnonzero(sums.plausibility[:, 0])
    if len(used) * shape[1] > MAX_DENSE_ASSIGNMENT:
        raise TooLargeError(
            f"matching {len(used):,} soft clusters with {shape[1]:,} classes is over the limit of "
            f'{MAX_DENSE_ASSIGNMENT:,} pairs; use region="hardened"'
        )
    rest = sums.class_sizes - sparse.csr_array((cells.data, at), shape)[used].toarray()
    in_first = _saved(sums.belief[used, :1], sums.plausibility[used, :1], rest.clip(min=0))
    return sparse.csr_array((saved, at), shape) + one_hot(used, k).T @ compress(in_first)


def _saved(belief: Floats, plausibility: Floats, observed: Floats) -> Floats:
    """Without a match a bin costs its belief and what is observed. This is that, less its gap."""
    saved: Floats = np.minimum(2 * observed, belief + np.minimum(plausibility, observed))
    return saved
