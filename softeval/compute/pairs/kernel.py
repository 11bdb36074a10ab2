"""The loop over pairs: compiled, or in NumPy for a few objects."""

from collections.abc import Callable
from enum import IntEnum
from functools import cache
from typing import Any

import numpy as np

from softeval.arrays import Floats, Ints
from softeval.compute.jit import inlined, inner_kernel
from softeval.compute.pairs import layout, terms
from softeval.compute.pairs.lanes import (
    Lanes,
    larger,
    load,
    plus_product,
    root,
    smaller,
    spread,
    store,
)
from softeval.compute.pairs.layout import LANES, Metric, Operand, Side, Task
from softeval.compute.pairs.terms import (
    Four,
    States,
    Two,
    alpha_cost,
    belief,
    campello_apart,
    hrhs_terms,
    jousselme,
    tnorm,
    tnorm_terms,
)

# So many rows x stay in the second-level cache while the strips of a block pass.
_TILE = 512
_LANE_NUMBERS = np.arange(LANES, dtype=np.float64)


class _Step(IntEnum):
    """How a column's two values add to the total of a pair."""

    SUM_OF_SMALLER = 0
    SUM_OF_GAPS = 1
    SUM_OF_SQUARED_GAPS = 2
    LARGEST_GAP = 3
    SUM_OF_PRODUCTS = 4
    LARGEST_SMALLER = 5
    LARGEST_PRODUCT = 6


@inlined
def _step(step: int, total: Lanes, own: float, partners: Lanes) -> Lanes:
    if step == _Step.SUM_OF_SMALLER:
        return total + smaller(own, partners)
    if step == _Step.SUM_OF_PRODUCTS:
        return plus_product(total, own, partners)
    if step >= _Step.LARGEST_SMALLER:
        return larger(total, tnorm(spread(own), partners, step == _Step.LARGEST_SMALLER))
    gap = own - partners
    if step == _Step.SUM_OF_SQUARED_GAPS:
        return plus_product(total, gap, gap)
    return total + abs(gap) if step == _Step.SUM_OF_GAPS else larger(total, abs(gap))


@inlined
def _partners(operand: Operand, strip: int, slot: int) -> Lanes:
    """What the strip's objects have in one column."""
    return load(operand.strips, (strip * operand.strips.shape[1] + np.int64(slot)) * LANES)


@inlined
def _over_columns(step: int, operand: Operand, x: int, strip: int) -> Lanes:
    """The total over the columns in which x has a value."""
    # The compiler drops an addition to -0, but must keep one to +0.
    total, width = spread(-0.0), operand.dense_width
    if width:
        own = operand.values[np.uint64(x * width)]
        total = _step(step, total, own, _partners(operand, strip, 1))
        for column in range(1, width):
            own = operand.values[np.uint64(x * width + column)]
            total = _step(step, total, own, _partners(operand, strip, column + 1))
        return total
    for entry in range(operand.starts[x], operand.starts[x + 1]):
        partners = _partners(operand, strip, operand.slots[operand.columns[entry]])
        total = _step(step, total, operand.values[entry], partners)
    return total


@inlined
def _overlap(operand: Operand, x: int, strip: int) -> Lanes:
    return _over_columns(_Step.SUM_OF_SMALLER, operand, x, strip)


@inlined
def _dot(operand: Operand, x: int, strip: int) -> Lanes:
    return _over_columns(_Step.SUM_OF_PRODUCTS, operand, x, strip)


@inlined
def _gaps(step: int, side: Side, x: int, strip: int) -> Lanes:
    """The total over the columns in which either object has a value."""
    operand, own, total = side.main, side.scratch, spread(0.0)
    if operand.dense_width:
        return _over_columns(step, operand, x, strip)
    for entry in range(operand.starts[x], operand.starts[x + 1]):
        slot = operand.slots[operand.columns[entry]]
        if slot:
            own[slot] = operand.values[entry]
        else:
            total = _step(step, total, operand.values[entry], spread(0.0))
    for row in range(1, operand.strips.shape[1]):
        total = _step(step, total, own[row], _partners(operand, strip, row))
        own[row] = 0.0
    return total


@inlined
def _distance(side: Side, x: int, strip: int) -> Lanes:
    """From the differences themselves, so that a small distance keeps its digits."""
    if side.metric == Metric.OVERLAP:
        return larger(1.0 - _overlap(side.main, x, strip), 0.0)
    if side.metric == Metric.L1:
        return smaller(0.5 * _gaps(_Step.SUM_OF_GAPS, side, x, strip), 1.0)
    if side.metric == Metric.L2:
        return smaller(root(0.5 * _gaps(_Step.SUM_OF_SQUARED_GAPS, side, x, strip)), 1.0)
    return smaller(_gaps(_Step.LARGEST_GAP, side, x, strip), 1.0)


@inlined
def _campello(side: Side, x: int, strip: int, y: int, is_min: bool) -> Two:
    step = _Step.LARGEST_SMALLER if is_min else _Step.LARGEST_PRODUCT
    together, traits = _over_columns(step, side.main, x, strip), side.traits
    width = traits.shape[1]
    of_x = spread(traits[0, x]), spread(traits[1, x]), spread(traits[2, x])
    of_y = load(traits, y), load(traits, width + y), load(traits, 2 * width + y)
    return together, campello_apart(of_x, of_y, is_min)


@inlined
def _nested_meeting(operand: Operand, x: int, strip: int) -> Lanes:
    """The mass on which the two objects' sets meet; see `NestedSets`."""
    total = highest = spread(0.0)
    for entry in range(operand.starts[x], operand.starts[x + 1]):
        highest = larger(highest, _partners(operand, strip, operand.slots[operand.columns[entry]]))
        total = plus_product(total, operand.values[entry], highest)
    return total


