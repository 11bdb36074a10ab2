"""How the scores of a grid change with each of its parameters."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from softeval.plot.curves import positions
from softeval.study.ranking.results import Results
from softeval.study.reporting.figures import Figure, drawing, name_series, panels, series_style
from softeval.study.reporting.heat_maps import HEAT_MAP, heat_maps
from softeval.study.reporting.overview import ARROWS, directed
from softeval.study.reporting.sections import Section
from softeval.study.spec.manifest import Record, measure_with
from softeval.study.spec.measures import file_stem

# Names under an axis are slanted once they have more letters than fit side by side.
_MOST_LETTERS = 28


def grid_scores(grid: Record, results: Results) -> pd.DataFrame:
    """The rows of every point, as in ``scores.csv``, with a column for each parameter."""
    settings, cells = _settings_and_cells(grid, results)
    scores = results.scores(cells)
    for place, (name, texts) in enumerate(settings.items(), start=2):
        scores.insert(place, f"param_{name}", scores["algorithm"].map(_values(texts)))
    return scores


def sensitivity_figures(
    grid: Record, results: Results, sections: list[Section]
) -> Iterator[Figure]:
    """A heat map if two parameters vary, and then lines for each. A measure gets a panel."""
    settings, cells = _settings_and_cells(grid, results)
    cells = cells.assign(
        value=cells["value"].where(cells["status"] == "ok"),
        is_flawed=~cells["is_sound"] | cells["is_collapsed"],
    )
    titles = _titles(cells.dropna(subset="value"), sections, grid["select"], results.manifest)
    if not titles:
        return
    cells = cells[cells["measure"].isin(titles)]
    has_estimates = any(title.startswith("≈") for title in titles.values())
    remark = " ≈ marks a measure that rests on estimates." if has_estimates else ""
    choices = results.choices[results.choices["algorithm"] == grid["name"]].dropna(subset="point")
    chosen = dict(zip(choices["dataset"], choices["point"], strict=True))
    datasets = [item["name"] for item in results.manifest["datasets"]]
    varied = [name for name in settings if settings[name].nunique() > 1]
    if len(varied) == 2:
        values = settings[varied].apply(_values)
        yield heat_maps(grid, values, cells, titles, remark, results.manifest)
    stems = [HEAT_MAP]
    for parameter in varied or list(settings)[:1]:
        caption = f"{grid['name']} against {parameter}, as means over the seeds"
        others = [str(name) for name in varied if name != parameter]
        caption += f" and over the values of {', '.join(others)}." if others else "."
        caption += " A ring marks the chosen value." if chosen else ""
        if cells["is_flawed"].any():
            caption += " A cross marks a mean with runs that failed, collapsed or may not win."
        stems.append(file_stem(str(parameter), stems))
        with drawing() as figure:
            all_axes = panels(figure, list(titles.values()), str(parameter))
            for axes, column in zip(all_axes, titles, strict=True):
                place_of = _places(axes, _values(settings[parameter]))
                _draw_lines(axes, cells[cells["measure"] == column], datasets, chosen, place_of)
            name_series(figure, datasets)
            drawn = Figure.of(f"sensitivity.{grid['file']}.{stems[-1]}", caption + remark, figure)
        yield drawn


def _settings_and_cells(grid: Record, results: Results) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Points by parameters, and the cells of those points."""
    settings = pd.DataFrame.from_dict(grid["points"], orient="index")
    return settings, results.all_cells[results.all_cells["algorithm"].isin(settings.index)]


def _titles(
    cells: pd.DataFrame, sections: list[Section], select: str | None, manifest: Record
) -> dict[str, str]:
    """For each column that gets a panel."""
    titles = {section.column: directed(section) for section in sections}
    if select is not None:
        titles.setdefault(
            select, select + ARROWS[measure_with(select, manifest)["greater_is_better"]]
        )
    if any(section.measure["is_lower"] for section in sections) or cells["coverage"].nunique() > 1:
        titles.setdefault("coverage", "coverage")
    is_estimate = (cells["low"] < cells["high"]).groupby(cells["measure"]).any()
    return {
        column: f"≈ {title}" if is_estimate[column] else title
        for column, title in titles.items()
        if column in is_estimate
    }


def _values(texts: "pd.Series[str]") -> "pd.Series[Any]":
    """Numbers, if all of them are and differ as such. To scikit-learn, 1 and 1.0 may differ."""
    numbers = pd.to_numeric(texts, errors="coerce")
    return numbers if numbers.notna().all() and numbers.nunique() == texts.nunique() else texts


def _places(axes: Any, values: "pd.Series[Any]") -> "pd.Series[float]":
    """Where each point stands on the horizontal axis."""
    places = pd.Series(positions(axes, values), values.index)
    if axes.get_xscale() == "log":  # whose own labels are formulas, which the style turns off
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
    elif sum(len(value) for value in set(values) if isinstance(value, str)) > _MOST_LETTERS:
        axes.tick_params(axis="x", labelrotation=30)
    return places


def _draw_lines(
    axes: Any,
    cells: pd.DataFrame,
    datasets: list[str],
    chosen: dict[str, str],
    place_of: "pd.Series[float]",
) -> None:
    for number, dataset in enumerate(datasets):
        rows, style = cells[cells["dataset"] == dataset], series_style(number)
        places = rows["algorithm"].map(place_of)
        means = rows["value"].groupby(places).mean()
        # A value without a score is a gap in the line.
        means = means.reindex(np.unique(place_of))
        axes.plot(means.index, means, markersize=3.5, linewidth=1, **style)
        flawed = means.loc[places[rows["is_flawed"]].unique()]
        axes.plot(flawed.index, flawed, "x", color="black", markersize=7)
        if dataset in chosen:
            x = place_of[chosen[dataset]]
            axes.plot(x, means.loc[x], "o", color=style["color"], markersize=9, fillstyle="none")
