"""The transport intervals of several candidates."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from softeval.arrays import Floats
from softeval.errors import InputError, shown, some
from softeval.plot.canvas import LITERAL, axes, check_clusters, label, legend, marker
from softeval.results import TransportResult

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ENDS = ("d0", "d1")
_SUFFIXES = ("", "_low", "_high")
_BAR = "#9ecae1"
_MARKS: dict[str, dict[str, Any]] = {
    "d0": {"marker": "o", "color": "#08519c", "markersize": 5},
    "d1": {"marker": "D", "color": "#a63603", "markersize": 4.5},
}


def intervals(results: Any, ax: Axes | None = None, *, measure: str | None = None) -> Axes:
    """Draw each candidate's [d0, d1] as a bar, with whiskers for the bounds on its ends.

    Parameters
    ----------
    results
        A table from `softeval.compare` with a transport measure, or a dict of the results of
        `softeval.transport` by name.
    ax
        The axes to draw on; by default those of a new figure.
    measure
        Where the table has several intervals, the one to draw, as it was typed.
    """
    names, numbers, title = _numbers(results, measure)
    check_clusters(len(names), "candidates")
    ax, rows = axes(ax), np.arange(len(names))
    d0, d1 = numbers[:, :, 0].T
    bars = ax.barh(rows, d1 - d0, left=d0, height=0.5, color=_BAR)
    entries: list[tuple[Hashable, Any]] = []
    # The ends lie off the middle, so that both show where they are equal.
    for end, (values, lows, highs), shift in zip(
        _ENDS, numbers.transpose(1, 2, 0), (-0.1, 0.1), strict=True
    ):
        loose, style = lows < highs, _MARKS[end]
        if loose.any():
            middles, reach = (lows + highs)[loose] / 2, (highs - lows)[loose] / 2
            whiskers = {"fmt": "none", "ecolor": style["color"], "capsize": 4, "elinewidth": 1}
            ax.errorbar(middles, rows[loose] + shift, xerr=reach, **whiskers)
        ax.plot(values, rows + shift, linestyle="", clip_on=False, gid=end, **style)
    entries += [("d0: best case", marker(_MARKS["d0"])), ("ambiguity", bars)]
    entries.append(("d1: worst case", marker(_MARKS["d1"])))
    if (numbers[:, :, 1] < numbers[:, :, 2]).any():
        entries.append(
            ("bounds on an estimate", marker({"linestyle": "-", "color": "0.3", "lw": 1}))
        )
    ax.set_yticks(rows, [label(name) for name in names], **LITERAL)
    ax.set_xlabel(title, **LITERAL)
    ax.set(xlim=(0, 1.05 * numbers[np.isfinite(numbers)].max() or 1), ylim=(len(names) - 0.5, -0.5))
    ax.grid(axis="x", color="0.92")
    ax.set_axisbelow(True)
    legend(ax, entries)
    return ax


def _numbers(results: Any, measure: str | None) -> tuple[list[Hashable], Floats, str]:
    """The names; candidates x ends x (value, low, high); and what was measured."""
    if isinstance(results, Mapping) and set(map(type, results.values())) == {TransportResult}:
        ends = [[(t.d0, *t.d0_bounds), (t.d1, *t.d1_bounds)] for t in results.values()]
        return list(results), np.array(ends), "distance"
    columns = [name for name in getattr(results, "columns", ()) if isinstance(name, str)]
    stems = [name.removesuffix(".d0") for name in columns if name.endswith(".d0")]
    parts = [f".{end}{suffix}" for end in _ENDS for suffix in _SUFFIXES]
    found = [stem for stem in stems if all(stem + part in columns for part in parts)]
    if not found or not len(results):
        raise InputError(
            'give a table from compare with the measure "transport" and its _low and _high '
            f"columns, or a dict of the results of transport; not {shown(results)}"
        )
    if measure not in found and (measure is not None or len(found) > 1):
        raise InputError(f"the table has the intervals {some(found)}; name one with measure=")
    stem = measure or found[0]
    numbers = results[[stem + part for part in parts]].to_numpy(dtype=np.float64)
    return list(results.index), numbers.reshape(-1, 2, 3), stem
