"""A study from start to finish: plan, fit what is missing, score what is missing, report."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, nullcontext
from functools import lru_cache
from typing import Any

import pandas as pd

from softeval import progress
from softeval.analysis.requests import blaming
from softeval.analysis.selection.preference import collapse_of
from softeval.errors import InputError, shown, warn
from softeval.study.execution.backends import Backend, connected
from softeval.study.execution.tasks import Fitting, Outcome, Scoring, Task, outcome_of, versions
from softeval.study.ranking.gains import curve_jobs, with_gains
from softeval.study.ranking.random_labels import random_label_jobs, with_random_labels
from softeval.study.ranking.results import read_measured
from softeval.study.reporting.writing import check_extras, write_report
from softeval.study.spec.code.importing import importing_from
from softeval.study.spec.fields import is_kind
from softeval.study.spec.manifest import Record, measures_of
from softeval.study.spec.plan import Plan, load_study, make_plan
from softeval.study.spec.runs import Fit, Job
from softeval.study.storage.older import keep_unpaired_results
from softeval.study.storage.seen_data import features_of, incomparable_indices, indices_of
from softeval.study.storage.store import Store, slot_of


def run(
    study: str | os.PathLike[str] | Mapping[str, Any],
    out: str | os.PathLike[str],
    *,
    jobs: int = 1,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Run a study, save its results in ``out``, and write its report there.

    What ``out`` holds already is not computed again, but for failures. A study names code to
    import, so run only one that you would trust as a script.

    Parameters
    ----------
    study
        A study file, or a dict with its keys, in which an ``estimator`` may be the class or the
        function itself, and a data set may hold the arrays ``X`` and ``y``.
    out
        The folder of the results.
    jobs
        The number of processes, or -1 for one on each core. It changes no result.
    scheduler
        The address of a Dask scheduler, whose workers then do the work.

    Returns
    -------
    pandas.DataFrame
        The table of ``scores.csv``. ``attrs`` counts the fits that were "fitted" and "reused",
        and its "verdict" lists the report's first paragraphs.
    """
    if not is_kind(jobs, "a whole number") or not (jobs >= 1 or jobs == -1):
        raise InputError(f"jobs={shown(jobs)} must be a number of processes, or -1 for all cores")
    if scheduler is not None and not (isinstance(scheduler, str) and scheduler.strip()):
        raise InputError(f"scheduler={shown(scheduler)} must be an address, as in tcp://HOST:8786")
    if scheduler is not None and jobs != 1:
        raise InputError("with a scheduler, its workers decide the number of jobs; leave out jobs")
    store, (keys, folder) = Store(out), load_study(study)
    in_file = nullcontext() if isinstance(study, Mapping) else blaming(os.fspath(study))
    with importing_from(folder), in_file:
        plan = make_plan(keys, folder)
    check_extras()
    with connected(jobs, scheduler, plan) as backend:
        keep_unpaired_results(store)
        store.begin(plan.manifest)
        _save_points(plan, store)
        records, n_reused = _fit(plan, store, backend)
        n_fitted = len(records) - n_reused
        incomparable = incomparable_indices(plan, store, records)
        _note_collapses(plan, store, records)
        _score(_missing_scores(plan, records), store, backend, records)
        if not store.holds(plan.manifest):
            raise InputError(
                f"another study was run into {store.folder} meanwhile; run this one again"
            )
        store.note_incomparable(incomparable)
        measured = read_measured(store)
        yardsticks = [
            *random_label_jobs(plan, measured, store, records),
            *curve_jobs(plan, measured, store),
        ]
        _score(yardsticks, store, backend, records)
    results = with_gains(with_random_labels(measured, store), store)
    page = write_report(results, store)
    scores = results.scores()
    scores.attrs = {"fitted": n_fitted, "reused": n_reused, "verdict": page.answer}
    return scores


