"""The critical-difference diagram."""

import numpy as np
import pandas as pd

from softeval.extras import require
from softeval.study.reporting.figures import Figure, drawing


def draw_ranks(name: str, caption: str, ranks: "pd.Series[float]", difference: float) -> Figure:
    """A bar joins ranks that are closer than ``difference``."""
    posthocs = require("scikit_posthocs", "study", "The report")
    k, values = len(ranks), ranks.to_numpy()
    # The library asks for p-values, but reads only which side of the level they are on.
    is_close = np.abs(values[:, None] - values) < difference
    pvalues = pd.DataFrame(is_close.astype(float), ranks.index, ranks.index)
    with drawing() as figure:
        axes = figure.add_axes((0, 0, 1, 1))
        posthocs.critical_difference_diagram(
            ranks,
            pvalues,
            ax=axes,
            label_fmt_left="{label} ({rank:.2f})\N{NO-BREAK SPACE}",
            label_fmt_right="\N{NO-BREAK SPACE}({rank:.2f}) {label}",
            color_palette=["#1f4e79"] * k,
            elbow_props={"linewidth": 1, "clip_on": False},
            marker_props={"s": 16, "clip_on": False},
            crossbar_props={"linewidth": 3, "clip_on": False},
            text_h_margin=0.03 * k,
        )
        lowest = axes.dataLim.y0
        axes.plot([1, 1 + difference], [1.9, 1.9], "|-", color="black", lw=1, clip_on=False)
        axes.text(1, 2.3, f"critical difference {difference:.2f}")
        axes.set(xlim=(1, max(k, 1 + difference)), ylim=(lowest - 0.5, 3))
        axes.spines["top"].set_bounds(1, k)
        axes.set_xticks(range(1, k + 1, -(-k // 20)))
        figure.set_size_inches(5.5, 0.22 * (3.5 - lowest))
        return Figure.of(name, caption, figure)
