"""From a study file to the list of its runs. Whatever can be checked without work is checked."""

import os
import re
import tomllib
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import softeval
from softeval.analysis.compare import DEFAULT_MEASURES
from softeval.analysis.requests import Request, blaming, examined, parse_request
from softeval.errors import InputError, TooLargeError, check_count, check_number, shown
from softeval.inputs.alignment import aligned_forms
from softeval.partitions.base import Partition
from softeval.results import Estimate
from softeval.study.algorithms import Algorithm, Recipe, check_recipe, read_algorithms
from softeval.study.datasets import Dataset, read_dataset
from softeval.study.fields import Fields, offer
from softeval.study.fingerprints import key_of, partition_key, plain, seed_of
from softeval.study.sourcecode import stamp
from softeval.study.store import Record
from softeval.study.tasks import Fitting, Outcome, versions

MAX_RUNS = 200_000

_KEYS = ("title", "seeds", "measures", "control", "alpha", "datasets", "algorithms")


@dataclass(frozen=True, eq=False)
class Run:
    """One algorithm on one data set with one seed."""

    dataset: Dataset
    algorithm: Algorithm
    random_state: int
    settings: Record
    # The fit to do, or what came of reading a saved partition.
    work: Fitting | Outcome
    # As in the manifest.
    entry: Record


@dataclass(frozen=True)
class Plan:
    runs: list[Run]
    requests: list[Request]
    manifest: Record


def load_study(study: object) -> tuple[Mapping[str, Any], Path]:
    """The study's keys, and the folder in which its paths start."""
    if isinstance(study, Mapping):
        return study, Path.cwd()
    if not isinstance(study, str | os.PathLike) or "\0" in str(study):
        raise InputError(f"{shown(study)} is neither the path of a study file nor a dict")
    try:
        return tomllib.loads(Path(study).read_text("utf-8-sig")), Path(study).absolute().parent
    except OSError as error:
        raise InputError(f"{study}: cannot read the file: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{study}: this is not valid TOML: {error}") from None


def make_plan(study: Mapping[str, Any], folder: Path) -> Plan:
    fields = Fields(study, _KEYS)
    title = fields.get("title", "text", default="Clustering study")
    alpha = check_number("alpha", fields.get("alpha", "a number", default=0.05), 1e-6, 0.5)
    seeds, requests = _seeds(fields), _requests(fields)
    algorithms: list[Algorithm] = []
    for place, entry in _entries(fields, "algorithms"):
        with blaming(place):
            algorithms += read_algorithms(entry, folder)
    names = _distinct("algorithms", [algorithm.name for algorithm in algorithms])
    control = fields.get("control", "text")
    if control is not None and control not in names:
        raise InputError(f"control = {shown(control)} is no algorithm; {offer(control, names)}")
    entries = list(_entries(fields, "datasets"))
    if (size := len(entries) * len(algorithms) * len(seeds)) > MAX_RUNS:
        raise TooLargeError(f"the study has {size:,} runs, over the limit of {MAX_RUNS:,}")
    measures = _measures(requests)
    datasets = []
    for place, entry in entries:
        with blaming(place):
            datasets.append(read_dataset(entry, folder))
    _distinct("datasets", [dataset.name for dataset in datasets])
    _check_patterns(algorithms, len(datasets))
    runs = [run for dataset in datasets for run in _runs(dataset, algorithms, seeds, folder)]
    manifest = {
        "title": title,
        "control": control,
        "alpha": alpha,
        "seeds": list(seeds),
        "datasets": [_describe(dataset) for dataset in datasets],
        "algorithms": [{"name": a.name, "description": a.describe()} for a in algorithms],
        "measures": measures,
        "runs": [run.entry for run in runs],
    }
    return Plan(runs, requests, manifest)


def _seeds(fields: Fields) -> Sequence[int]:
    seeds = fields.get("seeds", "a whole number", "a list", default=1)
    if isinstance(seeds, list | tuple):
        return _distinct("seeds", [check_count("a seed", seed, 0) for seed in seeds])
    return range(check_count("seeds", seeds, 1))


def _requests(fields: Fields) -> list[Request]:
    listed = fields.get("measures", "a list", "text", default=DEFAULT_MEASURES)
    with blaming("measures"):
        requests = [
            parse_request(item) for item in ([listed] if isinstance(listed, str) else listed)
        ]
    _distinct("measures", [request.text for request in requests])
    return requests


