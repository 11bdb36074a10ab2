"""A folder's records as tables. Nothing of the study's own code or data is needed for them."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import pandas as pd

from softeval.analysis.selection.same_data import NOT_COMPARABLE
from softeval.errors import InputError
from softeval.escaping import printable
from softeval.study.ranking.selection import RUN, selected
from softeval.study.spec.manifest import (
    INCOMPARABLE,
    Record,
    all_measures,
    measures_of,
    names_a_winner,
)
from softeval.study.storage import older
from softeval.study.storage.store import Store, slot_of

_SCORE_COLUMNS = [*RUN, "measure", "value", "status", "message"]
_FIT_COLUMNS = [*RUN, "random_state", "kind", "n_clusters", "seconds", "status", "message", "file"]


@dataclass(frozen=True, eq=False)
class Results:
    """A cell is one run under one column of a measure, with its bounds and the run's coverage.

    ``fits`` and ``all_cells`` have every point of every grid. In ``cells``, a grid with ``select``
    is one algorithm, and ``choices`` has the point that stands for it on each data set. The gains
    are in ``cells`` alone. ``random`` has the cells of random labels, where any were needed, and
    ``curves`` those of the baseline at each coverage.
    """

    manifest: Record
    fits: pd.DataFrame
    all_cells: pd.DataFrame
    cells: pd.DataFrame
    choices: pd.DataFrame
    versions: dict[str, list[str]]
    random: pd.DataFrame = field(default_factory=pd.DataFrame)
    curves: pd.DataFrame = field(default_factory=pd.DataFrame)

    def scores(self, cells: pd.DataFrame | None = None) -> pd.DataFrame:
        """The long table, in which bounds have rows of their own."""
        cells = self.cells[self.cells["is_listed"]] if cells is None else cells
        bounded = cells[cells["has_bounds"]]
        bounds = [
            bounded.assign(measure=bounded["measure"] + f"_{end}", value=bounded[end])
            for end in ("low", "high")
        ]
        rows = pd.concat([cells, *bounds]).sort_index(kind="stable") if len(bounded) else cells
        return rows[_SCORE_COLUMNS].reset_index(drop=True)

    def remarks(self) -> Iterator[str]:
        """What should be known even without a look at the report."""
        failed = self.all_cells[self.all_cells["status"] == "failed"]
        if len(failed):
            first = failed.iloc[0]
            yield (
                f"{len(failed.drop_duplicates(RUN))} of {len(self.fits)} runs failed in the "
                f"fit or in a score; the first is {first['algorithm']!r} on {first['dataset']!r}: "
                f"{printable(first['message'])}"
            )
        if len(unchosen := self.choices[self.choices["point"].isna()]):
            first = unchosen.iloc[0]
            yield (
                f"no setting could be chosen in {len(unchosen)} of {len(self.choices)} cases, as "
                f"each was passed over; the first is {first['algorithm']!r} on "
                f"{first['dataset']!r}"
            )
        if incomparable := self.manifest.get(INCOMPARABLE):
            yield (
                f"{printable(incomparable[0])} cannot rank these algorithms, since "
                f"{NOT_COMPARABLE}; the report shows such indices and names no winner by them"
            )
        if mixed := [f"{name} {' and '.join(v)}" for name, v in self.versions.items() if v[1:]]:
            yield (
                f"the results come from several versions ({', '.join(mixed)}); "
                "run into a new folder to compute them all with one"
            )


def read_measured(store: Store) -> Results:
    """The runs' own scores, without random labels and gains."""
    manifest = store.manifest()
    try:
        return _assemble(older.completed(manifest), store)
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"the results in {store.folder} are damaged ({type(error).__name__}: {error}); "
            "run the study into a new folder"
        ) from None