def _fit(plan: Plan, store: Store, backend: Backend) -> tuple[dict[str, Record], int]:
    """The record of every fit, and how many were there already."""
    runs, folder = {run.entry["fit"]: run for run in plan.runs}, plan.folder
    records = {key: r for key, run in runs.items() if (r := store.intact_record(run.entry, folder))}
    indexed = {run.entry["fit"] for run in plan.runs if indices_of(run, plan)}
    records = {k: r for k, r in records.items() if not (k in indexed and store.lacks_data(r))}
    n_reused = len(records)
    _mention_other_versions(records.values())

    def save(key: str, outcome: Outcome) -> None:
        records[key] = store.save_fit(runs[key].settings, outcome)

    fittings: dict[str, Fitting] = {}
    for key in [key for key in runs if key not in records]:
        run = runs[key]
        if isinstance(run.work, Fit):
            fittings[key] = Fitting(
                recipe=run.work.recipe,
                options=run.algorithm.options,
                features=run.dataset.features,
                seed=run.random_state,
                folder=plan.folder,
                wants_labels=run.algorithm.harden == "labels",
                time_limit=plan.time_limit,
                sources=run.work.sources,
                wants_data=key in indexed,
            )
        else:
            save(key, outcome_of(*run.work))
    # A worker is replaced between the modules of two algorithms, so each one's fits go together.
    order = sorted(fittings, key=lambda key: fittings[key].sources)
    _work_through("Fitting", order, fittings.__getitem__, save, backend)
    # A soft fit stores its labels too, and so may have replaced the record of an algorithm's.
    for key, run in runs.items():
        if run.algorithm.harden == "labels":
            records[key] = store.record(run.entry) or records[key]
    return records, n_reused


def _mention_other_versions(reused: Iterable[Record]) -> None:
    """A library's upgrade discards no fit, though it may have changed a default or mended a bug."""
    used = {pair for record in reused for pair in record["versions"].items()}
    others = [f"{name} {old}" for name, old in sorted(used) if versions(name).get(name, old) != old]
    if others:
        warn(
            f"fits made with {', '.join(others)} are reused, and that is not what is installed "
            "here; run into a new folder to fit them again"
        )


def _note_collapses(plan: Plan, store: Store, records: dict[str, Record]) -> None:
    """A report reads only records, and must know of a setting or a baseline that collapsed."""
    baseline = plan.manifest["baseline"]
    watched = [r for r in plan.runs if r.algorithm.grid is not None or r.algorithm.name == baseline]
    for key in [run.entry["fit"] for run in watched]:
        if records[key]["status"] == "ok":
            collapse = collapse_of(store.partition(key))
            if records[key].get("collapse") != collapse:
                store.amend(key, records[key], collapse=collapse)


def _save_points(plan: Plan, store: Store) -> None:
    for run, described in zip(plan.random_runs, plan.manifest["datasets"], strict=True):
        if described["points"]:
            store.save_points(described["points"], run.dataset.features, run.dataset.reference)


def _missing_scores(plan: Plan, records: dict[str, Record]) -> list[Job]:
    return [
        Job(run, plan.requests[measure["text"]], slot)
        for run in plan.runs
        if (record := records[run.entry["fit"]])["status"] == "ok"
        for measure in measures_of(run.entry, plan.manifest)
        if record["scores"].get(slot := slot_of(run.entry, measure), {}).get("status") != "ok"
    ]


def _score(jobs: list[Job], store: Store, backend: Backend, records: dict[str, Record]) -> None:
    # Always from the stored file, so that a resumed study scores what a fresh one does.
    partition = lru_cache(maxsize=1)(store.partition)
    # Two algorithms that differ only in name share their fit and its scores.
    distinct = {(job.run.entry["fit"], job.slot): job for job in jobs}

    def make(job: Job) -> Scoring:
        run, request, record = job.run, job.request, records[job.run.entry["fit"]]
        return Scoring(
            request=request,
            reference=run.dataset.reference,
            candidate=partition(run.entry["fit"]),
            features=features_of(run, record, store) if request.info.needs_data else None,
            align=run.align,
            weights=run.dataset.weights,
            ignore_label=run.dataset.ignore_label,
            harden=run.algorithm.harden is True,
            seed=run.random_state,
            has_labels=run.dataset.has_labels,
            coverages=job.coverages,
        )

    def save(job: Job, outcome: Outcome) -> None:
        key = job.run.entry["fit"]
        store.save_score(key, records[key], job.slot, job.request.text, outcome)

    _work_through("Scoring", list(distinct.values()), make, save, backend)


def _work_through(
    description: str,
    items: Sequence[Any],
    make: Callable[[Any], Task],
    save: Callable[[Any, Outcome], None],
    backend: Backend,
) -> None:
    if not items:
        return
    outcomes = backend(enumerate(map(make, items)))
    with progress.tracking(description, len(items), delay=0) as advance, closing(outcomes):
        for number, outcome in outcomes:
            save(items[number], outcome)
            advance()
