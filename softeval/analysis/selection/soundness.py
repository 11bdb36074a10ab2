"""What may win: the one rule behind the stars of tables, `select`, `make_scorer` and studies.

Most measures pay for saying nothing, for many clusters, or for leaving objects out. A score that
was got in one of these ways is unsound. It is shown with its reason, and never wins.
"""

import math

import numpy as np

from softeval.analysis.requests import Cells, Request
from softeval.arrays import Floats, Ints, column_sums
from softeval.measures.door.case import Case
from softeval.partitions.base import CredalPartition, Partition
from softeval.partitions.diagnosis import sign_of_sameness
from softeval.partitions.regions import region_of
from softeval.results import value_of

# The least share of the objects in a lower region.
LEAST_COVERAGE = 0.5
# So many clusters are never too many, however few the objects.
_FEW_CLUSTERS = 10
_ROUNDING = 1e-12


class Soundness:
    """Judges the scores of one case, and looks at each of its regions once.

    >>> from softeval.analysis.requests import parse_request
    >>> from softeval.measures.door.admission import Door
    >>> ignorance = Door([0, 0, 1, 1]).admit([[1, 1]] * 4)
    >>> Soundness(ignorance).reasons(parse_request("set_accuracy"), {"set_accuracy": 0.65})
    {'set_accuracy': 'every object may be in any cluster (total ignorance)'}
    """

    def __init__(self, case: Case) -> None:
        self.case = case
        self._flaws: dict[str | None, str | None] = {}

    def reasons(self, request: Request, cells: Cells) -> dict[str, str]:
        """Why a score may not win, by column. One that only describes is never unsound."""
        reasons = {}
        for column in filter(request.names_a_winner, cells):
            flaw = None if request.wins_contests else self._flaw(request)
            if flaw or math.isnan(value_of(cells[column])):
                reasons[column] = flaw or "the score is undefined"
        return reasons

    def _flaw(self, request: Request) -> str | None:
        case, region = self.case, "lower" if request.is_on_lower_region else request.region
        if region not in self._flaws:
            n_classes = 0 if case.reference is None else clusters_found(case.reference)
            self._flaws[region] = flaw_of(case, region, n_classes)
        return self._flaws[region]


def flaw_of(case: Case, region: str | None, n_classes: int) -> str | None:
    """What a measure would be fooled by in this region of the candidate, or in all of it.

    ``n_classes`` is that of the reference, or 0 without one.
    """
    seen, weights = case.candidate, case.weights
    # Without a reference the ignored label is the candidate's, which so chooses its own objects.
    kept = 1 - case.ignored_share if case.reference is None else 1
    if kept < LEAST_COVERAGE:
        return f"its own ignored label leaves only {_percent(kept)} of the objects"
    n_objects = _head_count(seen.n_objects, weights)
    if region is None:
        n_clusters = clusters_found(seen)
    else:
        found = region_of(seen, region)
        if region == "lower":
            if shortage := _shortage(case, found.rows, kept):
                return f"the lower region holds only {shortage}"
            weights = None if weights is None else weights[found.rows]
            n_objects = _head_count(len(found.rows), weights)
        n_clusters = int(np.count_nonzero(np.bincount(found.labels[found.labels >= 0])))
        seen = _upper_sets(seen) if region == "upper" else found.form()
    sameness = sign_of_sameness(seen, weights)
    # A fold of a cross-validation may hold a single class, and one cluster is right for it.
    if sameness and not (n_classes == n_clusters == 1 and seen.is_hard):
        return sameness
    if n_clusters > max(_FEW_CLUSTERS, n_objects / 3, 2 * n_classes):
        return f"there are {n_clusters} clusters for {n_objects} objects"
    return None


def _head_count(n_objects: int, weights: Floats | None) -> int:
    """Copies are objects. A light object is still one, so that shares can be scaled freely."""
    return n_objects if weights is None else int(np.maximum(weights, 1).sum())


def _shortage(case: Case, rows: Ints, kept: float) -> str | None:
    """How little these rows hold, if it is too little. The case is the share ``kept`` of all."""
    weights = np.ones(case.candidate.n_objects) if case.weights is None else case.weights
    part, whole = float(weights[rows].sum()), float(weights.sum()) / kept
    if part >= LEAST_COVERAGE * whole * (1 - _ROUNDING):
        return None
    if kept < 1 or (weights % 1).any():
        return f"{_percent(part / whole)} of the objects"
    return f"{part:.0f} of the {whole:.0f} objects"


def _percent(share: float) -> str:
    """Rounded down, so that too little never reads as a half."""
    return f"{math.floor(1000 * share + _ROUNDING) / 10:g}%"


def clusters_found(partition: Partition) -> int:
    """The number of real clusters that are not empty."""
    form = partition._form
    return int(np.count_nonzero(column_sums(form.memberships_view)[: form.n_real_clusters]))


def _upper_sets(form: CredalPartition) -> CredalPartition:
    """The upper region repeats objects, which hides that they all have the same set."""
    real = form.n_real_clusters
    return CredalPartition._from_sets(form.sets_view[:, :real], None, form.clusters[:real])
