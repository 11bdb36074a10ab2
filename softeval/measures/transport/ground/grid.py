"""The cells of the table of counts, and the directions in which the table is bounded."""

from functools import cached_property

import numpy as np

from softeval.arrays import Bools, Floats
from softeval.measures.transport.sides import Side


def n_labels(side: Side) -> int:
    return side.n_clusters + int(side.choices.min() < 0)


def _labels_of_sets(side: Side) -> Bools:
    """Sets x labels. The empty set, if it is in use, allows one more label: outlier."""
    allows = np.zeros((side.n_sets, n_labels(side)), dtype=bool)
    allows[np.repeat(np.arange(side.n_sets), side.lengths), side.choices] = True
    return allows


class Grid:
    """A cell is a label for each side. A table is a flat array: the share of objects in each cell.

    Arrays over pairs of focal sets have the first side's set on axis 0 and the second's on axis 1.
    """

    def __init__(self, first: Side, second: Side) -> None:
        self.n = first.form.n_objects
        self.allows = _labels_of_sets(first), _labels_of_sets(second)
        shape = n_labels(first), n_labels(second)
        self.n_cells = shape[0] * shape[1]
        self.labels = np.divmod(np.arange(self.n_cells), shape[1])
        # Cells x cells: whether two objects in these cells are together on each side.
        self._together = [
            (labels[:, None] == labels) & (labels < side.n_clusters)
            for labels, side in zip(self.labels, (first, second), strict=True)
        ]
        self.disagree = (self._together[0] != self._together[1]).astype(np.float64)

    @cached_property
    def options(self) -> Bools:
        """Sets x sets x cells: the cells open to an object that drew these two sets."""
        return self.allows[0][:, None, self.labels[0]] & self.allows[1][None, :, self.labels[1]]

    @cached_property
    def rand(self) -> Floats:
        """The matrix F for which the Rand distance of a table t is t F t."""
        own = self.disagree.diagonal()
        return np.asarray((self.n * self.disagree - np.add.outer(own, own) / 2) / (self.n - 1))

    def distances(self, tables: Floats) -> Floats:
        """The Rand distance of each row, in the limit of many objects."""
        return np.asarray((tables @ self.disagree * tables).sum(axis=-1))

    def may_pick(self, side: int) -> Bools:
        """Sets x sets x labels: the labels of this side's set. The other's axis has length 1."""
        return np.expand_dims(self.allows[side], 1 - side)

    def open_after_pick(self, side: int) -> Bools:
        """Sets x sets x labels x cells: what the other side can reply to a label of this side."""
        is_picked = self.labels[side] == np.arange(self.allows[side].shape[1])[:, None]
        may_reply = self.allows[1 - side][:, None, self.labels[1 - side]]
        return np.expand_dims(may_reply & is_picked, side)

    def has_choice(self, side: int) -> bool:
        return bool(self.allows[side].sum(axis=1).max() > 1)

    @staticmethod
    def least_costs(options: Bools, costs: Floats) -> Floats:
        """Sets x sets: the cost of the cheapest cell among the options."""
        return np.asarray(np.where(options, costs, np.inf).min(axis=2))

    def directions(self, table: Floats, most: int, side: int, sign: int = 1) -> Floats:
        """Rows M for which a lower bound on M t helps to bound sign times the distance from below.

        ``table`` is where that is thought to be least, and an opponent picks on ``side``. Families
        of directions are taken in order of use, while there are at most ``most`` rows.
        """
        cells = np.eye(self.n_cells)
        sums = [labels == np.unique(labels)[:, None] for labels in self.labels]
        margins = np.vstack(sums).astype(np.float64)
        families = [
            np.vstack([sign * self.disagree @ table, margins, -margins, -cells]),
            sign * (self._together[1 - side] - cells),
            cells,
            sign * (self._together[side] - cells),
            sign * self.disagree,
        ]
        count = np.searchsorted(np.cumsum([len(family) for family in families]), most, "right")
        rows = np.vstack(families[: max(int(count), 1)])
        # Shifting a row by a constant changes nothing, as a table sums to 1.
        rows = rows - rows.min(axis=1, keepdims=True)
        return np.unique(rows[rows.any(axis=1)], axis=0)


def softmax(scores: Floats) -> Floats:
    """Weights along the last axis that sum to 1 and favour high scores."""
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))
