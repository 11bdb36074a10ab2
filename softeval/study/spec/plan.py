"""From a study file to the list of its runs. Whatever can be checked without work is checked."""

import os
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from softeval.analysis.requests import Request, blaming
from softeval.errors import InputError, TooLargeError, check_count, check_number, shown
from softeval.study.spec.algorithms import Algorithm, read_algorithms
from softeval.study.spec.code.importing import import_modules
from softeval.study.spec.datasets.loading import Dataset, read_dataset
from softeval.study.spec.distance_data import check_square_datasets
from softeval.study.spec.fields import Fields, distinct, offer
from softeval.study.spec.fingerprints import key_of, partition_key
from softeval.study.spec.manifest import Record, competitor_of, competitors, variants
from softeval.study.spec.measures import Measures, file_stem
from softeval.study.spec.runs import Run, all_runs, random_run

MAX_RUNS = 200_000
# Every library takes a seed up to this.
MAX_SEED = 2**31 - 1

_KEYS = (
    *("title", "seeds", "measures", "control", "baseline", "alpha", "time_limit", "imports"),
    *("datasets", "algorithms"),
)


@dataclass(frozen=True)
class Plan:
    runs: list[Run]
    # One for each data set.
    random_runs: list[Run]
    # By their text.
    requests: dict[str, Request]
    # Where the study's paths start and its own modules lie.
    folder: Path
    # The modules that every worker must import.
    imports: list[str]
    time_limit: float | None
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
    time_limit = fields.get("time_limit", "a number")
    if time_limit is not None and not time_limit > 0:
        raise InputError(f"time_limit = {time_limit} must be a number of seconds above 0")
    seeds, imports = _seeds(fields), _imports(fields)
    with blaming("imports"):
        import_modules(imports, folder)
    algorithms: list[Algorithm] = []
    grids: list[list[Algorithm]] = []
    for place, entry in _entries(fields, "algorithms"):
        with blaming(place):
            points = read_algorithms(entry, folder)
        algorithms += points
        if points[0].grid is not None:
            grids.append(points)
    selecting = [points[0].grid for points in grids if points[0].select is not None]
    distinct("algorithms", [algorithm.name for algorithm in algorithms] + selecting)
    entries = list(_entries(fields, "datasets"))
    if (size := len(entries) * len(algorithms) * len(seeds)) > MAX_RUNS:
        raise TooLargeError(f"the study has {size:,} runs, over the limit of {MAX_RUNS:,}")
    datasets = []
    for place, entry in entries:
        with blaming(place):
            datasets.append(read_dataset(entry, folder))
    distinct("datasets", [dataset.name for dataset in datasets])
    _check_patterns(algorithms, len(datasets))
    measures = Measures(fields, datasets)
    _check_labels(datasets, measures.listed)
    manifest = {
        "title": title,
        "control": fields.get("control", "text"),
        "baseline": fields.get("baseline", "text"),
        "alpha": alpha,
        "is_paired": True,
        "seeds": list(seeds),
        "datasets": [_describe(dataset) for dataset in datasets],
        "algorithms": list(map(_describe_algorithm, algorithms)),
        "grids": _describe_grids(grids, measures, datasets),
        "measures": measures.listed,
        "auxiliary": measures.auxiliary,
    }
    _check_roles(manifest, algorithms)
    _check_weights(datasets, measures)
    runs = list(all_runs(datasets, algorithms, seeds, folder))
    check_square_datasets(runs, measures.requests.values(), folder)
    manifest["runs"] = [run.entry for run in runs]
    random_runs = list(map(random_run, datasets))
    manifest["random_labels"] = [run.entry for run in random_runs]
    return Plan(runs, random_runs, measures.requests, folder, imports, time_limit, manifest)


def _seeds(fields: Fields) -> Sequence[int]:
    seeds = fields.get("seeds", "a whole number", "a list", default=1)
    if isinstance(seeds, list | tuple):
        numbers = distinct("seeds", [check_count("a seed", seed, 0) for seed in seeds])
        if max(numbers) > MAX_SEED:
            raise InputError(f"a seed is a random_state, so it can be at most {MAX_SEED}")
        return numbers
    return range(check_count("seeds", seeds, 1))


def _imports(fields: Fields) -> list[str]:
    listed = fields.get("imports", "a list", "text", default=[])
    names = [listed] if isinstance(listed, str) else list(listed)
    if not all(isinstance(name, str) for name in names):
        raise InputError(f"imports = {shown(listed)} must list the names of modules")
    return names