@inlined
def _states(side: Side, x: int, strip: int, y: int) -> States:
    own = side.traits[0, x]
    outlier = plus_product(own, 1.0 - own, load(side.traits, y))
    same = _dot(side.main, x, strip)
    if side.is_nested:
        return outlier, same, larger(_nested_meeting(side.either, x, strip) - same, 0.0)
    return outlier, same, _dot(side.either, x, strip)


@inlined
def _terms(task: int, one: Side, other: Side, x: int, strip: int, y: int, alpha: float) -> Four:
    """Up to four terms for x against the strip that begins at y."""
    zero = spread(0.0)
    if task == Task.HRHS:
        a, b, c = hrhs_terms(_overlap(one.main, x, strip), _overlap(other.main, x, strip))
        return a, b, c, zero
    if task <= Task.DISTANCES:
        first, second = _distance(one, x, strip), _distance(other, x, strip)
        if task == Task.DISTANCES:
            return first, second, zero, zero
        a, b, c = hrhs_terms(1.0 - first, 1.0 - second)
        return a, b, c, zero
    if task == Task.FRIGUI:
        u, v = _dot(one.main, x, strip), _dot(other.main, x, strip)
        return tnorm_terms((u, 1.0 - u), (v, 1.0 - v), False)
    if task <= Task.CAMPELLO_PRODUCT:
        is_min = task == Task.CAMPELLO_MIN
        degrees = _campello(one, x, strip, y, is_min), _campello(other, x, strip, y, is_min)
        return tnorm_terms(degrees[0], degrees[1], is_min)
    p, q = _states(one, x, strip, y), _states(other, x, strip, y)
    if task == Task.ALPHA:
        return alpha_cost(p, q, alpha), zero, zero, zero
    return jousselme(p, q) if task == Task.JOUSSELME else belief(p, q), zero, zero, zero


@inlined
def _add_to(array: Floats, place: int, amount: Lanes) -> None:
    store(array, place, load(array, place) + amount)


@cache
def visitor(task: Task) -> Callable[..., None]:
    """The loop for one task. The task is compiled in, so that no pair waits for the choice."""
    from softeval.compute.pairs import lanes_in_llvm

    def visit(
        one: Side,
        other: Side,
        weights: Floats,
        own_weights: Floats,
        firsts: Ints,
        x_stop: int,
        y_start: int,
        alpha: float,
        out: Floats,
    ) -> None:
        """Visit the pairs x <= y of a block of objects y, from each strip's first x to x_stop.

        ``out`` is terms x objects y, and gains the terms of each y times the ``weights`` of its x,
        or times ``own_weights`` where x is y. For `Task.DISTANCES`, ``out`` is 2 x objects x x
        objects y, and is filled.
        """
        width = len(firsts) * LANES
        for tile in range(firsts[0], x_stop, _TILE):
            for strip in range(len(firsts)):
                y, place = y_start + strip * LANES, strip * LANES
                a = b = c = d = spread(0.0)
                for x in range(max(tile, firsts[strip]), min(tile + _TILE, x_stop, y + LANES)):
                    found = _terms(task, one, other, x, strip, y, alpha)
                    if task == Task.DISTANCES:
                        store(out, (x - firsts[0]) * width + place, found[0])
                        store(out, len(out) // 2 + (x - firsts[0]) * width + place, found[1])
                        continue
                    weight = spread(weights[x])
                    if x >= y:  # x is in the strip: the lanes before its own count 0
                        ahead = load(_LANE_NUMBERS, 0) - (x - y)
                        itself = larger(1.0 - abs(ahead), 0.0) * own_weights[x]
                        weight = smaller(larger(ahead, 0.0), 1.0) * weight + itself
                    a = plus_product(a, weight, found[0])
                    if task < Task.JOUSSELME:
                        b = plus_product(b, weight, found[1])
                        c = plus_product(c, weight, found[2])
                        if task > Task.DISTANCES:
                            d = plus_product(d, weight, found[3])
                if task != Task.DISTANCES:
                    _add_to(out, place, a)
                    _add_to(out, width + place, b)
                    _add_to(out, 2 * width + place, c)
                    _add_to(out, 3 * width + place, d)

    visit.__qualname__ = f"visit_{task.name.lower()}"
    return inner_kernel(visit, uses=(lanes_in_llvm, layout, terms))


def visit_in_numpy(
    task: Task,
    one: Side,
    other: Side,
    weights: Floats,
    own_weights: Floats,
    firsts: Ints,
    x_stop: int,
    y_start: int,
    alpha: float,
    out: Floats,
) -> None:
    """What `visitor` does, for dense rows, with all the objects x of a strip as one column."""
    for strip, first in enumerate(firsts):
        y, ys = y_start + strip * LANES, slice(strip * LANES, (strip + 1) * LANES)
        xs: Any = np.arange(first, min(x_stop, y + LANES))[:, None]
        found = _terms(task, one, other, xs, strip, y, alpha)
        if task == Task.DISTANCES:
            out.reshape(2, x_stop - firsts[0], -1)[:, xs[:, 0] - firsts[0], ys] = found[:2]
            continue
        ahead = y + _LANE_NUMBERS - xs
        weight = (ahead > 0) * weights[xs] + (ahead == 0) * own_weights[xs]
        for sums, term in zip(out.reshape(4, -1), found, strict=True):
            sums[ys] += (weight * term).sum(axis=0)
