"""Folders that were stored before version 0.4.0, whose runs were not paired."""

import warnings
from contextlib import suppress

from softeval.analysis.requests import Request, parse_request
from softeval.analysis.selection.soundness import flaw_of
from softeval.errors import InputError
from softeval.measures.door.case import Case
from softeval.progress import LongJobWarning
from softeval.study.spec.manifest import Record, dataset_named
from softeval.study.spec.measures import claims_of
from softeval.study.storage.store import Store

_COPY = "unpaired"


def keep_unpaired_results(store: Store) -> None:
    """Before a new run replaces the study and its tables, say so and keep all of them."""
    if store.has_study() and not store.manifest().get("is_paired"):
        warnings.warn(
            f"{store.folder} holds results of an earlier softeval, which gave each algorithm other "
            "seeds. All now get the same, so the fits are made anew. The old results and their "
            f"report are kept in {store.folder / _COPY}",
            LongJobWarning,
            stacklevel=3,
        )
        store.copy_to(store.folder / _COPY)


def completed(manifest: Record) -> Record:
    """With the keys that earlier releases did not write."""
    if manifest.get("is_paired"):
        return manifest
    lacking: Record = {"grids": [], "auxiliary": [], "random_labels": []}
    manifest = lacking | {"is_paired": False, "baseline": None} | manifest
    return manifest | {
        "datasets": [item | {"points": None} for item in manifest["datasets"]],
        "algorithms": [item | _scoring_of(item) for item in manifest["algorithms"]],
        "measures": list(map(_completed_measure, manifest["measures"])),
        "auxiliary": list(map(_completed_measure, manifest["auxiliary"])),
    }


def _scoring_of(algorithm: Record) -> Record:
    is_hardened = algorithm["description"].endswith(", hardened")
    return {"harden": is_hardened, "align": None, "variant_of": None}


def _completed_measure(measure: Record) -> Record:
    lacking = {"name": None, "needs_labels": False, "algorithms": None}
    claims: Record = {"is_lower": False, "region": None, "wins_contests": False, "descriptive": []}
    if request := _request_of(measure):
        claims = claims_of(request, measure["columns"])
    return lacking | claims | measure


def _request_of(measure: Record) -> Request | None:
    """None for a measure of the study's own, whose code a report does not import."""
    with suppress(InputError):
        return parse_request(measure["text"])
    return None


def flaws(run: Record, measures: list[Record], manifest: Record, store: Store) -> list[str | None]:
    """Why the run may not win under each measure, which was not stored with its scores."""
    partition = store.partition(run["fit"])
    if next(a["harden"] for a in manifest["algorithms"] if a["name"] == run["algorithm"]):
        partition = partition.harden(ties="first")
    case = Case(None, partition._form)
    n_classes = dataset_named(run["dataset"], manifest)["n_classes"] or 0
    return [
        None if measure["wins_contests"] else flaw_of(case, measure["region"], n_classes)
        for measure in measures
    ]