def _entries(fields: Fields, key: str) -> Iterator[tuple[str, Any]]:
    """Each table of ``[[key]]``, with the words that point at it."""
    if not (entries := fields.get(key, "a list")):
        raise InputError(f"the study has no {key}; add a [[{key}]] table")
    for number, entry in enumerate(entries, start=1):
        name = entry.get("name") if isinstance(entry, Mapping) else None
        yield f"[[{key}]] {shown(name) if name else f'number {number}'}", entry


def _check_patterns(algorithms: list[Algorithm], n_datasets: int) -> None:
    for algorithm in algorithms:
        source = algorithm.source
        if isinstance(source, str) and n_datasets > 1 and "{dataset}" not in source:
            raise InputError(
                f"{shown(algorithm.name)}: partitions = {shown(source)} is one file for every "
                "data set; put {dataset} in it"
            )


def _check_labels(datasets: list[Dataset], measures: list[Record]) -> None:
    """Refuse a data set that no measure can score, and a measure that can score none."""
    unlabelled = [dataset.name for dataset in datasets if not dataset.has_labels]
    needy = [measure["text"] for measure in measures if measure["needs_labels"]]
    if unlabelled and needy and (len(needy) == len(measures) or len(unlabelled) == len(datasets)):
        raise InputError(
            f"{shown(unlabelled[0])} has no labels, which {shown(needy[0])} needs; name the column "
            'of the classes, as in label = "class", or use a validity index such as "xie_beni"'
        )


def _check_weights(datasets: list[Dataset], measures: Measures) -> None:
    """Refuse, before any fit, fractions that a measure never takes."""
    for dataset in datasets:
        weights = None if dataset.weights is None else dataset.counted().weights
        for request in measures.requests.values():
            if dataset.has_labels or request.info.n_partitions == 1:
                with blaming(f"[[datasets]] {shown(dataset.name)}"):
                    request.check_weights(weights)


def _check_roles(manifest: Record, algorithms: list[Algorithm]) -> None:
    """The control, the baseline, and what variants vary."""
    names, ablations = competitors(manifest), variants(manifest)
    roles = [(key, manifest[key]) for key in ("control", "baseline") if manifest[key] is not None]
    for key, name in [*roles, *(("variant_of", name) for name in ablations.values())]:
        if name not in names and any(algorithm.grid == name for algorithm in algorithms):
            raise InputError(f"{key} = {shown(name)} is a grid; give it select, or name one point")
        if name not in names:
            raise InputError(f"{key} = {shown(name)} is no algorithm; {offer(name, names)}")
        if name in ablations and key != "baseline":
            raise InputError(f"{key} = {shown(name)} is itself a variant; name the full algorithm")
    if (baseline := manifest["baseline"]) is None:
        return
    if not any(measure["is_lower"] for measure in manifest["measures"]):
        raise InputError(
            'a baseline is for scores on cores, and there is none; add "accuracy:region=lower"'
        )
    name_of = competitor_of(manifest)
    if any(algorithm.harden and name_of[algorithm.name] == baseline for algorithm in algorithms):
        raise InputError(f"baseline = {shown(baseline)} needs its memberships; leave out harden")


def _describe_algorithm(algorithm: Algorithm) -> Record:
    return {
        "name": algorithm.name,
        "description": algorithm.describe(),
        "harden": algorithm.harden is True,
        "align": algorithm.align,
        "variant_of": algorithm.variant_of,
    }


def _describe(dataset: Dataset) -> Record:
    is_planar = dataset.features.shape[1] == 2
    optional = {"weighing": dataset.weighing, "align": dataset.align}
    return {
        "name": dataset.name,
        "origin": dataset.origin,
        "n_objects": len(dataset.features),
        "n_features": dataset.features.shape[1],
        "n_classes": dataset.n_classes,
        # The key under which the objects are stored for figures.
        "points": key_of([dataset.features, partition_key(dataset.reference)])
        if is_planar
        else None,
    } | {key: value for key, value in optional.items() if value}


def _describe_grids(
    grids: list[list[Algorithm]], measures: Measures, datasets: list[Dataset]
) -> list[Record]:
    described: list[Record] = []
    unlabelled = [dataset.name for dataset in datasets if not dataset.has_labels]
    for points in grids:
        name, select, column = str(points[0].grid), points[0].select, None
        if select is not None:
            with blaming(f"[[algorithms]] {shown(name)}: select"):
                measure, column = measures.choosing(select, [point.name for point in points])
                if unlabelled and measure["needs_labels"]:
                    raise InputError(
                        f"{column} needs labels, and {shown(unlabelled[0])} has none; use a "
                        'validity index such as "xie_beni"'
                    )
        described.append(
            {
                "name": name,
                "file": file_stem(name, [grid["file"] for grid in described]),
                "select": column,
                "points": {point.name: point.setting for point in points},
            }
        )
    return described
