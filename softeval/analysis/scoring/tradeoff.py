"""A score against the share of the objects on which a clustering is confident."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np

from softeval.analysis.cases import door_for, warn_of_collapse
from softeval.analysis.requests import Measure, blaming, one_seed, only_cell, parse_request
from softeval.arrays import Floats, Ints, segment_argmax
from softeval.errors import InputError, shown
from softeval.inputs.predictions import applied
from softeval.measures.door.case import Case
from softeval.partitions.base import CredalPartition
from softeval.partitions.masses import TIE
from softeval.partitions.regions import hardened
from softeval.progress import tracking
from softeval.results import value_of

if TYPE_CHECKING:
    import pandas as pd

_MOST_LEVELS = 100


def tradeoff(
    reference: Any,
    candidate: Any,
    measure: Measure = "accuracy",
    *,
    X: Any = None,
    align: str | None = None,
    rng: Any = None,
    sample_weight: Any = None,
    ignore_label: Hashable = None,
) -> pd.DataFrame:
    """Score the candidate at each coverage, leaving out its least confident objects first.

    An object's confidence is its largest membership in a real cluster, less its next largest, noise
    and the extra three-way cluster included. Each row scores, hardened, the objects at or above one
    level of confidence. For a rough partition the first row is the score of its lower region.

    Parameters
    ----------
    reference, candidate
        Anything that `as_partition` takes.
    measure
        A measure of one number, as text, such as ``"nmi:average=max"``.
    X
        The data, for a validity index. The reference may then be None.
    align
        How objects are matched; see `align`.
    rng
        A seed or a NumPy generator, for a measure that draws.
    sample_weight, ignore_label
        A weight for each object, and the reference's label for those to leave out; see `compare`.
        The coverage is a share of the weight.

    Returns
    -------
    pandas.DataFrame
        The columns "coverage" and "value", for up to 100 levels that hold at least two objects.
        Equal confidences enter together. ``attrs`` holds the "measure" and each row's "level".

    Examples
    --------
    >>> tradeoff([0, 0, 1, 1], [[1, 0], [1, 1], [0, 1], [0, 1]])
       coverage  value
    0      0.75   1.00
    1      1.00   0.75
    """
    import pandas as pd

    request, seed = parse_request(measure), one_seed(rng)
    if "region" in request.options and request.region not in (None, "hardened"):
        raise InputError(
            "tradeoff chooses the objects itself and hardens them; drop the region from "
            f"{shown(request.text)}"
        )
    request.check_inputs(reference, X)
    door = door_for(reference, X, align, sample_weight, ignore_label)
    candidate, X = applied(candidate, X, request.info.needs_data)
    with blaming("the candidate"):
        partition = door.read(candidate)
    case = door.admit(partition, X, is_read=True)
    warn_of_collapse("the reference", case, case.reference)
    warn_of_collapse("the candidate", case, case.candidate)
    confidence = confidences(case.candidate)
    levels = _levels(confidence, case.weights)
    hard_truth = None if case.reference is None else hardened(case.reference).form()
    hard, rows = Case(hard_truth, hardened(case.candidate).form(), case.data, case.weights), []
    with tracking("levels", len(levels)) as advance:
        for level in levels:
            is_sure = confidence >= level
            chosen: Ints = np.flatnonzero(is_sure)
            score = only_cell("tradeoff", request.cells(hard.take(chosen), seed))
            rows.append((float(np.average(is_sure, weights=case.weights)), value_of(score)))
            advance()
    table = pd.DataFrame(rows, columns=["coverage", "value"])
    table.attrs = {"measure": request.text, "level": levels.tolist()}
    return table


def confidences(form: CredalPartition) -> Floats:
    """Each object's largest membership in a real cluster, less its next largest."""
    view = form.memberships_view
    real = view.data * (view.indices < form.n_real_clusters)
    # The places of the view, zeros included, so that an outlier's row is not empty.
    best = segment_argmax(real, view.indptr[:-1])
    others = view.data.copy()
    others[best] -= real[best]
    confidence: Floats = real[best] - np.maximum.reduceat(others, view.indptr[:-1])
    return confidence


def level_sizes(confidence: Floats, weights: Floats | None) -> tuple[Ints, Floats]:
    """The rising number and weight of the objects at or above each level that holds a pair."""
    order = np.argsort(-confidence)
    falling = confidence[order]
    counts = np.append(np.flatnonzero(falling[:-1] - falling[1:] > TIE) + 1, len(falling))
    held = counts.astype(np.float64) if weights is None else np.cumsum(weights[order])[counts - 1]
    has_a_pair = (counts >= 2) | (held >= 2)
    return counts[has_a_pair], held[has_a_pair]


def _levels(confidence: Floats, weights: Floats | None) -> Floats:
    """Falling levels, of which each takes in about as much more weight."""
    counts, held = level_sizes(confidence, weights)
    if len(counts) > _MOST_LEVELS:
        wanted = np.arange(1, _MOST_LEVELS) * held[-1] / _MOST_LEVELS
        wanted = wanted * (1 - TIE) if (held % 1).any() else np.floor(wanted)
        # The last level holds every object, however light the least sure ones are.
        counts = np.union1d(counts[np.searchsorted(held, wanted)], counts[-1:])
    levels: Floats = np.sort(confidence)[::-1][counts - 1]
    return levels