def _measures(requests: list[Request]) -> list[Record]:
    measures: list[Record] = []
    for request in requests:
        with blaming(f"the measure {shown(request.text)}"):
            columns = _trial(request)
        # File names must differ on a disk that ignores case, and from "summary".
        stem = re.sub(r"[^a-z0-9_]+", "-", request.text.lower()).strip("-")[:80]
        while stem in ["summary", *(measure["file"] for measure in measures)]:
            stem += "_"
        measures.append(
            {
                "text": request.text,
                # Scores are cheap beside fits, so a release that corrects one is never outvoted.
                "key": key_of([request.text, stamp(request.info.function), softeval.__version__]),
                "file": stem,
                "columns": columns,
                "greater_is_better": request.info.greater_is_better,
                "summary": request.info.summary,
            }
        )
    _distinct("measures", [column for measure in measures for column in measure["columns"]])
    return measures


def _trial(request: Request) -> dict[str, bool]:
    """Try a measure's options on six objects. Gives its columns, and whether each has bounds."""
    forms = aligned_forms([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 1, 1])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            cells = request.evaluate(*forms, seed=0)
        except Exception as error:
            # Without options there is no mistake to find: a plugin may just refuse such input.
            if isinstance(error, InputError) and (request.options or request.part):
                raise
            return {request.text: False}
    return {column: isinstance(cell, Estimate) for column, cell in cells.items()}


def _entries(fields: Fields, key: str) -> Iterator[tuple[str, Any]]:
    """Each table of ``[[key]]``, with the words that point at it."""
    if not (entries := fields.get(key, "a list")):
        raise InputError(f"the study has no {key}; add a [[{key}]] table")
    for number, entry in enumerate(entries, start=1):
        name = entry.get("name") if isinstance(entry, Mapping) else None
        yield f"[[{key}]] {shown(name) if name else f'number {number}'}", entry


def _distinct(key: str, names: list[Any]) -> list[Any]:
    if not names:
        raise InputError(f"{key} is empty; give at least one")
    ((name, times),) = Counter(names).most_common(1)
    if times > 1:
        raise InputError(f"{key}: {shown(name)} is there {times} times; each needs its own name")
    return names


def _check_patterns(algorithms: list[Algorithm], n_datasets: int) -> None:
    for algorithm in algorithms:
        source = algorithm.source
        if isinstance(source, str) and n_datasets > 1 and "{dataset}" not in source:
            raise InputError(
                f"{shown(algorithm.name)}: partitions = {shown(source)} is one file for every "
                "data set; put {dataset} in it"
            )


def _describe(dataset: Dataset) -> Record:
    return {
        "name": dataset.name,
        "origin": dataset.origin,
        "n_objects": len(dataset.features),
        "n_features": dataset.features.shape[1],
        "n_classes": dataset.reference.n_clusters,
    }


def _runs(
    dataset: Dataset, algorithms: list[Algorithm], seeds: Sequence[int], folder: Path
) -> Iterator[Run]:
    data, truth = plain(dataset.features), partition_key(dataset.reference)
    for algorithm in algorithms:
        for seed in seeds:
            state, source = seed_of(dataset.name, algorithm.name, seed), algorithm.source
            work: Fitting | Outcome
            with blaming(f"{shown(algorithm.name)} on {shown(dataset.name)}"):
                if isinstance(source, Recipe):
                    recipe = source.completed(folder, dataset.reference.n_clusters, state)
                    if seed == seeds[0]:
                        check_recipe(recipe, folder)
                    work = Fitting(recipe, algorithm.options, dataset.features, state, folder)
                    settings = {**recipe.settings(), "data": data, "seed": state}
                else:
                    file = source.replace("{seed}", str(seed)).replace("{dataset}", dataset.name)
                    work = _read_saved(folder, file, algorithm, dataset.reference)
                    content = None if work.error else partition_key(work.result)
                    settings = {"file": file, "partition": content}
                settings = plain(settings | {"options": algorithm.options})
            entry = {
                "dataset": dataset.name,
                "algorithm": algorithm.name,
                "seed": seed,
                "fit": key_of(settings),
                "scoring": key_of([truth, algorithm.harden, algorithm.align, state]),
            }
            yield Run(dataset, algorithm, state, settings, work, entry)


def _read_saved(folder: Path, file: str, algorithm: Algorithm, reference: Partition) -> Outcome:
    if not os.path.exists(folder / file):
        if algorithm.allow_missing:
            return Outcome(error=f"there is no file {file}")
        raise InputError(
            f"there is no file {folder / file}; allow_missing = true counts it as a failed fit"
        )
    partition = examined(file, softeval.read(folder / file, **algorithm.options))
    with blaming(file):
        aligned_forms(reference, partition, algorithm.align)
    return Outcome(partition, versions=versions())
