"""Several clusterings of the same data, scored without a reference."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from softeval.analysis.requests import Measure
from softeval.analysis.scoring.compare import score_candidates
from softeval.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


def validate(
    X: Any,
    candidates: Mapping[Any, Any],
    measures: Iterable[Measure] | Measure | None = None,
    align: str | None = None,
    rng: Any = None,
    *,
    estimate: bool | float = False,
    chance: bool | int = False,
    sample_weight: Any = None,
    ignore_label: Hashable = None,
) -> pd.DataFrame:
    """Score clusterings by how well they fit the data: a table like that of `compare`.

    Parameters
    ----------
    X
        The data, with a row of finite numbers for each object. A DataFrame is matched by its
        index where the candidate has ids. Otherwise its rows are in the candidate's order.
    candidates
        Partitions by name. A fitted model stands for its partition of X, and an index reads X as
        the clusterer of a pipeline sees it.
    measures
        Measures as text that need no reference. The default is ``fuzzy_silhouette``,
        ``xie_beni``, ``modified_partition_coefficient`` and ``coverage``.
    align, rng, estimate, chance
        As in `compare`. Chance shuffles the candidate against X.
    sample_weight
        As in `compare`, but in the order of X.
    ignore_label
        Each candidate's own label for the objects to leave out, such as -1 for noise. So all must
        be hard, and the scores of one that keeps under half of the objects are unsound.

    Examples
    --------
    >>> validate([[0], [1], [8], [9]], {"rkm": [[1, 0], [1, 1], [0, 1], [0, 1]]}, "coverage")
         coverage
    rkm      0.75
    """
    if X is None:
        raise InputError("X must be the data, a row of numbers for each object, not None")
    return score_candidates(
        None, candidates, measures, align, rng, estimate, chance, X, sample_weight, ignore_label
    ).table()
