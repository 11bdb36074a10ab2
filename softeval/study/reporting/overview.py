"""The figures of all algorithms at once: score against coverage, and the interval [d0, d1]."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from softeval import plot
from softeval.study.reporting.figures import (
    HOLLOW_NOTE,
    Figure,
    drawing,
    name_series,
    panels,
    series_style,
)
from softeval.study.reporting.sections import Section

ARROWS = {True: " \N{UPWARDS ARROW}", False: " \N{DOWNWARDS ARROW}", None: ""}

_MOST_PANELS = 6


def overview_figures(sections: list[Section], algorithms: list[str]) -> Iterator[Figure]:
    compared = [s for s in sections if s.overall["datasets"].any() and not s.is_gain]
    scores = [s for s in compared if s.competes and s.overall["coverage"].nunique() > 1]
    if scores:
        on_cores = [section for section in scores if section.is_on_cores]
        yield _against_coverage(on_cores[:_MOST_PANELS] or scores[:3], algorithms)
    by_column = {section.column: section for section in compared}
    for section in compared:
        other = by_column.get(section.column.replace(".d0", ".d1"), section)
        if other is not section:
            yield _intervals(section, other, algorithms)


def directed(section: Section) -> str:
    return section.label + ARROWS[section.greater_is_better if section.competes else None]


def _against_coverage(sections: list[Section], algorithms: list[str]) -> Figure:
    caption = (
        "Score against coverage, the share of the objects that an algorithm is sure of, as means "
        "over the data sets. The arrow points to better scores. An algorithm is outdone by one "
        "that scores better at no less coverage."
    )
    if any(section.is_estimate for section in sections):
        caption += " Whiskers are the bounds on an estimate."
    if any(section.overall["unsound"].any() for section in sections):
        caption += f" {HOLLOW_NOTE}"
    with drawing() as figure:
        titles = [directed(section) for section in sections]
        for axes, section in zip(panels(figure, titles, "coverage"), sections, strict=True):
            for number, (_, row) in enumerate(section.overall.loc[algorithms].iterrows()):
                style = series_style(number, is_hollow=bool(row["unsound"]))
                axes.plot(row["coverage"], row["mean"], markersize=7, alpha=0.85, **style)
                if row["is_estimate"]:
                    axes.vlines(row["coverage"], row["low"], row["high"], style["color"], lw=1)
            axes.margins(0.1)
        name_series(figure, algorithms)
        return Figure.of("summary.coverage", caption, figure)


def _intervals(sure: Section, worst: Section, algorithms: list[str]) -> Figure:
    ends = {
        f"distance.{end}{suffix}": section.overall[name]
        for end, section in (("d0", sure), ("d1", worst))
        for suffix, name in (("", "mean"), ("_low", "low"), ("_high", "high"))
    }
    table = pd.DataFrame(ends, algorithms).replace([np.inf, -np.inf], np.nan)
    caption = (
        f"From {sure.label} to {worst.label}, as means over the data sets. d0 is the error that is "
        "sure, and d1 the error if every doubt goes wrong; smaller is better for both."
    )
    with drawing() as figure:
        figure.set_size_inches(5.5, 0.9 + 0.27 * len(table))
        plot.intervals(table, figure.add_axes((0, 0, 1, 1)))
        return Figure.of(f"summary.intervals.{sure.measure['file']}", caption, figure)
