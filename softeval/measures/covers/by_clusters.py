"""Overlapping NMI and best match, in which each cluster looks for its like on the other side."""

import numpy as np

from softeval.arrays import (
    Floats,
    Sparse,
    entry_rows,
    row_lengths,
    row_maxima,
    with_data,
)
from softeval.errors import check_choice, check_flag
from softeval.measures.covers.groups import count_objects, covers_of
from softeval.measures.door.registration import register_measure
from softeval.partitions.masses import TIE
from softeval.results import clip_unit
from softeval.statistics.contingency import check_table_size, contingency, sizes_of_columns
from softeval.statistics.pair import AlignedPair


@register_measure(
    "overlapping_nmi",
    bounds=(0, 1),
    greater_is_better=True,
    view="sets",
    properties={"symmetric", "reflexive"},
    cost="nk²",
    family="overlapping",
    takes_pair=True,
)
def overlapping_nmi(pair: AlignedPair, *, method: str = "mcdaid") -> float:
    """Overlapping NMI: how well each cluster is explained by one cluster of the other cover.

    A cluster X is a yes-or-no variable with the entropy H. Its L is the least ``H(X | Y)`` over the
    other cover's clusters Y, or H if none qualifies. With ``η(p) = -p log p``, Y qualifies if
    ``η(both) + η(neither) > η(X only) + η(Y only)``, so that no complement explains a cluster.
    No clusters on both sides score 1, and on one side 0.

    Parameters
    ----------
    reference, candidate
        Anything that `as_partition` takes.
    method
        "mcdaid" (McDaid, Greene and Hurley) is half the sum of H - L over both covers, over the
        larger sum of H. "lfk" (Lancichinetti, Fortunato and Kertész) is 1 less the average of the
        two covers' means of L / H. There a cluster of all objects has 0 if the other cover has one
        too, and otherwise 1.

    Examples
    --------
    >>> cover = [{0, 1, 2}, {2, 3, 4}]
    >>> overlapping_nmi(cover, cover)
    1.0
    """
    check_choice("method", method, ("mcdaid", "lfk"))
    n, (first, second) = count_objects(pair, "overlapping_nmi"), pair.statistic(covers_of)
    if not (first.nnz and second.nnz):
        return float(first.nnz == second.nnz)
    table, sizes = pair.statistic(_overlaps)
    entropies = [_entropy(each, n) for each in sizes]
    left = (
        _unexplained(table, sizes[0], sizes[1], n),
        _unexplained(table.T.tocsr(), *sizes[::-1], n),
    )
    if method == "mcdaid":
        larger = max(each.sum() for each in entropies)
        explained = sum((h - rest).sum() for h, rest in zip(entropies, left, strict=True))
        return clip_unit(explained / 2 / larger) if larger > 0 else 1.0
    shares = (
        np.divide(rest, h, out=np.full(len(h), float(others.max() < n)), where=h > 0).mean()
        for rest, h, others in zip(left, entropies, sizes[::-1], strict=True)
    )
    return clip_unit(1 - sum(shares) / 2)


def _unexplained(table: Sparse, sizes: Floats, others: Floats, n: int) -> Floats:
    """For the cluster of each row, the least entropy that a cluster of the columns leaves."""
    least, rows = _entropy(sizes, n), entry_rows(table)
    np.minimum.at(least, rows, _conditional(table.data, sizes[rows], others[table.indices], n))
    # Disjoint clusters qualify only if they hold over n/2 objects, so one has over n/4. Few do.
    for row in np.flatnonzero(sizes > n / 4):
        common = table[[row]].toarray()[0]
        least[row] = min(least[row], _conditional(common, sizes[row], others, n).min())
    large = np.flatnonzero(others > n / 4)
    by_column = table[:, large].T.tocsr()
    for place, size in enumerate(others[large]):
        least = np.minimum(least, _conditional(by_column[[place]].toarray()[0], sizes, size, n))
    return least


def _conditional(both: Floats, size: Floats, other: Floats, n: int) -> Floats:
    """The entropy of a cluster given another, or infinity if the other does not qualify."""
    from scipy.special import entr

    agree = entr(both / n) + entr((n - size - other + both) / n)
    differ = entr((size - both) / n) + entr((other - both) / n)
    return np.where(agree > differ + TIE, agree + differ - _entropy(other, n), np.inf)


def _entropy(sizes: Floats, n: int) -> Floats:
    from scipy.special import entr

    entropies: Floats = entr(sizes / n) + entr((n - sizes) / n)
    return entropies


@register_measure(
    "best_match",
    bounds=(0, 1),
    greater_is_better=True,
    view="sets",
    properties={"symmetric", "reflexive"},
    cost="nk²",
    family="overlapping",
    takes_pair=True,
)
def best_match(
    pair: AlignedPair,
    *,
    score: str = "f1",
    weighted: bool = False,
    outliers: bool = False,
) -> float:
    """Best match, or average F1: each cluster's score with its best match in the other cover.

    The scores are averaged within each cover, and then the two means are. No clusters on both sides
    score 1; on one side, both means are 0. With ``score="jaccard"`` and both flags this is F*
    (DeWolfe, Prałat and Théberge, 2026).

    Parameters
    ----------
    reference, candidate
        Anything that `as_partition` takes.
    score
        "f1" or "jaccard".
    weighted
        Weigh each cluster by its size.
    outliers
        Score the objects in no cluster too. A cover's mean m becomes ``o J + (1 - o) m``, where o
        is its share of such objects, and J the Jaccard index of the two covers' sets of them.

    Examples
    --------
    >>> round(best_match([{0, 1, 2}, {2, 3}], [{0, 1}, {2, 3}]), 4)
    0.9
    """
    check_choice("score", score, ("f1", "jaccard"))
    check_flag("weighted", weighted)
    check_flag("outliers", outliers)
    first, second = pair.statistic(covers_of)
    if not (first.nnz or second.nnz):
        return 1.0
    means = np.zeros(2)
    if first.nnz and second.nnz:
        table, sizes = pair.statistic(_overlaps)
        totals = sizes[0][entry_rows(table)] + sizes[1][table.indices]
        scores = with_data(
            table, table.data / (totals / 2 if score == "f1" else totals - table.data)
        )
        means[:] = [
            np.average(row_maxima(matches), weights=each if weighted else None)
            for matches, each in zip((scores, scores.T.tocsr()), sizes, strict=True)
        ]
    if outliers:
        uncovered = np.array([row_lengths(first), row_lengths(second)]) == 0
        first_share, second_share, both, either = np.average(
            [*uncovered, uncovered.all(axis=0), uncovered.any(axis=0)], 1, pair.weights
        )
        if either:
            means += np.array([first_share, second_share]) * (both / either - means)
    return clip_unit(means.mean())


def _overlaps(pair: AlignedPair) -> tuple[Sparse, tuple[Floats, Floats]]:
    """The sizes of the intersections of the two covers' clusters, and those of the clusters."""
    first, second = pair.statistic(covers_of)
    check_table_size(first, second)
    sizes = sizes_of_columns(first, pair.weights), sizes_of_columns(second, pair.weights)
    return contingency(first, second, pair.weights), sizes
