"""Comparing clusters as fuzzy sets, after Beringer and Hüllermeier, and Runkler."""

import numpy as np

from softeval.arrays import (
    Floats,
    Sparse,
    column_sums,
    entry_rows,
    row_maxima,
    with_data,
)
from softeval.errors import check_choice, check_flag, warn
from softeval.measures.counting import clip_unit, soft_table, sums_of_smaller
from softeval.measures.decorator import register_measure
from softeval.partitions.credal import CredalPartition


@register_measure(
    "subset_similarity",
    bounds=(0, 1),
    greater_is_better=True,
    view="memberships",
    properties={"symmetric", "reflexive"},
    cost="nk²",
    family="pair counting",
)
def subset_similarity(
    reference: CredalPartition,
    candidate: CredalPartition,
    *,
    method: str = "beringer",
    weighted: bool = False,
) -> float:
    """Subset similarity: how well the worst matched cluster is matched.

    Two clusters are as similar as the sum of their smaller memberships over that of the larger.
    Each non-empty cluster takes its best match on the other side, and each side its worst cluster.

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
    has_noise = reference.outlier_mass.any() or candidate.outlier_mass.any()
    if has_noise and method == "beringer" and not weighted:
        warn(
            "the noise column counts as a cluster, so the slightest outlier mass takes this index "
            "to 0; use normalized() to leave that mass out"
        )
    first, second = column_sums(reference._memberships), column_sums(candidate._memberships)
    if reference.is_hard or candidate.is_hard:
        common = soft_table(reference, candidate)
    else:
        common = sums_of_smaller(reference._memberships, candidate._memberships)
    either = first[entry_rows(common)] + second[common.indices] - common.data
    similarities = with_data(common, common.data / either)

    def worst(matches: Sparse, sizes: Floats) -> float:
        floor = 1 - sizes / reference.n_objects if weighted else 0
        return float(np.maximum(row_maxima(matches), floor)[sizes > 0].min())

    sides = worst(similarities, first), worst(similarities.T.tocsr(), second)
    return clip_unit(min(sides) if method == "beringer" else max(sides))
