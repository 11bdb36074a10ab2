"""The scores of random labels, which an unsound run can do no better than."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from softeval.study.execution.tasks import outcome_of
from softeval.study.ranking.results import Results, cells_of
from softeval.study.spec.manifest import Record
from softeval.study.spec.plan import Plan
from softeval.study.spec.runs import Given, Job
from softeval.study.storage.store import Store, slot_of


def random_label_jobs(
    plan: Plan, measured: Results, store: Store, records: dict[str, Record]
) -> Iterator[Job]:
    """The scores that are needed and not stored. The labels' own record joins ``records``."""
    by_dataset = {run.dataset.name: run for run in plan.random_runs}
    for entry, measure in _needed(measured):
        run, key = by_dataset[entry["dataset"]], entry["fit"]
        if key not in records and isinstance(run.work, Given):
            stored = store.intact_record(entry, plan.folder)
            records[key] = stored or store.save_fit(run.settings, outcome_of(*run.work))
        if records[key]["scores"].get(slot := slot_of(entry, measure), {}).get("status") != "ok":
            yield Job(run, plan.requests[measure["text"]], slot)


def with_random_labels(measured: Results, store: Store) -> Results:
    cells = []
    for entry, measure in _needed(measured):
        score = (store.record(entry) or {}).get("scores", {}).get(slot_of(entry, measure))
        if score is None:
            raise store.unfinished("the scores of random labels")
        place = {"dataset": entry["dataset"], "coverage": 1.0}
        cells += [place | cell for cell in cells_of(measure, score)]
    return replace(measured, random=pd.DataFrame(cells) if cells else measured.cells[:0])


def _needed(measured: Results) -> Iterator[tuple[Record, Record]]:
    """The random labels of each data set, with each measure under which a run on it is unsound."""
    cells, manifest = measured.cells, measured.manifest
    unsound = cells[cells["competes"] & ~cells["is_sound"]]
    places = set(zip(unsound["dataset"], unsound["text"], strict=True))
    for entry in manifest["random_labels"]:
        yield from (
            (entry, m) for m in manifest["measures"] if (entry["dataset"], m["text"]) in places
        )
