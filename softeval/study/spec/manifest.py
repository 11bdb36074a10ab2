"""What follows from ``study.json``: who competes, and which measures score which run."""

from typing import Any, TypeAlias

Record: TypeAlias = dict[str, Any]

# The one key that is added after the fits: the indices for which algorithms saw different data.
INCOMPARABLE = "incomparable"
# The files of tables and figures that belong to no one measure begin with these.
SHARED_STEMS = ("summary", "sensitivity")


def competitor_of(manifest: Record) -> dict[str, str]:
    """For each algorithm, the name that it competes under: its grid's, if that has ``select``."""
    selecting = [grid for grid in manifest["grids"] if grid["select"]]
    grids = {point: grid["name"] for grid in selecting for point in grid["points"]}
    return {item["name"]: grids.get(item["name"], item["name"]) for item in manifest["algorithms"]}


def competitors(manifest: Record) -> list[str]:
    return list(dict.fromkeys(competitor_of(manifest).values()))


def variants(manifest: Record) -> dict[str, str]:
    """The competitors that are ablations, each with the one that it is a variant of."""
    names = competitor_of(manifest)
    return {names[a["name"]]: a["variant_of"] for a in manifest["algorithms"] if a["variant_of"]}


def ranked(manifest: Record) -> list[str]:
    """The competitors without the variants, which would crowd the ranks with near copies."""
    ablations = variants(manifest)
    return [name for name in competitors(manifest) if name not in ablations]


def grids_by_select(manifest: Record) -> dict[str, list[str]]:
    """The names of the grids whose setting each column chooses."""
    grids = [grid for grid in manifest["grids"] if grid["select"]]
    return {g["select"]: [h["name"] for h in grids if h["select"] == g["select"]] for g in grids}


def all_measures(manifest: Record) -> list[Record]:
    return [*manifest["measures"], *manifest["auxiliary"]]


def measure_with(column: str, manifest: Record) -> Record:
    """By one of its columns, or by its own text."""
    return next(m for m in all_measures(manifest) if column in (m["text"], *m["columns"]))


def names_a_winner(measure: Record, column: str) -> bool:
    return measure["greater_is_better"] is not None and column not in measure["descriptive"]


def dataset_named(name: str, manifest: Record) -> Record:
    dataset: Record = next(item for item in manifest["datasets"] if item["name"] == name)
    return dataset


def measures_of(run: Record, manifest: Record) -> list[Record]:
    dataset = dataset_named(run["dataset"], manifest)
    return [
        measure
        for measure in all_measures(manifest)
        if dataset["n_classes"] is not None or not measure["needs_labels"]
        if measure["algorithms"] is None or run["algorithm"] in measure["algorithms"]
    ]