def _assemble(manifest: Record, store: Store) -> Results:
    fits, scored, n_unfinished = [], [], 0
    versions = defaultdict(set)
    listed = {measure["text"] for measure in manifest["measures"]}
    for run in manifest["runs"]:
        record, measures = store.record(run), measures_of(run, manifest)
        # A failed fit stands in for each of its scores.
        scores = record and [
            record if record["status"] == "failed" else record["scores"].get(slot_of(run, measure))
            for measure in measures
        ]
        if not record or not scores or None in scores:
            n_unfinished += 1
            continue
        place = {name: run[name] for name in RUN}
        file = f"fits/{run['fit']}.npz" if record["status"] == "ok" else ""
        fits.append(place | record | {"random_state": record["settings"].get("seed"), "file": file})
        place |= {"point": run["algorithm"], "is_collapsed": bool(record.get("collapse"))}
        flaws: list[str | None] = [None] * len(measures)
        if file and not manifest["is_paired"]:
            flaws = older.flaws(run, measures, manifest, store)
        for measure, score, flaw in zip(measures, scores, flaws, strict=True):
            scored.append((place | {"is_listed": measure["text"] in listed}, measure, score, flaw))
        for part in (record, *scores):
            for name, version in part["versions"].items():
                versions[name].add(version)
    if n_unfinished:
        raise store.unfinished(f"{n_unfinished} of the {len(manifest['runs'])} runs")
    _settle_columns(manifest, [(measure, score) for _, measure, score, _ in scored])
    cells = [owner | cell for owner, m, score, flaw in scored for cell in cells_of(m, score, flaw)]
    whole = dict.fromkeys(["random_state", "n_clusters"], "Int64")
    all_cells = _with_coverage(pd.DataFrame(cells))
    return Results(
        manifest,
        pd.DataFrame(fits, columns=_FIT_COLUMNS).astype(whole),
        all_cells,
        *selected(all_cells, manifest),
        {name: sorted(found) for name, found in versions.items()},
    )


def _settle_columns(manifest: Record, scores: list[tuple[Record, Record]]) -> None:
    """Correct in the manifest what only the runs could show of each measure."""
    found: dict[str, dict[str, bool]] = defaultdict(dict)
    for measure, score in scores:
        for column, numbers in score.get("values", {}).items():
            found[measure["text"]][column] = measure["columns"].get(column, "low" in numbers)
    for measure in all_measures(manifest):
        # A plugin may have refused the trial that tells its columns.
        measure["columns"] = found.get(measure["text"]) or measure["columns"]
        if measure["text"] in manifest.get(INCOMPARABLE, []):
            measure["descriptive"] = list(measure["columns"])


def _with_coverage(cells: pd.DataFrame) -> pd.DataFrame:
    coverage = cells.loc[cells["measure"] == "coverage", [*RUN, "value"]]
    return cells.merge(coverage.rename(columns={"value": "coverage"}), how="left", on=RUN)


def cells_of(measure: Record, score: Record, flaw: str | None = None) -> Iterator[Record]:
    """``flaw`` is that of the partition, for a score that was stored without its own."""
    has_failed = score["status"] == "failed"
    # Every run has every column, so that none escapes a rank.
    values = {column: {} for column in measure["columns"]} | score.get("values", {})
    for column, stored in values.items():
        numbers = {name: float(text) for name, text in stored.items()}
        value = numbers.get("value", math.nan)
        status = "failed" if has_failed else "ok" if math.isfinite(value) else "undefined"
        competes = names_a_winner(measure, column)
        reason = score.get("unsound", {}).get(column) if status == "ok" else None
        if status == "undefined":
            message = score["message"] or f"the value is {value}"
        else:
            message = "; ".join(filter(None, [score["message"], reason and f"unsound: {reason}"]))
        reason = reason or (flaw if competes and status == "ok" else None)
        yield {
            "text": measure["text"],
            "measure": column,
            "value": value,
            "low": numbers.get("low", value),
            "high": numbers.get("high", value),
            "confidence": numbers.get("confidence", 1.0),
            "has_bounds": measure["columns"][column] if has_failed else "low" in numbers,
            "status": status,
            "message": message,
            "warning": score["message"] if status == "ok" else "",
            "flaw": reason or "",
            "is_sound": status == "ok" and not reason,
            "competes": competes,
            "is_gain": False,
        }
