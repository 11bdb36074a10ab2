"""The loop over all pairs: cutting it into jobs, and adding up their results."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

import numpy as np

from softeval.arrays import Floats, Ints
from softeval.compute.jobs import Job, results_of
from softeval.compute.pairs import kernel
from softeval.compute.pairs.layout import LANES, Side, Task
from softeval.compute.pairs.packing import is_few, whole_strips

# In entries of x times objects y, of which the loop does some billions in a second.
_WORK_PER_JOB = 2e9
_MOST_ROWS = 512
_MOST_STRIP_ENTRIES = 1_000_000
SOONER = (
    "softeval.estimate (--estimate) takes seconds by sampling pairs, and pair_correlation is an "
    "exact index in linear time"
)


class Relation(Protocol):
    """How one partition relates two objects."""

    # How many entries are read for one object x, on average.
    cost: float

    def width(self, rows: int) -> int:
        """At most how many columns a block of so many objects y uses."""

    def side(self, start: int, stop: int) -> Side:
        """The partition as the loop reads it, for this block of objects y."""


def sum_over_pairs(
    task: Task,
    one: Relation,
    other: Relation,
    weights: Floats,
    own_pairs: Floats,
    alpha: float = 0.0,
    group_starts: Ints | None = None,
) -> Floats:
    """The four sums of a task's terms over all pairs.

    Two objects count the product of their ``weights``, and an object with itself its ``own_pairs``.
    With ``group_starts``, the first object of each object's group, pairs from different groups
    may be left out, so their terms must be 0.
    """
    sums = sums_with_earlier(task, one, other, weights, own_pairs, alpha, group_starts)
    total: Floats = (sums * weights).sum(axis=1)
    return total


def sums_with_earlier(
    task: Task,
    one: Relation,
    other: Relation,
    weights: Floats,
    own_pairs: Floats,
    alpha: float = 0.0,
    group_starts: Ints | None = None,
) -> Floats:
    """Terms x objects: the sums over each object's pairs with itself and those before it.

    They are per unit of the object's own weight.
    """
    n, own_weights = len(weights), own_pairs / weights
    firsts = np.zeros(n, dtype=np.int64) if group_starts is None else group_starts
    partners = np.arange(1, n + 1) - firsts
    rows = block_rows(one, other, int(partners.max()))

    def block(start: int, stop: int) -> Floats:
        out = np.zeros((4, whole_strips(stop - start)))
        sides = one.side(start, stop), other.side(start, stop)
        strip_firsts = firsts[start:stop:LANES].copy()
        visit = _loop_for(task, *sides)
        visit(*sides, weights, own_weights, strip_firsts, stop, start, alpha, out.reshape(-1))
        return out[:, : stop - start]

    if n <= rows:
        return block(0, n)
    block(0, 1)  # compiles on this thread, which Ctrl-C can stop
    # The longest jobs come first, so that the threads finish together.
    jobs = (
        Job(partial(block, start, min(start + rows, n)), partners[start : start + rows].sum())
        for start in reversed(range(0, n, rows))
    )
    return np.concatenate(results_of(jobs, "pairs", partners.sum(), advice=SOONER)[::-1], axis=1)


def _loop_for(task: Task, *sides: Side) -> Callable[..., None]:
    """The choice depends on the input alone, since the two loops differ in the last digits."""
    operands = (operand for side in sides for operand in (side.main, side.either))
    are_few = all(o.dense_width and is_few(len(o.starts) - 1, o.dense_width) for o in operands)
    return partial(kernel.visit_in_numpy, task) if are_few else kernel.visitor(task)


def block_rows(one: Relation, other: Relation, most_partners: int) -> int:
    """How many objects y a job takes."""
    rows = _MOST_ROWS
    while rows > LANES and (
        rows * most_partners * (one.cost + other.cost) > _WORK_PER_JOB
        or rows * max(one.width(rows), other.width(rows)) > _MOST_STRIP_ENTRIES
    ):
        rows //= 2
    return rows


def distances_in(one: Relation, other: Relation, xs: slice, ys: slice) -> Floats:
    """Both sides' distances, 2 x objects x x objects y. They hold only where x <= y."""
    width = whole_strips(ys.stop - ys.start)
    out = np.zeros((2, xs.stop - xs.start, width))
    sides = one.side(ys.start, ys.stop), other.side(ys.start, ys.stop)
    firsts = np.full(width // LANES, xs.start, dtype=np.int64)
    visit = _loop_for(Task.DISTANCES, *sides)
    visit(*sides, np.zeros(0), np.zeros(0), firsts, xs.stop, ys.start, 0.0, out.reshape(-1))
    return out[:, :, : ys.stop - ys.start]
