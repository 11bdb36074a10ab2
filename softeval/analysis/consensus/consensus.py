"""Reconciling repeated runs: their clusters matched, their average, and their distinct modes."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from softeval.analysis.consensus.run_products import RunProducts, assignment
from softeval.analysis.requests import blaming, examined
from softeval.arrays import Floats, Ints
from softeval.compute.jobs import Job, results_of
from softeval.errors import InputError, check_number, check_rng, held_warnings, shown, warn
from softeval.inputs.alignment import align as align_two
from softeval.inputs.tables.columns import is_table
from softeval.inputs.tables.runs import runs_in_table
from softeval.partitions.averaging import averaged
from softeval.partitions.base import Partition
from softeval.partitions.moving import with_clusters_at


@dataclass(frozen=True, kw_only=True, eq=False)
class Mode:
    """Runs that found about the same solution.

    Attributes
    ----------
    members
        The positions of the runs in the list, or their keys in the dict.
    partition
        The consensus of these runs, with its clusters matched to those of the whole consensus.
        That of a single run is the run.
    agreement
        As in `Consensus`, among these runs. It is 1 for a single run.
    """

    members: list[Hashable]
    partition: Partition
    agreement: float


@dataclass(frozen=True, kw_only=True, eq=False)
class Consensus:
    """What `consensus` finds.

    Attributes
    ----------
    partition
        The average of the masses of the aligned runs. It is fuzzy, or credal if a run puts mass on
        a set of several clusters. If there are several modes, it may resemble none of them.
    aligned
        The runs with their clusters and objects in the order of ``partition``, as a list or a dict.
    objective
        The mean squared Euclidean distance between the memberships of a run and of ``partition``.
    agreement
        The mean over the pairs of aligned runs of CLUMPP's G', 1 - D/√(2n), where D² is the mean
        of the squared Euclidean distances between their beliefs and between their plausibilities.
        Without ambiguity both are the memberships. With much of it, G' can fall below 0.
    modes
        The distinct solutions, the one with the most runs first.
    distances
        Runs x runs: the least D/√(2n) over the matchings of their clusters, to within 1e-6.
        Without ambiguity it is their `matching_distance`.
    """

    partition: Partition
    aligned: Any = field(repr=False)
    objective: float
    agreement: float
    modes: list[Mode]
    distances: Floats = field(repr=False)


def consensus(
    partitions: Any, threshold: float = 0.1, rng: Any = None, *, align: str | None = None
) -> Consensus:
    """Match the clusters of repeated runs, average them, and group them into distinct modes.

    The matching seeks the least ``objective`` by a local search, from up to 100 runs and from 100
    random starts, so it need not be the optimum. Runs with fewer clusters get empty ones. The
    clusters take the order and the names of the first run that has the most.

    Clusters are matched by their memberships, but ``agreement`` and the modes compare belief and
    plausibility. So a credal run differs from the fuzzy partition of its own memberships.

    Parameters
    ----------
    partitions
        A list or a dict of at least two runs, each anything that `as_partition` takes. Or labels
        side by side: an array with a run in each row, or a DataFrame with one in each column.
    threshold
        The greatest of the ``distances`` within a mode. Modes are found by complete linkage.
    rng
        A seed or a NumPy generator, for the starts.
    align
        How objects are matched; see `align`.

    Examples
    --------
    >>> found = consensus([[0, 0, 1, 1], [1, 1, 0, 0], [1, 1, 0, 0], [1, 0, 0, 0]])
    >>> found.partition.memberships()[:, 0]
    array([1.  , 0.75, 0.  , 0.  ])
    >>> [mode.members for mode in found.modes]
    [[0, 1, 2], [3]]
    """
    threshold, generator = check_number("threshold", threshold, 0, 1), check_rng(rng)
    named = _named_runs(partitions)
    keys, ensemble = list(named), _Ensemble(_with_same_objects(named, align), generator)
    products, aligned = ensemble.products, ensemble.aligned
    average, squares = averaged(aligned), products.squares_under(ensemble.alignment)
    agreement = _agreement(ensemble.bounds, ensemble.alignment)
    distances = np.sqrt(ensemble.bounds.least_squares() / (2 * products.n_objects))
    modes = []
    for group in _groups(distances, threshold):
        partition, own = (average, agreement) if len(group) == len(keys) else ensemble.among(group)
        modes.append(Mode(members=[keys[run] for run in group], partition=partition, agreement=own))
    return Consensus(
        partition=average,
        aligned=dict(zip(keys, aligned, strict=True)) if hasattr(partitions, "items") else aligned,
        objective=float(squares.mean() / 2),
        agreement=agreement,
        modes=modes,
        distances=distances,
    )


class _Ensemble:
    """Runs of the same objects, and the best alignment of them all."""

    def __init__(self, runs: list[Partition], rng: np.random.Generator) -> None:
        self._runs, self._rng = runs, rng
        forms = [run._form for run in runs]
        # The memberships decide the alignment; belief and plausibility say how far runs agree.
        self.products = self.bounds = RunProducts.of(forms)
        if any(form.is_ambiguous for form in forms):
            self.bounds = RunProducts.of_bounds(forms)
        leader = int(np.argmax([run._form.n_real_clusters for run in runs]))
        self._names = runs[leader]._form.clusters[: runs[leader]._form.n_real_clusters]
        alignment = self.products.best_alignment(rng)
        self.alignment = alignment[:, np.argsort(alignment[leader])]
        self.aligned = [self._moved(run, order) for run, order in enumerate(self.alignment)]

    def among(self, members: Ints) -> tuple[Partition, float]:
        """The consensus of some runs and their agreement. They are aligned anew, on their own."""
        if len(members) == 1:
            return self.aligned[members[0]], 1.0
        products, whole = self.products.among(members), self.alignment
        own = products.best_alignment(self._rng)
        summed = self.products.gains[members[:, None], own].sum(axis=0)
        own = own[:, assignment(summed[:, np.arange(len(whole))[:, None], whole].sum(axis=1).T)]
        # Most runs keep their order, and moving a large one takes time.
        moved = [
            self.aligned[run] if (order == whole[run]).all() else self._moved(run, order)
            for run, order in zip(members, own, strict=True)
        ]
        return averaged(moved), _agreement(self.bounds.among(members), own)

    def _moved(self, run: int, order: Ints) -> Partition:
        places = np.argsort(order)[: self._runs[run]._form.n_real_clusters]
        return with_clusters_at(self._runs[run], places, self._names)


def _named_runs(partitions: Any) -> dict[Hashable, Partition]:
    if isinstance(partitions, str) or not isinstance(partitions, Iterable):
        raise InputError(f"give a list or a dict of runs, not {shown(partitions)}")
    runs = _as_given(partitions)
    if len(runs) < 2:
        raise InputError(f"a consensus needs at least two runs, not {len(runs)}")
    # Checking large runs takes longer than matching them, so it is spread over threads.
    jobs = (Job(partial(_examined, key, run)) for key, run in runs.items())
    for key, (run, messages) in zip(runs, results_of(jobs, "runs", len(runs)), strict=True):
        runs[key] = run
        for message in messages:
            warn(message)
    return runs


def _as_given(partitions: Any) -> dict[Hashable, Any]:
    if is_table(partitions):
        return runs_in_table(partitions)
    shape: Any = getattr(partitions, "shape", ())
    # Other libraries' tables give their columns, as pandas does.
    if len(shape) == 2 and not hasattr(partitions, "columns") and shape[0] >= shape[1]:
        raise InputError(
            f"the array has {shape[0]} rows and {shape[1]} columns, so either could be the runs; "
            "give list(runs) if the rows are, and list(runs.T) if the columns are"
        )
    return dict(partitions.items() if hasattr(partitions, "items") else enumerate(partitions))


def _examined(key: Hashable, run: Any) -> tuple[Partition, list[str]]:
    with held_warnings() as messages:
        return examined(f"run {shown(key)}", run), messages


def _with_same_objects(runs: Mapping[Hashable, Partition], by: str | None) -> list[Partition]:
    """In the order of the first run that has ids."""
    with_ids = [key for key, run in runs.items() if run._checked_ids is not None]
    leader = (with_ids or list(runs))[0]
    anchor = runs[leader]
    for key, run in runs.items():
        with blaming(f"run {shown(key)}, against run {shown(leader)} as the reference"):
            anchor = align_two(anchor, run, by)[0]  # which may leave out objects
    with held_warnings():
        matched = [align_two(anchor, run, by)[1] for run in runs.values()]
    return [align_two(anchor, run, "position")[1] for run in matched]


def _agreement(products: RunProducts, alignment: Ints) -> float:
    pairs = products.squares_under(alignment)[np.triu_indices(len(alignment), 1)]
    return 1 - float(np.sqrt(pairs / (2 * products.n_objects)).mean())


def _groups(distances: Floats, threshold: float) -> list[Ints]:
    from scipy.cluster.hierarchy import fcluster, linkage

    tree = linkage(distances[np.triu_indices(len(distances), 1)], "complete")
    labels = fcluster(tree, threshold, "distance")
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    return sorted(groups, key=lambda members: (-len(members), members[0]))
