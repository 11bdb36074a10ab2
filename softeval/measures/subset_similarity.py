"""Comparing clusters as fuzzy sets, after Beringer and Hüllermeier, and Runkler."""

import numpy as np

from softeval.arrays import (
    Floats,
    Sparse,
    entry_rows,
    row_maxima,
    with_data,
)
from softeval.errors import check_choice, check_flag
from softeval.measures.door.registration import register_measure
from softeval.results import clip_unit
from softeval.statistics.contingency import sizes_of_columns, sums_of_smaller
from softeval.statistics.pair import AlignedPair


@register_measure(
    "subset_similarity",
    bounds=(0, 1),
    greater_is_better=True,
    view="memberships",
    properties={"symmetric", "reflexive"},
    cost="nk²",
    family="pair counting",
    takes_pair=True,
)
def subset_similarity(
    pair: AlignedPair,
    *,
    method: str = "beringer",
    weighted: bool = False,
) -> float:
    """Subset similarity: how well the worst matched cluster is matched.

    Two clusters are as similar as the sum of their smaller memberships over that of the larger.
    Each non-empty cluster takes its best match on the other side, and each side its worst cluster.
    Noise is no cluster. With no cluster on one side the index is 0, and with none on either 1.

    Parameters
    ----------
    reference, candidate
        Anything that `as_partition` takes.
    method
        "beringer" takes the worse of the two sides, and "runkler" the better.
    weighted
        Let a cluster with a share w of the objects score no less than 1 - w.

    Examples
    --------
    >>> subset_similarity([0, 0, 0, 1], [0, 0, 1, 2], method="runkler")
    0.666...
    """
    check_choice("method", method, ("beringer", "runkler"))
    check_flag("weighted", weighted)
    reference, candidate, weights = pair.reference, pair.candidate, pair.weights
    views = reference.memberships_view, candidate.memberships_view
    # A noise column comes after the clusters.
    rows, columns = slice(reference.n_clusters), slice(candidate.n_clusters)
    first = sizes_of_columns(views[0], weights)[rows]
    second = sizes_of_columns(views[1], weights)[columns]
    if not (first.any() and second.any()):
        return float(first.any() == second.any())
    has_labels = reference.is_hard or candidate.is_hard
    common = (pair.table if has_labels else sums_of_smaller(*views, weights))[rows, columns]
    either = first[entry_rows(common)] + second[common.indices] - common.data
    similarities = with_data(common, common.data / either)

    def worst(matches: Sparse, sizes: Floats) -> float:
        floor = 1 - sizes / pair.total_weight if weighted else 0
        return float(np.maximum(row_maxima(matches), floor)[sizes > 0].min())

    sides = worst(similarities, first), worst(similarities.T.tocsr(), second)
    return clip_unit(min(sides) if method == "beringer" else max(sides))
