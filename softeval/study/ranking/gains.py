"""Gains at equal coverage: each score on the lower region, less that of the baseline's curve."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from softeval.arrays import Floats
from softeval.errors import InputError, shown
from softeval.study.execution.baseline import DRAWN_COVERAGES, UNGRADED_KINDS, point_key, point_of
from softeval.study.ranking.ranks import signs
from softeval.study.ranking.results import Results, cells_of
from softeval.study.ranking.selection import RUN
from softeval.study.spec.manifest import Record, measure_with
from softeval.study.spec.plan import Plan
from softeval.study.spec.runs import Job
from softeval.study.storage.store import Store, curve_slot_of

SUFFIX = ".gain"

_PLACE = {"dataset": object, "seed": int, "measure": object, "coverage": float}
_POINT = _PLACE | dict.fromkeys(["value", "low", "high", "confidence"], float)


class _Curve(NamedTuple):
    """One run of the baseline under one measure. ``score`` is None unless it has every point."""

    run: Record
    measure: Record
    coverages: tuple[float, ...]
    score: Record | None


def curve_jobs(plan: Plan, measured: Results, store: Store) -> Iterator[Job]:
    runs = {tuple(run.entry[name] for name in RUN): run for run in plan.runs}
    for entry, measure, coverages, score in _curves(measured, store):
        if score is None or score["status"] != "ok":
            run, request = runs[tuple(entry[name] for name in RUN)], plan.requests[measure["text"]]
            yield Job(run, request, curve_slot_of(entry, measure), coverages)


def with_gains(results: Results, store: Store) -> Results:
    """With the cells NAME.gain, of the runs and of random labels, and the baseline's curves."""
    manifest = results.manifest
    if manifest["baseline"] is None:
        return results
    points = []
    for run, measure, _, score in _curves(results, store):
        if score is None:
            raise store.unfinished("the baseline's curves")
        for cell in cells_of(measure | {"columns": {}}, score) if score["status"] == "ok" else ():
            column, coverage = point_of(cell["measure"])
            points.append(run | cell | {"measure": column, "coverage": coverage})
    curves = pd.DataFrame(points, columns=list(_POINT)).astype(_POINT)
    cells = pd.concat([results.cells, _gains(results.cells, curves, manifest)])
    # Random labels have one score, and a gain against each seed of the baseline.
    seeds = pd.DataFrame({"seed": manifest["seeds"]})
    random = results.random.drop(columns="seed", errors="ignore").merge(seeds, how="cross")
    return replace(
        results,
        cells=cells.sort_index(kind="stable", ignore_index=True),
        random=pd.concat([random, _gains(random, curves, manifest)]),
        curves=curves,
    )


def _having_gains(cells: pd.DataFrame, manifest: Record) -> pd.DataFrame:
    texts = [measure["text"] for measure in manifest["measures"] if measure["is_lower"]]
    return cells[cells["text"].isin(texts) & cells["competes"]]


def _curves(results: Results, store: Store) -> Iterator[_Curve]:
    """Each is wanted at the coverage of every run with its data set and seed."""
    manifest, cells = results.manifest, _having_gains(results.cells, results.manifest)
    own = cells[cells["algorithm"] == manifest["baseline"]]
    texts = own.groupby(["dataset", "point", "seed"])["text"].unique().to_dict()
    shares = cells.dropna(subset="coverage").groupby(["dataset", "seed"])["coverage"].unique()
    runs = [run for run in manifest["runs"] if tuple(run[name] for name in RUN) in texts]
    for run, record in _graded(runs, store, manifest["baseline"]):
        coverages = sorted({*DRAWN_COVERAGES, *shares.get((run["dataset"], run["seed"]), [])})
        for text in texts[tuple(run[name] for name in RUN)]:
            measure = measure_with(text, manifest)
            score = record["scores"].get(curve_slot_of(run, measure))
            if score is not None and score["status"] == "ok":
                keys = {
                    point_key(point_of(key)[0], at) for key in score["values"] for at in coverages
                }
                score = score if keys <= score["values"].keys() else None
            yield _Curve(run, measure, tuple(coverages), score)


def _graded(runs: list[Record], store: Store, baseline: str) -> list[tuple[Record, Record]]:
    """The runs that can have a curve, with their records."""
    fitted = [(run, r) for run in runs if (r := store.record(run)) and r["status"] == "ok"]
    graded = [(run, record) for run, record in fitted if record["kind"] not in UNGRADED_KINDS]
    if fitted and not graded:
        raise InputError(
            f"baseline = {shown(baseline)} gave {fitted[0][1]['kind']} partitions, which do not "
            "say what to leave out first; name an algorithm with graded memberships, such as "
            "softeval.cluster.FuzzyCMeans. The fits so far are saved"
        )
    return graded


def _gains(cells: pd.DataFrame, curves: pd.DataFrame, manifest: Record) -> pd.DataFrame:
    """Above 0 is better, for a distance too. Where the baseline has no score, a run stays sound."""
    cells = _having_gains(cells, manifest)
    base = cells[list(_PLACE)].astype(_PLACE).merge(curves, how="left").set_axis(cells.index)
    directions = {measure["text"]: measure["greater_is_better"] for measure in manifest["measures"]}
    sign = np.array([1 if directions[text] else -1 for text in cells["text"]])
    value, one_end, other_end = (
        _difference(sign * cells[own].to_numpy(float), sign * base[other].to_numpy(float))
        for own, other in (("value", "value"), ("low", "high"), ("high", "low"))
    )
    gains = cells.assign(
        measure=cells["measure"] + SUFFIX,
        value=value,
        low=np.minimum(one_end, other_end),
        high=np.maximum(one_end, other_end),
        confidence=(cells["confidence"] + base["confidence"].fillna(1) - 1).clip(lower=0),
        is_gain=True,
    )
    lacks_baseline = (cells["status"] == "ok") & gains["value"].isna()
    gains.loc[lacks_baseline, "status"] = "undefined"
    gains.loc[lacks_baseline, "message"] = "the baseline has no score at this coverage"
    return gains


def _difference(first: Floats, second: Floats) -> Floats:
    """NaN unless both are finite, and exactly 0 where they differ only by rounding."""
    first, second = (np.where(np.isfinite(values), values, np.nan) for values in (first, second))
    return np.abs(first - second) * signs(first, second)
