"""A score against the share of the objects on which a clustering is confident."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from softeval.analysis.requests import Measure, examined, one_seed, only_cell, parse_request
from softeval.arrays import Floats, Ints, segment_argmax
from softeval.errors import InputError, shown
from softeval.inputs.predictions import applied
from softeval.measures.door.admission import Door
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
) -> pd.DataFrame:
    """Score the objects of which the candidate is surest, and then more and more of the others.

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
    reference, _ = applied(reference, X)
    candidate, X = applied(candidate, X, request.info.needs_data)
    truth = None if reference is None else examined("the reference", reference)
    case = Door(truth, align).admit(examined("the candidate", candidate), X)
    confidence = confidences(case.candidate)
    levels = _levels(confidence)
    hard_truth = None if case.reference is None else hardened(case.reference).form()
    hard, rows = Case(hard_truth, hardened(case.candidate).form(), case.data), []
    with tracking("levels", len(levels)) as advance:
        for level in levels:
            chosen: Ints = np.flatnonzero(confidence >= level)
            score = only_cell("tradeoff", request.cells(hard.take(chosen), seed))
            rows.append((len(chosen) / len(confidence), value_of(score)))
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


def level_sizes(confidence: Floats) -> Ints:
    """The rising numbers of objects at or above each level of confidence, from two on."""
    falling = np.sort(confidence)[::-1]
    sizes = np.append(np.flatnonzero(falling[:-1] - falling[1:] > TIE) + 1, len(falling))
    return sizes[sizes >= 2]


def _levels(confidence: Floats) -> Floats:
    """Falling levels, of which each takes in about as many more objects."""
    falling, counts = np.sort(confidence)[::-1], level_sizes(confidence)
    if len(counts) > _MOST_LEVELS:
        wanted = np.arange(1, _MOST_LEVELS + 1) * len(falling) // _MOST_LEVELS
        counts = np.unique(counts[np.searchsorted(counts, wanted)])
    levels: Floats = falling[counts - 1]
    return levels
