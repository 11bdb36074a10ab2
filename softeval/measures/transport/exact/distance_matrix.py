"""Base distances between many completions of one side and many of the other."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from softeval.arrays import Floats, Ints
from softeval.measures.transport.ground.bases import (
    MOST_TABLE_CELLS,
    Base,
    Custom,
    TableBase,
    canonical,
)
from softeval.measures.transport.sides import Side

_BLOCK_ENTRIES = 1_000_000


class Completions(NamedTuple):
    """Completions that differ from a template in a few objects, a row of ``labels`` each."""

    side: Side
    objects: Ints
    labels: Ints

    def template(self) -> Ints:
        return self.side.first_draw().labels

    def on(self, objects: Ints, rows: slice) -> Ints:
        """Some of the completions, on sorted objects that include all that vary."""
        varying = self.labels[rows]
        labels = np.tile(self.template()[objects], (len(varying), 1))
        labels[:, np.searchsorted(objects, self.objects)] = varying
        return labels

    def each(self) -> Iterator[Ints]:
        labels = self.template()
        for row in self.labels:
            labels[self.objects] = row
            yield labels


def pair_work(base: Base, first: Side, second: Side, n_varying: int) -> float:
    """The work for each entry of the matrix."""
    if isinstance(base, TableBase) and _has_small_tables(first, second):
        k, m = first.n_clusters, second.n_clusters
        return base.table_work(k, m) + (k + 1) * (m + 1) * n_varying / 4
    return 5_000 + 20 * base.n if isinstance(base, Custom) else base.call_work()


def distance_matrix(base: Base, first: Completions, second: Completions) -> Floats:
    """A row for each completion of the first side, and a column for each of the second."""
    if isinstance(base, Custom):
        return _by_calls(base, first, second)
    if isinstance(base, TableBase) and _has_small_tables(first.side, second.side):
        return _by_tables(base, first, second)
    return np.array([[base.between(a, b) for b in second.each()] for a in first.each()])


def _has_small_tables(first: Side, second: Side) -> bool:
    return (first.n_clusters + 1) * (second.n_clusters + 1) <= MOST_TABLE_CELLS


def _by_calls(base: Custom, first: Completions, second: Completions) -> Floats:
    """Call the function once for each two distinct clusterings, however they are labelled."""
    (rows, row_of), (columns, column_of) = _distinct(first), _distinct(second)
    distances = np.array([[base.between_canonical(a, b) for b in columns] for a in rows])
    return distances[np.ix_(row_of, column_of)]


def _distinct(completions: Completions) -> tuple[list[Ints], list[int]]:
    places: dict[bytes, int] = {}
    keys = (canonical(labels).astype(np.int64).tobytes() for labels in completions.each())
    place_of = [places.setdefault(key, len(places)) for key in keys]
    return [np.frombuffer(key, dtype=np.int64) for key in places], place_of


def _by_tables(base: TableBase, first: Completions, second: Completions) -> Floats:
    """Build a block of tables with one matrix product of the labels' indicators."""
    k, m = first.side.n_clusters + 1, second.side.n_clusters + 1
    varying = np.union1d(first.objects, second.objects)
    constant = np.zeros((k, m))
    np.add.at(constant, tuple(np.delete(side.template(), varying) for side in (first, second)), 1)
    distances = np.empty((len(first.labels), len(second.labels)))
    most_labels = max(1, 4 * _BLOCK_ENTRIES // (max(k, m) * max(len(varying), 1)))
    width = min(distances.shape[1], most_labels, max(1, _BLOCK_ENTRIES // (k * m)))
    height = min(most_labels, max(1, _BLOCK_ENTRIES // (k * m * width)))
    for left in range(0, distances.shape[1], width):
        columns = slice(left, left + width)
        right = _indicators(second.on(varying, columns), m)
        for top in range(0, distances.shape[0], height):
            rows = slice(top, top + height)
            counts = _indicators(first.on(varying, rows), k) @ right.T
            tables = counts.reshape(k, len(counts) // k, m, -1).transpose(1, 3, 0, 2)
            distances[rows, columns] = base.of_tables(tables + constant)
    return distances


def _indicators(labels: Ints, width: int) -> Floats:
    """A row for each cluster and completion."""
    indicators = labels % width == np.arange(width)[:, None, None]
    return np.reshape(indicators, (width * len(labels), labels.shape[1])).astype(np.float64)
