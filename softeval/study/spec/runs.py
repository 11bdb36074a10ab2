"""The runs on one data set, each with the keys under which its fit and its scores are stored."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

import softeval
from softeval.analysis.requests import Request, blaming, examined
from softeval.errors import InputError, shown
from softeval.measures.door.admission import Door
from softeval.partitions.base import HardPartition, Partition
from softeval.study.spec.algorithms import Algorithm
from softeval.study.spec.code.dependencies import uses_of
from softeval.study.spec.datasets.loading import Dataset
from softeval.study.spec.fingerprints import key_of, partition_key, plain, settings_of_labels
from softeval.study.spec.manifest import Record
from softeval.study.spec.recipes import Recipe


class Fit(NamedTuple):
    """An estimator to fit. ``sources`` are the user's files behind it, as in `Uses`."""

    recipe: Recipe
    sources: tuple[str, ...]


class Given(NamedTuple):
    """A partition that needs no fit, or why it is missing."""

    partition: Partition | None
    error: str | None = None


@dataclass(frozen=True, eq=False)
class Run:
    """One algorithm on one data set with one seed."""

    dataset: Dataset
    algorithm: Algorithm
    random_state: int
    settings: Record
    work: Fit | Given
    # As in the manifest.
    entry: Record


class Job(NamedTuple):
    """A score to compute, and its slot in the run's record. With coverages, it is a curve."""

    run: Run
    request: Request
    slot: str
    coverages: tuple[float, ...] = ()


def all_runs(
    datasets: list[Dataset], algorithms: list[Algorithm], seeds: Sequence[int], folder: Path
) -> Iterator[Run]:
    uses = {
        algorithm.name: uses_of(algorithm.source.code_and_objects(folder))
        for algorithm in algorithms
        if isinstance(algorithm.source, Recipe)
    }
    for dataset in datasets:
        data, truth = plain(dataset.features), partition_key(dataset.reference)
        for algorithm, seed in ((algorithm, seed) for algorithm in algorithms for seed in seeds):
            source = algorithm.source
            options, wants_labels = algorithm.options, algorithm.harden == "labels"
            work: Fit | Given
            with blaming(f"{shown(algorithm.name)} on {shown(dataset.name)}"):
                if isinstance(source, Recipe):
                    recipe = source.completed(folder, dataset.n_clusters, seed)
                    if seed == seeds[0]:
                        recipe.check(folder)
                    digest, sources = uses[algorithm.name]
                    work = Fit(recipe, sources)
                    settings = {**recipe.settings(), "uses": digest, "data": data, "seed": seed}
                else:
                    file = source.replace("{seed}", str(seed)).replace("{dataset}", dataset.name)
                    work = _read_saved(folder, file, algorithm, dataset.reference)
                    content = None if work.partition is None else partition_key(work.partition)
                    settings = {"file": file, "partition": content}
                settings = plain(settings | {"options": options})
            settings = settings_of_labels(settings) if wants_labels else settings
            entry = {
                "dataset": dataset.name,
                "algorithm": algorithm.name,
                "seed": seed,
                "fit": key_of(settings),
                "scoring": key_of([truth, algorithm.harden, algorithm.align, seed, data]),
            }
            yield Run(dataset, algorithm, seed, settings, work, entry)


def random_run(dataset: Dataset) -> Run:
    """One shuffle of the classes, or of equal clusters where there are none."""
    classes, n_objects = dataset.reference, len(dataset.features)
    if not dataset.has_labels:
        classes = HardPartition(np.arange(n_objects) % (dataset.n_clusters or 2))
    shuffled = classes._take(np.random.default_rng(0).permutation(n_objects), None)
    settings = {"random_labels": partition_key(shuffled)}
    entry = {
        "dataset": dataset.name,
        "algorithm": "random labels",
        "seed": 0,
        "fit": key_of(settings),
        "scoring": key_of([partition_key(dataset.reference), plain(dataset.features)]),
    }
    algorithm = Algorithm(name="random labels", source="")
    return Run(dataset, algorithm, 0, settings, Given(shuffled), entry)


def _read_saved(folder: Path, file: str, algorithm: Algorithm, reference: Partition) -> Given:
    if not os.path.exists(folder / file):
        if algorithm.allow_missing:
            return Given(None, f"there is no file {file}")
        raise InputError(
            f"there is no file {folder / file}; allow_missing = true counts it as a failed fit"
        )
    partition = examined(file, softeval.read(folder / file, **algorithm.options))
    with blaming(file):
        Door(reference, algorithm.align).admit(partition)
    return Given(partition)
