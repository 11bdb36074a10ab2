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

    @property
    def align(self) -> str | None:
        return self.algorithm.align or self.dataset.align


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
        weighing = _weighing_key(dataset)
        for algorithm, seed in ((algorithm, seed) for algorithm in algorithms for seed in seeds):
            source = algorithm.source
            options, wants_labels = algorithm.options, algorithm.harden == "labels"
            align = algorithm.align or dataset.align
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
                    work = _read_saved(folder, file, algorithm, dataset)
                    content = None if work.partition is None else partition_key(work.partition)
                    settings = {"file": file, "partition": content}
                settings = plain(settings | {"options": options})
            settings = settings_of_labels(settings) if wants_labels else settings
            entry = {
                "dataset": dataset.name,
                "algorithm": algorithm.name,
                "seed": seed,
                "fit": key_of(settings),
                "scoring": key_of([truth, algorithm.harden, align, seed, data, *weighing]),
            }
            yield Run(dataset, algorithm, seed, settings, work, entry)


def _weighing_key(dataset: Dataset) -> list[Record]:
    """Empty without weights and an ignored label, so that stored scores are still found."""
    if dataset.weights is None and dataset.ignore_label is None:
        return []
    return [plain({"weights": dataset.weights, "ignore_label": dataset.ignore_label})]


def random_run(dataset: Dataset) -> Run:
    """One shuffle of the classes, or of equal clusters, among the objects that the scores count."""
    classes, counted = dataset.reference, np.arange(len(dataset.features))
    if dataset.weighing and (case := dataset.counted()).places is not None:
        classes, counted = case.pair.reference, case.places
    n_objects = len(counted)
    if not dataset.has_labels:
        classes = HardPartition(np.arange(n_objects) % (dataset.n_clusters or 2))
    rows = np.zeros(len(dataset.features), dtype=np.int64)  # the others may have any label
    rows[counted] = np.random.default_rng(0).permutation(n_objects)
    shuffled = classes._take(rows, None)
    settings = {"random_labels": partition_key(shuffled)}
    entry = {
        "dataset": dataset.name,
        "algorithm": "random labels",
        "seed": 0,
        "fit": key_of(settings),
        "scoring": key_of(
            [partition_key(dataset.reference), plain(dataset.features), *_weighing_key(dataset)]
        ),
    }
    algorithm = Algorithm(name="random labels", source="")
    return Run(dataset, algorithm, 0, settings, Given(shuffled), entry)


def _read_saved(folder: Path, file: str, algorithm: Algorithm, dataset: Dataset) -> Given:
    if not os.path.exists(folder / file):
        if algorithm.allow_missing:
            return Given(None, f"there is no file {file}")
        raise InputError(
            f"there is no file {folder / file}; allow_missing = true counts it as a failed fit"
        )
    partition = examined(file, softeval.read(folder / file, **algorithm.options))
    with blaming(file):
        align = algorithm.align or dataset.align
        Door(dataset.reference, align, dataset.weights, dataset.ignore_label).admit(partition)
    return Given(partition)
