"""Axes for the pictures that have several panels."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from softeval.errors import InputError
from softeval.extras import require

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def panels(ax: Any, count: int, height: float) -> list[Axes]:
    """The given axes, or those of a new figure, in a column and each so many inches high."""
    if ax is None:
        require("matplotlib", "plot", "plotting")
        from matplotlib import pyplot

        ax = pyplot.figure(**figure_options(count, height)).subplots(count, sharex=True)
    given = list(np.ravel(np.array(ax, dtype=object)))
    if len(given) != count:
        raise InputError(
            f"this picture has {count} panels; give ax= so many axes, not {len(given)}"
        )
    return given


def figure_options(count: int, height: float) -> dict[str, Any]:
    return {"figsize": (7, 0.8 + count * height), "layout": "constrained"}
