"""Whether belief and plausibility hold, and what they cost."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from softeval.analysis.cases import door_for
from softeval.analysis.requests import blaming
from softeval.analysis.scoring.calibration import Calibration, calibration_of
from softeval.errors import InputError, TooLargeError, shown
from softeval.measures.calibration import BINS
from softeval.plot.canvas import (
    LITERAL,
    MOST_NAMED,
    checked_candidates,
    label,
    legend,
    marker,
    point_styles,
)
from softeval.plot.panels import counted, new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_IN_A_ROW = 4
# In inches.
_WIDTH, _DIAGRAM_HEIGHT, _CURVES_HEIGHT = 11.5, 2.9, 3.8
_MARKED_LEVEL = 0.9
_GUIDE: dict[str, Any] = {"color": "0.45", "lw": 1, "linestyle": "--", "zorder": 1}
_GAP: dict[str, Any] = {"color": "black", "lw": 1}
_BAND_ALPHA = 0.22


def calibration(
    reference: Any,
    candidates: Mapping[Any, Any],
    ax: Any = None,
    *,
    bins: int = BINS,
    align: str | None = None,
    sample_weight: Any = None,
    ignore_label: Hashable = None,
) -> list[Axes]:
    """Draw what `softeval.calibration` finds: a panel for each candidate, then two for them all.

    A candidate's panel is its reliability diagram. The points should lie in the band from belief to
    plausibility, which for fuzzy memberships is the diagonal. A larger point holds more entries.
    The bins are pooled over the clusters, so opposite gaps can cancel here, but not in the error.

    The next has the hit rate of the objects' sets against their level of belief. Belief can be
    trusted where the curve is above the diagonal. The last has it against their mean size, so up
    and to the left is better. Both mark the level 0.9.

    Parameters
    ----------
    reference, candidates
        A partition, and a dict of up to 20 partitions by name.
    ax
        The axes to draw on, one for each panel; by default those of a new figure.
    bins
        How many bins of equal width the memberships from 0 to 1 fall into.
    align, sample_weight, ignore_label
        As in `softeval.compare`.
    """
    if (count := len(checked_candidates(candidates))) > MOST_NAMED:
        raise TooLargeError(f"{count} candidates are over the limit of {MOST_NAMED} panels")
    if reference is None:
        raise InputError("calibration needs a reference, not None")
    door, found = door_for(reference, None, align, sample_weight, ignore_label), {}
    for name, candidate in candidates.items():
        with blaming(shown(name)):
            found[name] = calibration_of(door.admit(candidate).pair, bins)
    drawn = _new_panels(count) if ax is None else counted(ax, count + 2)
    draw_calibrations(found, drawn)
    return drawn


def _new_panels(count: int) -> list[Axes]:
    figure = new_figure(layout="constrained")
    if count == 1:
        figure.set_size_inches(_WIDTH + 1, _CURVES_HEIGHT)
        return list(figure.subplots(1, 3))
    n_rows = math.ceil(count / _IN_A_ROW)
    heights = n_rows * _DIAGRAM_HEIGHT, _CURVES_HEIGHT
    figure.set_size_inches(_WIDTH, sum(heights))
    above, below = figure.add_gridspec(2, height_ratios=heights)
    grid = above.subgridspec(n_rows, math.ceil(count / n_rows))
    places = [*(grid[place] for place in range(count)), *below.subgridspec(1, 2)]
    return [figure.add_subplot(place) for place in places]


def draw_calibrations(found: Mapping[Any, Calibration], drawn: list[Axes]) -> None:
    from matplotlib.patches import Patch

    *diagrams, by_level, by_size = drawn
    entries: list[tuple[Hashable, Any]] = []
    for ax, (name, one), style in zip(
        diagrams, found.items(), point_styles(len(found)), strict=True
    ):
        _draw_reliability(ax, one, style)
        ax.set_title(f"{label(name)}\ncalibration error {one.error:.3f}", size=10, **LITERAL)
        marked = one.sets[one.sets["level"] == _MARKED_LEVEL]
        for panel, x in (by_level, "level"), (by_size, "size"):
            panel.plot(one.sets[x], one.sets["hit_rate"], color=style["color"], gid="sets")
            panel.plot(marked[x], marked["hit_rate"], **style, zorder=3, gid="marked")
        entries.append((name, marker(style)))
    by_level.set(xlim=(0, 1.03), ylim=by_size.get_ylim(), xlabel="level of belief")
    by_level.plot([0, 1], [0, 1], **_GUIDE)
    by_level.fill_between([0, 1], 0, [0, 1], color="0.5", alpha=0.12, lw=0, hatch="//")
    by_level.set_title("Is belief safe? Not in the hatched part", size=10)
    by_size.set_title(f"What does it cost? Marks at level {_MARKED_LEVEL}", size=10)
    by_size.set_xlabel("mean size of the sets")
    for panel in by_level, by_size:
        panel.set_ylabel("hit rate of the sets")
    for panel in drawn:
        panel.grid(color="0.92")
        panel.set_axisbelow(True)
    entries += [
        ("belief to plausibility", Patch(color="0.3", alpha=_BAND_ALPHA, lw=0)),
        ("gap", marker({**_GAP, "marker": "|", "ms": 10})),
    ]
    legend(by_size, entries)


def _draw_reliability(ax: Axes, found: Calibration, style: dict[str, Any]) -> None:
    table, colour = found.reliability, style["color"]
    x, y, low, high = (table[c] for c in ("membership", "frequency", "belief", "plausibility"))
    ax.plot([0, 1], [0, 1], **_GUIDE)
    ax.fill_between(x, low, high, color=colour, alpha=_BAND_ALPHA, lw=0, gid="band")
    if len(table) == 1:  # the band then has no width
        ax.vlines(x, low, high, color=colour, alpha=_BAND_ALPHA, lw=12)
    ax.vlines(x, y, y.clip(low, high), **_GAP, gid="gaps")
    points: dict[str, Any] = {"color": colour, "marker": style["marker"], "ec": "w", "lw": 0.6}
    ax.scatter(x, y, 8 + 170 * np.sqrt(table["share"]), **points, zorder=3, gid="frequency")
    ax.set(xlim=(-0.05, 1.05), ylim=(-0.05, 1.05), xlabel="membership", ylabel="frequency")
