"""The scores of a grid of two parameters, as a heat map for each measure."""

from typing import Any

import numpy as np
import pandas as pd

from softeval.plot.canvas import label
from softeval.plot.heat_maps import heat_map
from softeval.study.reporting.figures import Figure, drawing, panels
from softeval.study.spec.manifest import Record, measure_with

# The end of the file's name.
HEAT_MAP = "heat-map"


def heat_maps(
    grid: Record,
    settings: pd.DataFrame,
    cells: pd.DataFrame,
    titles: dict[str, str],
    remark: str,
    manifest: Record,
) -> Figure:
    """``settings`` has the values of the two parameters for each point."""
    down, across = settings.columns
    caption = (
        f"{grid['name']} against {down} and {across}, as means over the data sets and the seeds. "
        "Darker is better where a measure has an arrow, and otherwise greater."
    )
    if cells["is_flawed"].any():
        caption += " A setting with runs that failed, collapsed or may not win is grey."
    with drawing() as figure:
        all_axes = panels(figure, list(titles.values()), str(across))
        figure.set_figwidth(1.3 * figure.get_figwidth())
        figure.subplots_adjust(wspace=0.45)
        for axes, column in zip(all_axes, titles, strict=True):
            points = cells[cells["measure"] == column].groupby("algorithm")
            means = points["value"].mean()
            texts = _spread(means.map(lambda m: "—" if np.isnan(m) else f"{m:#.3g}"), settings)
            is_distance = measure_with(column, manifest)["greater_is_better"] is False
            is_reversed = is_distance and cells.loc[cells["measure"] == column, "competes"].all()
            sound = _spread(means.mask(points["is_flawed"].any()), settings)
            heat_map(
                axes,
                sound,
                texts.to_numpy().tolist(),
                "",
                cmap="Blues_r" if is_reversed else "Blues",
            )
            axes.grid(False)
            axes.set_facecolor("0.75")
            axes.set(xlabel=label(across), ylabel=label(down))
        return Figure.of(f"sensitivity.{grid['file']}.{HEAT_MAP}", caption + remark, figure)


def _spread(by_point: "pd.Series[Any]", settings: pd.DataFrame) -> pd.DataFrame:
    """The first parameter down and the second across, each in rising order."""
    index = pd.MultiIndex.from_frame(settings)
    return by_point.reindex(settings.index).set_axis(index).unstack()
