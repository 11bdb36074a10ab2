"""Diagrams of average ranks, with bars over the algorithms that a test cannot tell apart."""

import math
from typing import Any

import pandas as pd

from softeval.extras import require
from softeval.study.ranking.mean_ranks import critical_difference
from softeval.study.ranking.verdict import Verdict, datasets_for_leader, datasets_for_wilcoxon
from softeval.study.reporting.figures import Figure, drawing
from softeval.study.reporting.findings import out_of_reach
from softeval.study.reporting.limits import core_caveat
from softeval.study.reporting.sections import Section


def nemenyi_diagram(section: Section, verdict: Verdict) -> Figure:
    (n, k), alpha = verdict.merits.value.shape, verdict.alpha
    test = "Nemenyi's test" if k > 2 else "the sign test"
    caption = _caption(section, verdict, test, datasets_for_leader(k, alpha))
    with drawing() as figure:
        axes = _draw(figure, verdict, verdict.apart_by_nemenyi)
        if k > 2:
            difference = critical_difference(n, k, alpha)
            axes.plot([1, 1 + difference], [1.9, 1.9], "|-", color="black", lw=1, clip_on=False)
            axes.text(1, 2.3, f"critical difference {difference:.2f}")
            axes.set_xlim(right=max(k, 1 + difference))
        return Figure.of(section.file, caption, figure)


def wilcoxon_diagram(section: Section, verdict: Verdict) -> Figure:
    k, test = len(verdict.merits.methods), "Wilcoxon's test with Holm's correction for all pairs"
    caption = _caption(
        section, verdict, test, datasets_for_wilcoxon(math.comb(k, 2), verdict.alpha)
    )
    caption += " This test does not read the ranks, so a bar holds only the algorithms at its dots."
    with drawing() as figure:
        _draw(figure, verdict, verdict.apart_by_wilcoxon, marker="o", markersize=6)
        return Figure.of(f"{section.file}.wilcoxon", caption, figure)


def _caption(section: Section, verdict: Verdict, test: str, needed: int) -> str:
    n = len(section.datasets)
    caption = (
        f"Average ranks under {section.label} over {n} data sets, the best on the left. A bar "
        f"joins algorithms that {test} cannot tell apart at {verdict.alpha:g}"
    )
    caption += " within the bounds of the estimates." if verdict.merits.is_estimate else "."
    caption += core_caveat([section])
    if n < needed:
        return f"{caption} {out_of_reach(verdict.alpha, n, needed)}"
    if verdict.omnibus.pvalue > verdict.alpha:
        return f"{caption} The test of all is not significant, so one bar joins them all."
    return caption


def _draw(figure: Any, verdict: Verdict, is_apart: pd.DataFrame, **bars: Any) -> Any:
    posthocs = require("scikit_posthocs", "study", "The report")
    ranks, axes = verdict.merits.average_ranks, figure.add_axes((0, 0, 1, 1))
    k, about = len(ranks), "≈" if verdict.merits.is_estimate else ""
    posthocs.critical_difference_diagram(
        ranks,
        # The library asks for p-values, but reads only which side of the level they are on.
        (~is_apart).astype(float),
        ax=axes,
        label_fmt_left=f"{{label}} ({about}{{rank:.2f}})\N{NO-BREAK SPACE}",
        label_fmt_right=f"\N{NO-BREAK SPACE}({about}{{rank:.2f}}) {{label}}",
        color_palette=["#1f4e79"] * k,
        elbow_props={"linewidth": 1, "clip_on": False},
        marker_props={"s": 16, "clip_on": False},
        crossbar_props={"linewidth": 3, "clip_on": False, **bars},
        text_h_margin=0.03 * k,
    )
    lowest = axes.dataLim.y0
    axes.set(xlim=(1, k), ylim=(lowest - 0.5, 1))
    axes.spines["top"].set_bounds(1, k)
    axes.set_xticks(range(1, k + 1, math.ceil(k / 20)))
    figure.set_size_inches(5.5, 0.22 * (1.5 - lowest))
    return axes
