"""What may win: the one rule behind the stars of tables, `select`, `make_scorer` and studies.

Most measures pay for saying nothing, for many clusters, or for leaving objects out. A score that
was got in one of these ways is unsound. It is shown with its reason, and never wins.
"""

import math

import numpy as np

from softeval.analysis.requests import Cells, Request
from softeval.arrays import column_sums
from softeval.measures.sharing import shared
from softeval.partitions.base import CredalPartition, Partition
from softeval.partitions.diagnosis import sign_of_sameness
from softeval.partitions.regions import region_of
from softeval.results import value_of

# The least share of the objects in a lower region.
LEAST_COVERAGE = 0.5
# So many clusters are never too many, however few the objects.
_FEW_CLUSTERS = 10


def why_unsound(
    request: Request, score: float, candidate: Partition | None, n_classes: int = 0
) -> str | None:
    """The reason why a score may not win, or None if it may.

    A failed fit has no candidate. ``n_classes`` is that of the reference, or 0 without one.

    >>> from softeval import RoughPartition
    >>> from softeval.analysis.requests import parse_request
    >>> why_unsound(parse_request("set_accuracy"), 0.65, RoughPartition([[1, 1]] * 4))
    'every object may be in any cluster (total ignorance)'
    """
    if candidate is None:
        return "the fit failed"
    region = "lower" if request.is_on_lower_region else request.region
    flaw = None if request.wins_contests else flaw_of(candidate, region, n_classes)
    return flaw or ("the score is undefined" if math.isnan(score) else None)


def unsound_cells(
    request: Request, cells: Cells, candidate: Partition, reference: Partition | None
) -> dict[str, str]:
    """`why_unsound` by column. A column that only describes is right about any partition."""
    n_classes = 0 if reference is None else clusters_found(reference)
    reasons = {
        column: why_unsound(request, value_of(cell), candidate, n_classes)
        for column, cell in cells.items()
        if request.names_a_winner(column)
    }
    return {column: reason for column, reason in reasons.items() if reason}


@shared
def flaw_of(candidate: Partition, region: str | None, n_classes: int = 0) -> str | None:
    """What a measure would be fooled by in this region of the candidate, or in all of it."""
    seen, n_objects = candidate._form, candidate.n_objects
    if region is None:
        n_clusters, sameness = clusters_found(seen), sign_of_sameness(seen)
    else:
        found = region_of(seen, region)
        if region == "lower":
            if len(found.rows) < LEAST_COVERAGE * n_objects:
                return f"the lower region holds only {len(found.rows)} of the {n_objects} objects"
            n_objects = len(found.rows)
        n_clusters = int(np.count_nonzero(np.bincount(found.labels[found.labels >= 0])))
        seen = _upper_sets(seen) if region == "upper" else found.form()
        sameness = sign_of_sameness(seen)
    # A fold of a cross-validation may hold a single class, and one cluster is right for it.
    if sameness and not (n_classes == n_clusters == 1 and seen.is_hard):
        return sameness
    if n_clusters > max(_FEW_CLUSTERS, n_objects / 3, 2 * n_classes):
        return f"there are {n_clusters} clusters for {n_objects} objects"
    return None


def clusters_found(partition: Partition) -> int:
    """The number of real clusters that are not empty."""
    form = partition._form
    return int(np.count_nonzero(column_sums(form.memberships_view)[: form.n_real_clusters]))


def _upper_sets(form: CredalPartition) -> CredalPartition:
    """The upper region repeats objects, which hides that they all have the same set."""
    real = form.n_real_clusters
    return CredalPartition._from_sets(form.sets_view[:, :real], None, form.clusters[:real])
