"""Tables as heat maps."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from softeval.analysis.scoring.explain import Explanation, explain
from softeval.arrays import Floats
from softeval.errors import InputError, shown
from softeval.plot.canvas import LITERAL, axes, check_clusters, label
from softeval.registry import MEASURES

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_MOST_WRITTEN = 12
_MOST_TICKS = 40


def contingency(
    reference: Any,
    candidate: Any = None,
    ax: Axes | None = None,
    *,
    align: str | None = None,
    sample_weight: Any = None,
    ignore_label: Hashable = None,
) -> Axes:
    """Draw the soft contingency table, with the matched clusters along the diagonal.

    Parameters
    ----------
    reference, candidate
        Anything that `softeval.as_partition` takes; or the result of `softeval.explain` alone.
    ax
        The axes to draw on; by default those of a new figure.
    align, sample_weight, ignore_label
        As in `softeval.compare`.
    """
    if isinstance(reference, Explanation) == (candidate is not None):
        raise InputError("give a reference and a candidate, or the result of explain alone")
    ways: dict[str, Any] = {"sample_weight": sample_weight, "ignore_label": ignore_label}
    if candidate is None and any(value is not None for value in ways.values()):
        raise InputError(
            "the table is made already; give sample_weight and ignore_label to explain"
        )
    found = reference if candidate is None else explain(reference, candidate, align, **ways)
    check_clusters(max(form.n_real_clusters for form in found._forms))
    table = found.contingency
    pairs = found.clusters[found.clusters["match"] == "one-to-one"]
    rows, columns = (
        np.array([list(names).index(name) for name in pairs[side]], dtype=np.int64)
        for names, side in ((table.index, "reference"), (table.columns, "candidate"))
    )
    order = np.argsort(rows)
    table = table.iloc[_first(rows[order], len(table)), _first(columns[order], table.shape[1])]
    values = table.to_numpy()
    decimals = 1 if values.max() < 1000 and (values % 1).any() else 0
    texts = [[f"{value:,.{decimals}f}" for value in row] for row in values]
    is_weighted = found._case.weights is not None
    if is_weighted and values.max() < 10:  # as with shares that sum to 1
        texts = [[f"{value:.2g}" for value in row] for row in values]
    return heat_map(
        axes(ax), table, texts, "weight" if is_weighted else "objects", cmap="Blues", vmin=0
    )


def pairwise(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw a table from `softeval.pairwise`. Darker is more alike, and "≈" marks an estimate.

    Parameters
    ----------
    table
        The DataFrame, or some of its rows and columns.
    ax
        The axes to draw on; by default those of a new figure.
    """
    if not hasattr(table, "attrs") or np.ndim(table) != 2 or table.empty:
        raise InputError(f"give the table that softeval.pairwise returns, not {shown(table)}")
    check_clusters(max(table.shape), "partitions")
    lows, highs = table.attrs.get("low", {}), table.attrs.get("high", {})

    def text(row: Hashable, column: Hashable, value: float) -> str:
        is_exact = lows.get(row, {}).get(column) == highs.get(row, {}).get(column)
        return f"{'' if is_exact else '≈'}{value:.2f}"

    texts = [[text(name, *cell) for cell in row.items()] for name, row in table.iterrows()]
    measure = table.attrs.get("measure", "")
    name = measure.partition(":")[0].partition(".")[0].strip()
    is_distance = name in MEASURES.names() and MEASURES.get(name).greater_is_better is False
    legend = label(measure) + "\n(some are estimates)" * any("≈" in t for row in texts for t in row)
    return heat_map(axes(ax), table, texts, legend, cmap="Blues_r" if is_distance else "Blues")


def _first(chosen: Any, count: int) -> Any:
    """All places, with the chosen ones first."""
    return np.append(chosen, np.setdiff1d(np.arange(count), chosen))


def heat_map(
    ax: Axes, table: pd.DataFrame, texts: Sequence[Sequence[str]], unit: str, **scale: Any
) -> Axes:
    values: Floats = table.to_numpy(dtype=np.float64)
    image = ax.imshow(values, aspect="auto", interpolation="nearest", **scale)
    ax.figure.colorbar(image, ax=ax).set_label(unit, **LITERAL)
    for axis, names in (ax.xaxis, table.columns), (ax.yaxis, table.index):
        ticks = range(0, len(names), -(-len(names) // _MOST_TICKS))
        labels = [label(names[tick]) for tick in ticks]
        style: dict[str, Any] = {"size": "x-small"} if len(labels) > _MOST_WRITTEN else {}
        if axis is ax.xaxis and len(labels) * max(map(len, labels)) > 40:
            style |= {"rotation": "vertical"} if style else {"ha": "right", "rotation": 40}
        axis.set_ticks(ticks, labels, **style, **LITERAL)
    if max(values.shape) <= _MOST_WRITTEN:
        size = "medium" if values.shape[1] <= _MOST_WRITTEN // 2 else "x-small"
        shades = np.asarray(image.cmap(image.norm(values)))
        for row, column in np.ndindex(values.shape):
            is_dark = shades[row, column, 3] and shades[row, column, :3].mean() < 0.55
            place = {"ha": "center", "va": "center", "color": "w" if is_dark else "k"}
            ax.text(column, row, texts[row][column], place, size=size)
    ax.set(xlabel="candidate", ylabel="reference")
    return ax
