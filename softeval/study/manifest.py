"""What follows from ``study.json``: who competes, and which measures score which run."""

from typing import Any, TypeAlias

Record: TypeAlias = dict[str, Any]


def with_defaults(manifest: Record) -> Record:
    """With the keys that the first releases did not write."""
    plain = {"name": None, "needs_labels": False, "algorithms": None}
    measures = [
        plain | {"is_lower": measure["text"] == "lower_rand"} | measure
        for measure in manifest["measures"]
    ]
    return {"grids": [], "auxiliary": []} | manifest | {"measures": measures}


def competitor_of(manifest: Record) -> dict[str, str]:
    """For each algorithm, the name that it competes under: its grid's, if that has ``select``."""
    selecting = [grid for grid in manifest["grids"] if grid["select"]]
    grids = {point: grid["name"] for grid in selecting for point in grid["points"]}
    return {item["name"]: grids.get(item["name"], item["name"]) for item in manifest["algorithms"]}


def competitors(manifest: Record) -> list[str]:
    return list(dict.fromkeys(competitor_of(manifest).values()))


def grids_by_select(manifest: Record) -> dict[str, list[str]]:
    """The names of the grids whose setting each column chooses."""
    grids = [grid for grid in manifest["grids"] if grid["select"]]
    return {g["select"]: [h["name"] for h in grids if h["select"] == g["select"]] for g in grids}


def all_measures(manifest: Record) -> list[Record]:
    return [*manifest["measures"], *manifest["auxiliary"]]


def measure_with(column: str, manifest: Record) -> Record:
    return next(measure for measure in all_measures(manifest) if column in measure["columns"])


def measures_of(run: Record, manifest: Record) -> list[Record]:
    dataset = next(item for item in manifest["datasets"] if item["name"] == run["dataset"])
    return [
        measure
        for measure in all_measures(manifest)
        if dataset["n_classes"] is not None or not measure["needs_labels"]
        if measure["algorithms"] is None or run["algorithm"] in measure["algorithms"]
    ]
