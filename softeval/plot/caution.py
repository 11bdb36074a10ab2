"""What a clustering gains by leaving objects undecided, against how much it leaves open."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from softeval.analysis.requests import Measure, blaming
from softeval.analysis.scoring.compare import compare
from softeval.analysis.scoring.tradeoff import tradeoff as tradeoff_table
from softeval.errors import InputError, check_choice, shown
from softeval.measures.evidential.credal_rand import DISTANCES
from softeval.partitions.masses import TIE
from softeval.plot.canvas import (
    LITERAL,
    axes,
    checked_candidates,
    label,
    legend,
    marker,
    point_styles,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A rough partition has the levels "in one cluster", "in a boundary" and "outlier".
_MOST_POINTS = 3


def tradeoff(
    reference: Any,
    candidates: Mapping[Any, Any] | None = None,
    ax: Axes | None = None,
    *,
    measure: Measure | None = None,
    align: str | None = None,
    sample_weight: Any = None,
    ignore_label: Hashable = None,
) -> Axes:
    """Draw each candidate's score against its coverage, as `softeval.tradeoff` finds them.

    A fuzzy method is a curve. A rough or hard method is a large point, for its lower region, with
    small ones for when its other objects count too. A boundary is worth having only if that point
    lies above the curves.

    Parameters
    ----------
    reference, candidates
        A partition and a dict of partitions by name; or a dict of the tables of
        `softeval.tradeoff` alone.
    ax
        The axes to draw on; by default those of a new figure.
    measure
        A measure of one number; the default is "accuracy".
    align, sample_weight, ignore_label
        As in `softeval.compare`.
    """
    ways = {"align": align, "sample_weight": sample_weight, "ignore_label": ignore_label}
    if candidates is None:
        tables = _given_tables(reference)
        for option, value in {"measure": measure, **ways}.items():
            if value is not None:
                raise InputError(f"the tables are scored already; give {option} to tradeoff")
    else:
        tables = {}
        for name, candidate in checked_candidates(candidates).items():
            with blaming(shown(name)):
                tables[name] = tradeoff_table(reference, candidate, measure or "accuracy", **ways)
    measures = {table.attrs.get("measure", "value") for table in tables.values()}
    if len(measures) > 1:
        raise InputError(f"the tables hold several measures, {shown(sorted(measures))}; give one")
    ax, entries = axes(ax), []
    for (name, table), style in zip(tables.items(), point_styles(len(tables)), strict=True):
        x, y = table[["coverage", "value"]].to_numpy(dtype=np.float64).T
        if len(table) > _MOST_POINTS:
            (mark,) = ax.plot(x, y, color=style["color"], gid="curve")
        else:
            ax.plot(x, y, ":", color=style["color"], marker=style["marker"], lw=1, ms=4, mfc="w")
            (mark,) = ax.plot(x[:1], y[:1], **style, zorder=3, gid="point")
        entries.append((name, mark))
    ax.set(xlabel="coverage: the share of objects that are scored", xlim=(0, 1.03))
    return _finished(ax, measures.pop(), entries)


def credal_rand(
    reference: Any,
    candidates: Mapping[Any, Any],
    ax: Axes | None = None,
    *,
    distance: str = "conflict",
    align: str | None = None,
    sample_weight: Any = None,
    ignore_label: Hashable = None,
) -> Axes:
    """Draw each candidate's `softeval.credal_rand` against its `softeval.nonspecificity`.

    Up and to the left is better. A line joins the candidates that no other beats on both.

    Parameters
    ----------
    reference, candidates
        A partition, and a dict of partitions by name.
    ax
        The axes to draw on; by default those of a new figure.
    distance
        That of `softeval.credal_rand`. The default here is "conflict", which measures consistency:
        ignorance raises it, and so it is the one to weigh against nonspecificity.
    align, sample_weight, ignore_label
        As in `softeval.compare`.
    """
    check_choice("distance", distance, DISTANCES)
    measure = f"credal_rand:distance={distance}"
    table = compare(
        reference,
        checked_candidates(candidates),
        ["nonspecificity", measure],
        align,
        sample_weight=sample_weight,
        ignore_label=ignore_label,
    )
    ax, points = axes(ax), table[["nonspecificity", measure]].to_numpy(dtype=np.float64)
    entries: list[tuple[Hashable, Any]] = [
        (name, ax.plot(*point, **style, zorder=3, gid="point")[0])
        for name, point, style in zip(candidates, points, point_styles(len(points)), strict=True)
    ]
    x, y = points[np.lexsort((-points[:, 1], points[:, 0]))].T
    is_unbeaten = y > np.append(-np.inf, np.maximum.accumulate(y)[:-1]) + TIE
    if is_unbeaten.sum() > 1:
        line: dict[str, Any] = {"color": "0.6", "lw": 1, "linestyle": "--"}
        ax.step(x[is_unbeaten], y[is_unbeaten], where="post", gid="front", **line)
        entries.append(("not beaten on both", marker(line)))
    ax.set_xlabel("nonspecificity")
    return _finished(ax, measure, entries)


def _given_tables(tables: Any) -> dict[Any, Any]:
    def is_table(table: Any) -> bool:
        return {"coverage", "value"} <= set(getattr(table, "columns", ()))

    if is_table(tables):
        return {"candidate": tables}
    if not (isinstance(tables, Mapping) and all(map(is_table, tables.values()))):
        raise InputError(
            "give a reference and a dict of candidates, or a dict of the tables of "
            f"softeval.tradeoff alone; not {shown(tables)}"
        )
    return dict(checked_candidates(tables))


def _finished(ax: Axes, measure: str, entries: list[tuple[Hashable, Any]]) -> Axes:
    ax.set_ylabel(label(measure), **LITERAL)
    ax.grid(color="0.92")
    ax.set_axisbelow(True)
    legend(ax, entries)
    return ax
