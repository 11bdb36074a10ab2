"""How the scores of a grid change with each of its parameters."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from softeval.plot.canvas import label
from softeval.study.manifest import Record
from softeval.study.measures import file_stem
from softeval.study.reporting.figures import Figure, drawing, name_series, panels, series_style
from softeval.study.reporting.overview import directed
from softeval.study.reporting.sections import Section
from softeval.study.results import Results

_MOST_TICKS = 6


def grid_scores(grid: Record, results: Results) -> pd.DataFrame:
    """The rows of every point, as in ``scores.csv``, with a column for each parameter."""
    settings = pd.DataFrame.from_dict(grid["points"], orient="index")
    scores = results.scores(results.all_cells[results.all_cells["algorithm"].isin(settings.index)])
    for place, (name, texts) in enumerate(settings.items(), start=2):
        numbers = pd.to_numeric(texts, errors="coerce")
        values = numbers if numbers.notna().all() else texts
        scores.insert(place, f"param_{name}", scores["algorithm"].map(values))
    return scores


def sensitivity_figures(
    grid: Record, results: Results, sections: list[Section]
) -> Iterator[Figure]:
    """One for each parameter that varies, with a panel for each measure."""
    settings = pd.DataFrame.from_dict(grid["points"], orient="index")
    cells = results.all_cells[results.all_cells["algorithm"].isin(settings.index)]
    is_sound = (cells["status"] == "ok") & ~cells["is_collapsed"]
    remark = "" if is_sound.all() else " Fits that failed, collapsed or have no value are left out."
    cells = cells[is_sound]
    titles = _titles(cells, sections, grid["select"])
    choices = results.choices[results.choices["algorithm"] == grid["name"]].dropna(subset="point")
    datasets = [item["name"] for item in results.manifest["datasets"]]
    varied = [name for name in settings if settings[name].nunique() > 1]
    stems: list[str] = []
    for parameter in (varied or list(settings)[:1]) if titles else []:
        places = _places(list(settings[parameter].unique()))
        place_of = settings[parameter].map(places)
        placed = cells.assign(x=cells["algorithm"].map(place_of))
        chosen = dict(zip(choices["dataset"], choices["point"].map(place_of), strict=True))
        caption = f"{grid['name']} against {parameter}, as means over the seeds"
        others = [str(name) for name in varied if name != parameter]
        caption += f" and over the values of {', '.join(others)}." if others else "."
        caption += " A ring marks the chosen value." if chosen else ""
        caption += remark
        if any(title.startswith("≈") for title in titles.values()):
            caption += " ≈ marks a measure that rests on estimates."
        stems.append(file_stem(str(parameter), stems))
        with drawing() as figure:
            all_axes = panels(figure, list(titles.values()), str(parameter))
            for axes, column in zip(all_axes, titles, strict=True):
                _draw_lines(axes, placed[placed["measure"] == column], datasets, chosen, places)
            name_series(figure, datasets)
            drawn = Figure.of(f"sensitivity.{grid['file']}.{stems[-1]}", caption, figure)
        yield drawn


def _titles(cells: pd.DataFrame, sections: list[Section], select: str | None) -> dict[str, str]:
    """For each column that gets a panel."""
    titles = {section.column: directed(section) for section in sections}
    if select is not None:
        titles.setdefault(select, select)
    if any(section.measure["is_lower"] for section in sections) or cells["coverage"].nunique() > 1:
        titles.setdefault("coverage", "coverage")
    is_estimate = (cells["low"] < cells["high"]).groupby(cells["measure"]).any()
    return {
        column: f"≈ {title}" if is_estimate[column] else title
        for column, title in titles.items()
        if column in is_estimate
    }


def _places(values: list[str]) -> dict[str, float]:
    """Numbers stand at their values, or at their logarithms if they span two powers of ten."""
    numbers = pd.to_numeric(pd.Series(values), errors="coerce").to_numpy(dtype=float)
    if not np.isfinite(numbers).all():
        numbers = np.arange(len(values), dtype=float)
    elif 0 < 100 * numbers.min() <= numbers.max():
        numbers = np.log10(numbers)
    return dict(sorted(zip(values, numbers.tolist(), strict=True), key=lambda pair: pair[1]))


def _draw_lines(
    axes: Any,
    cells: pd.DataFrame,
    datasets: list[str],
    chosen: dict[str, float],
    places: dict[str, float],
) -> None:
    for number, dataset in enumerate(datasets):
        # A value without a score is a gap in the line.
        means = cells[cells["dataset"] == dataset].groupby("x")["value"].mean()
        means = means.reindex(list(places.values()))
        axes.plot(means.index, means, markersize=3.5, linewidth=1, **series_style(number))
        if dataset in chosen:
            ring = {"marker": "o", "markersize": 9, "fillstyle": "none"}
            axes.plot(
                chosen[dataset], means.loc[[chosen[dataset]]].iloc[0], **series_style(number) | ring
            )
    ticks = list(places)[:: -(-len(places) // _MOST_TICKS)]
    texts = [label(_rounded(text)) for text in ticks]
    slant = {"rotation": 30, "ha": "right"} if sum(map(len, texts)) > 28 else {}
    axes.set_xticks([places[text] for text in ticks], texts, **slant)


def _rounded(text: str) -> str:
    """Such as the 0.30000000000000004 of a computed grid."""
    try:
        return f"{float(text):g}"
    except ValueError:
        return text
