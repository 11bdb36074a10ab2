"""What was run: the data sets, the times, the chosen settings, and what went wrong."""

from typing import Any

import pandas as pd

from softeval.study.ranking.results import Results
from softeval.study.ranking.selection import PASSING_OVER, RUN
from softeval.study.reporting.sections import wide
from softeval.study.reporting.tables import ABSENT, Cell, Table, listed
from softeval.study.spec.algorithms import setting_text
from softeval.study.spec.manifest import Record, competitors, grids_by_select


def datasets_table(manifest: Record) -> Table:
    names = {"name": "dataset", "n_objects": "objects", "n_features": "features"}
    names |= {"n_classes": "classes", "origin": "origin"}
    numbers = pd.DataFrame(manifest["datasets"])[list(names)].rename(columns=names)
    numbers = numbers.astype({"classes": "Int64"})
    counts = numbers.set_index("dataset").drop(columns="origin").astype(object)
    cells = counts.map(lambda count: ABSENT if pd.isna(count) else Cell(f"{count:,}"))
    caption = "The data sets."
    if numbers["classes"].isna().any():
        caption += " — marks one without labels."
    return Table("datasets", " ".join([caption, *weighing_notes(manifest)]), cells, numbers)


def weighing_notes(manifest: Record) -> list[str]:
    """A sentence for each data set whose scores do not count all objects alike."""
    return [
        f"On {item['name']}, all objects are fitted alike, and {item['weighing']}."
        for item in manifest["datasets"]
        if "weighing" in item
    ]


def times_table(results: Results) -> Table:
    manifest, fits = results.manifest, results.fits
    saved = fits["random_state"].isna()
    seconds = fits[(fits["status"] == "ok") & ~saved].groupby(["dataset", "algorithm"])["seconds"]
    means = seconds.mean().to_dict()
    points = results.choices.set_index(["dataset", "algorithm"])["point"].to_dict()
    datasets = [item["name"] for item in manifest["datasets"]]
    index = pd.MultiIndex.from_product([datasets, competitors(manifest)])
    times = [means.get((dataset, points.get((dataset, name), name))) for dataset, name in index]
    numbers = wide(pd.Series(times, index, dtype=float))
    average = numbers.mean(skipna=False).to_frame("average").T
    cells = pd.concat([numbers, average]).map(
        lambda time: ABSENT if pd.isna(time) else Cell(_seconds_text(time))
    )
    caption = "Seconds for one fit on one thread, as the mean over the seeds."
    if points:
        caption += " For a grid, this is the chosen setting alone, without the search."
    if numbers.isna().to_numpy().any():
        caption += " — marks failed fits and saved partitions."
    return Table.with_rows("times", caption, cells, numbers, "dataset", has_footer=True)


def _seconds_text(seconds: float) -> str:
    return f"{seconds:.3f}" if seconds < 10 else f"{seconds:,.1f}"


def settings_table(results: Results, labels: dict[str, str]) -> Table | None:
    grids = {grid["name"]: grid for grid in results.manifest["grids"] if grid["select"]}
    if not grids:
        return None
    rows = []
    cells: dict[str, dict[str, Cell]] = {name: {} for name in grids}
    for choice in results.choices.to_dict("records"):
        grid, n_passed = grids[choice["algorithm"]], choice["passed_over"]
        setting = setting_text(grid["points"].get(choice["point"], {}))
        place = {name: choice[name] for name in ("dataset", "algorithm")}
        found = {"value": choice["value"], "passed_over": n_passed}
        rows.append(place | {"setting": setting, "select": grid["select"]} | found)
        detail = f"({n_passed} of {len(grid['points'])} passed over)" if n_passed else ""
        cells[grid["name"]][choice["dataset"]] = Cell(setting or "—", detail)
    choosing = grids_by_select(results.manifest).items()
    by = [f"{listed(names)} by {labels.get(column, column)}" for column, names in choosing]
    caption = f"The setting with the best mean over the seeds on each data set: {'; '.join(by)}."
    if results.choices["passed_over"].any():
        caption += f" {PASSING_OVER}"
    return Table(
        "settings", caption, pd.DataFrame(cells).rename_axis("dataset"), pd.DataFrame(rows)
    )


def algorithm_rows(results: Results) -> list[Record]:
    """Each algorithm as defined, with the kinds that it gave and the time that it took."""
    fits = dict(list(results.fits.groupby("algorithm")))
    return [
        algorithm
        | {
            "kinds": list(fits[algorithm["name"]]["kind"].dropna().unique()),
            "seconds": fits[algorithm["name"]]["seconds"].sum(),
        }
        for algorithm in results.manifest["algorithms"]
    ]


def problems(results: Results) -> dict[str, list[dict[str, Any]]]:
    """Failures, unsound scores and warnings, with the seeds that share a message in one row."""
    fits = results.fits.assign(step="fit")
    scores = results.all_cells.merge(fits.loc[fits["status"] == "ok", RUN], on=RUN)
    # Whatever warns in the auxiliary coverage warns in the other measures too.
    scores = scores[scores["is_listed"] | (scores["text"] != "coverage")]
    scores = scores.assign(step=scores["text"])
    groups = {
        "Failures": [fits[fits["status"] != "ok"], scores[scores["status"] != "ok"]],
        "Unsound scores": [scores.assign(message=scores["flaw"], status="unsound")],
        "Warnings": [fits[fits["status"] == "ok"], scores.assign(message=scores["warning"])],
    }
    found: dict[str, dict[tuple[str, ...], dict[int, None]]] = {heading: {} for heading in groups}
    for heading, tables in groups.items():
        for row in (r for t in tables for r in t[t["message"] != ""].to_dict("records")):
            key = tuple(row[name] for name in ("dataset", "algorithm", "step", "status", "message"))
            found[heading].setdefault(key, {})[row["seed"]] = None
    return {
        heading: [{"cells": key, "seeds": list(seeds)} for key, seeds in rows.items()]
        for heading, rows in found.items()
    }
