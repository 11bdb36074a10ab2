"""Whether each algorithm's boundary is worth having: the test of its gain, and the figure."""

import numpy as np
import pandas as pd

from softeval.study.ranking.families import holm
from softeval.study.ranking.ranks import Merits
from softeval.study.ranking.signed_ranks import signed_rank_tests
from softeval.study.reporting.figures import (
    HOLLOW_NOTE,
    Figure,
    drawing,
    name_series,
    panels,
    series_style,
)
from softeval.study.reporting.findings import wilcoxon_reach
from softeval.study.reporting.means import mean_cells
from softeval.study.reporting.overview import directed
from softeval.study.reporting.sections import Section
from softeval.study.reporting.significance import bound_note
from softeval.study.reporting.summary import marks
from softeval.study.reporting.tables import Cell, Table, with_record
from softeval.study.spec.manifest import Record, ranked

_MOST_PANELS = 24
_CURVE = {"color": "0.3", "linestyle": "-", "linewidth": 1.2}


def gain_tests(section: Section) -> pd.DataFrame:
    """Each ranked algorithm but the baseline, against a gain of 0."""
    names = [name for name in section.merits.methods if name != section.manifest["baseline"]]
    gains = section.merits.among(names)
    parts = (np.pad(part, [(0, 0), (0, 1)]) for part in (gains.value, gains.low, gains.high))
    with_zero = Merits(pd.RangeIndex(len(names) + 1), *parts)
    found = signed_rank_tests(with_zero, [(place, len(names)) for place in range(len(names))])
    found["pvalue_holm"] = holm(found["pvalue"].to_numpy())
    found["is_significant"] = found["pvalue_holm"] <= section.manifest["alpha"]
    return found.set_axis(pd.Index(names, name="algorithm"))


def tested_gains(sections: list[Section], manifest: Record) -> dict[Section, pd.DataFrame]:
    has_others = ranked(manifest) != [manifest["baseline"]]
    return {section: gain_tests(section) for section in sections if section.is_gain and has_others}


def gains_table(tested: dict[Section, pd.DataFrame], manifest: Record) -> Table:
    cells: dict[str, dict[str, Cell]] = {}
    parts = {}
    for section, tests in tested.items():
        means = mean_cells(section)
        cells[section.label] = {
            str(name): with_record(means[name], row, section.has_bounded_pvalues)
            for name, row in tests.iterrows()
        }
        parts[section.heading] = section.overall.loc[tests.index].join(tests)
    caption = (
        f"Gain at equal coverage: the score on an algorithm's cores, less that of "
        f"{manifest['baseline']} when it leaves out as many of its least sure objects. Above 0 is "
        "better. With each mean are the numbers of data sets above/at/below 0, and the p-value of "
        f"Wilcoxon's test after Holm's correction. Bold differs from 0 at {manifest['alpha']:g}."
    )
    caption += wilcoxon_reach(len(tests), tested) + marks(list(tested))
    caption += bound_note(tested)
    numbers = pd.concat(parts, names=["measure", "algorithm"]).reset_index()
    return Table("gains", caption, pd.DataFrame(cells).rename_axis("algorithm"), numbers)


def curves_figure(section: Section, curves: pd.DataFrame) -> Figure:
    """For a score on cores. A panel a data set, as a mean of curves could hide who is above."""
    baseline, datasets = section.manifest["baseline"], section.datasets[:_MOST_PANELS]
    names = [name for name in ranked(section.manifest) if name != baseline]
    curves = curves[curves["measure"] == section.column]
    caption = (
        f"{section.label} against coverage, as means over the seeds. The line is {baseline}, "
        "leaving out more and more of its least sure objects. A point on the better side of it, "
        "where the arrow points, is a gain."
    )
    if len(datasets) < len(section.datasets):
        caption += f" These are the first {len(datasets)} data sets."
    if section.runs["unsound"].any():
        caption += f" {HOLLOW_NOTE}"
    with drawing() as figure:
        for axes, dataset in zip(panels(figure, datasets, "coverage"), datasets, strict=True):
            own = curves[curves["dataset"] == dataset]
            by_seed = own.pivot(index="coverage", columns="seed", values="value")
            line = by_seed.interpolate("index", limit_area="inside").mean(axis=1, skipna=False)
            axes.plot(line.index, line, **_CURVE)
            for number, name in enumerate(names):
                run = section.runs.loc[(dataset, name), :]
                style = series_style(number, is_hollow=bool(run["unsound"]))
                axes.plot(run["coverage"], run["mean"], markersize=6, alpha=0.85, **style)
            if axes.get_subplotspec().is_first_col():
                axes.set_ylabel(directed(section))
        name_series(figure, names, also={baseline: _CURVE})
        return Figure.of(f"{section.file}.gain.curves", caption, figure)
