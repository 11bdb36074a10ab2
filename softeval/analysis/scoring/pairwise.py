"""Every partition against every other, under one measure."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from softeval.analysis.cases import coverage_of, outliers_among, warn_of_collapse
from softeval.analysis.requests import (
    Measure,
    Precision,
    Request,
    blaming,
    one_seed,
    parse_request,
)
from softeval.errors import InputError, shown
from softeval.inputs.weights import as_weights
from softeval.measures.door.admission import Door
from softeval.results import Estimate, value_of

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Square:
    """The score of each column against each row, and the kinds that were read."""

    request: Request
    kinds: dict[Any, str]
    # Of each hard partition that has any.
    outliers: dict[Any, float]
    # How many of each one's objects have the weight 0.
    left_out: list[int]
    rows: dict[Any, dict[Any, float | Estimate]]
    # Of the column, among the objects that it shares with the row. Empty unless it matters.
    coverages: dict[Any, dict[Any, float]]


def pairwise(
    partitions: Mapping[Any, Any] | Sequence[Any],
    measure: Measure = "rand_index",
    align: str | None = None,
    rng: Any = None,
    *,
    estimate: bool | float = False,
    sample_weight: Any = None,
) -> pd.DataFrame:
    """Score every partition against every other; the row is the reference.

    Parameters
    ----------
    partitions
        Partitions by name, or a list of them, which are then named by their positions.
    measure
        A measure as text. Of one with several parts, name one, as in ``"transport.d1"``.
    align, rng, estimate, sample_weight
        As in `compare`.

    Returns
    -------
    pandas.DataFrame
        ``attrs`` holds "kinds" and "measure". For a measure with bounds it also holds "low",
        "high" and "confidence", each as ``{row: {column: number}}``. So is the column's
        "coverage", for a score on the lower region. "outliers" counts those of hard partitions.

    Examples
    --------
    >>> pairwise({"coarse": [0, 0, 1, 1], "fine": [0, 0, 1, 2]}, "soft_purity")
            coarse  fine
    coarse    1.00   1.0
    fine      0.75   1.0
    """
    import pandas as pd

    square = score_pairs(partitions, measure, align, rng, estimate, sample_weight)
    names = pd.Index(list(square.rows), tupleize_cols=False)
    values = [[value_of(cell) for cell in row.values()] for row in square.rows.values()]
    table = pd.DataFrame(values, index=names, columns=names)
    table.attrs = {"kinds": square.kinds, "measure": square.request.text}
    for field in ("low", "high", "confidence"):
        numbers = {
            name: {
                key: getattr(cell, field) for key, cell in row.items() if isinstance(cell, Estimate)
            }
            for name, row in square.rows.items()
        }
        if any(numbers.values()):
            table.attrs[field] = numbers
    if square.coverages:
        table.attrs["coverage"] = square.coverages
    if square.outliers:
        table.attrs["outliers"] = square.outliers
    return table


def score_pairs(
    partitions: Mapping[Any, Any] | Sequence[Any],
    measure: Measure,
    align: str | None,
    rng: Any,
    estimate: bool | float = False,
    sample_weight: Any = None,
) -> Square:
    """`pairwise` without pandas. It computes the diagonal too, which need not be perfect."""
    request = replace(parse_request(measure), precision=Precision.of_option(estimate))
    if request.info.needs_data:
        raise InputError(f"{request.info.name} scores a partition by the data; use validate")
    seed = one_seed(rng)
    weights = None if sample_weight is None else as_weights(sample_weight)
    alone, named = Door(None, align, weights), {}
    for name, partition in _by_name(partitions).items():
        with blaming(shown(name)):
            named[name] = alone.read(partition)
    alone.shared_data(None, named.values())
    # Claims are made for the default options only.
    is_symmetric = "symmetric" in request.info.properties and not request.options
    is_symmetric &= not request.is_on_lower_region
    coverages: dict[Any, dict[Any, float]] = {}
    rows: dict[Any, dict[Any, float | Estimate]] = {}
    outliers, left_out = {}, []
    for name, reference in named.items():
        row, door = {}, Door(reference, align, weights)
        for other, candidate in named.items():
            if is_symmetric and other in rows:
                row[other] = rows[other][name]
                continue
            with blaming(f"{shown(name)} against {shown(other)}"):
                case = door.admit(candidate)
                row[other] = request.one_number("pairwise", case, seed)
            if other is name:
                warn_of_collapse(shown(name), case, case.candidate)
                left_out.append(case.n_left_out)
                if candidate.kind == "hard" and (weight := outliers_among(case, case.candidate)):
                    outliers[name] = weight
            if request.is_on_lower_region:
                coverages.setdefault(name, {})[other] = coverage_of(case)
        rows[name] = row
    kinds = {name: partition.kind for name, partition in named.items()}
    return Square(request, kinds, outliers, left_out, rows, coverages)


def _by_name(partitions: Any) -> Mapping[Any, Any]:
    """An array is refused, since its rows or its columns could be the partitions, or it be one."""
    named = dict(enumerate(partitions)) if isinstance(partitions, list | tuple) else partitions
    if not isinstance(named, Mapping) or not named:
        raise InputError(
            f'partitions must be a list or a dict of at least one, as in {{"fcm": u}}, '
            f"not {shown(partitions)}"
        )
    return named
