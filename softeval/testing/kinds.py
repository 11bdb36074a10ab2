"""Checking a partition kind."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from softeval.errors import InputError, check_rng
from softeval.inputs.conversion import as_partition
from softeval.measures.transport.exact.relabelling import same_up_to_relabelling
from softeval.measures.transport.sides import Side
from softeval.partitions.base import CredalPartition, Partition
from softeval.registry import KINDS
from softeval.testing.measures import TOLERANCE
from softeval.testing.samples import BUILT_IN_KINDS, random_data

Example = tuple[Any, dict[str, Any]]


def check_kind(name: str, examples: Iterable[Any] | None = None, *, rng: Any = 0) -> None:
    """Check that a registered kind converts to a valid credal form that describes it.

    The form must be the same each time, agree with the partition on its size, ids and
    memberships, follow the order of the objects, and not change when the input array does.

    Parameters
    ----------
    name
        The kind.
    examples
        Partitions of the kind, or arrays with a row for each object that it is built from. Only
        arrays allow the last two checks. By default, whichever of random labels, memberships,
        degrees and 0/1 matrices the kind accepts.
    rng
        A seed or a NumPy generator.
    """
    name, generator = KINDS.get(name).kind, check_rng(rng)
    listed = _default_examples(name, generator) if examples is None else [(e, {}) for e in examples]
    if not listed:
        raise InputError(f"there is nothing to check the kind {name!r} on; give examples=")
    for data, options in listed:
        if isinstance(data, Partition):
            _check_partition(name, data)
        else:
            _check_array(name, np.array(data), options, generator)


def _default_examples(name: str, rng: np.random.Generator) -> list[Example]:
    sizes = [(8, 2, False), (9, 3, True), (30, 5, True)]
    if name in BUILT_IN_KINDS:
        return [random_data(name, *size, rng) for size in sizes]
    accepted: list[Example] = []
    for like in ("hard", "fuzzy", "possibilistic", "rough"):
        for size in sizes:
            data, _ = random_data(like, *size, rng)
            # A constructor may refuse data of another kind in any way it likes.
            with suppress(ValueError, TypeError, IndexError):
                as_partition(data.copy(), name).to_credal()
                accepted.append((data, {}))
    return accepted


def _check_array(name: str, data: Any, options: dict[str, Any], rng: np.random.Generator) -> None:
    def build(rows: Any) -> Partition:
        return as_partition(rows, name, transpose=False, **options)

    own = data.copy()
    partition = build(own)
    _check_partition(name, partition)
    _require(name, own.tobytes() == data.tobytes(), "changes the array that it is given")
    _require(name, partition.n_objects == len(data), "does not have an object for each row")
    form, order = partition.to_credal(), rng.permutation(len(data))
    _require(
        name,
        _is_same(form._take(order, None), build(data[order]).to_credal()),
        "gives an object other masses when the rows are in another order",
    )
    before = CredalPartition(form.mass, form.focal)
    own[:] = data[order]
    _require(name, _is_same(before, partition.to_credal()), "keeps the caller's array; copy it")


def _check_partition(name: str, partition: Partition) -> None:
    _require(name, partition.kind == name, f"was given an example of the kind {partition.kind!r}")
    form: object = partition.to_credal()
    if not isinstance(form, CredalPartition):
        raise AssertionError(f"the kind {name!r} does not return a CredalPartition from to_credal")
    _require(name, _is_same(form, partition.to_credal()), "gives another credal form each time")
    _require(name, partition.n_objects == form.n_objects, "and its form differ in n_objects")
    _require(name, partition.n_clusters <= form.n_clusters, "has more clusters than its form")
    ids = partition.ids
    _require(name, ids is None or len(ids) == form.n_objects, "has not one id for each object")
    _require(
        name,
        form.ids is None or (ids is not None and tuple(ids) == form.ids),
        "and its form differ in their ids",
    )
    _require(
        name,
        _is_close(partition.memberships(), form.memberships()),
        "has other memberships than its form",
    )
    _require(
        name,
        _is_close(form.memberships().sum(axis=1), np.ones(form.n_objects)),
        "has masses that do not sum to 1",
    )


def _is_same(first: CredalPartition, second: CredalPartition) -> bool:
    """Whether the masses agree, up to the order of the focal sets and of the clusters."""
    return same_up_to_relabelling(Side(first), Side(second))


def _is_close(first: Any, second: Any) -> bool:
    return np.shape(first) == np.shape(second) and np.allclose(first, second, 0, TOLERANCE)


def _require(name: str, condition: bool, failure: str) -> None:
    if not condition:
        raise AssertionError(f"the kind {name!r} {failure}")
