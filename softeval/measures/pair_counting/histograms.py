"""The mean gap between two distributions of distances, with too many values to sort.

Each bin keeps the weight, the mean, the least and the greatest of its values. The gaps between
values in different bins follow from the means. Only a bin that both sides use leaves doubt, and
since the gap is convex, its share is least if all values lie on the means and greatest if they
lie on the extremes.
"""

from collections.abc import Sequence

import numpy as np

from softeval.arrays import Floats, Ints
from softeval.compute.jit import kernel
from softeval.measures.pair_counting.mean_gap import Points, mean_gap
from softeval.measures.pair_counting.prefetch import prefetch

Placed = tuple[Ints, Floats, Floats]  # bins, values and weights

# The first bins are logarithmic in the distance to 0 or to 1, where the values crowd.
_BITS_PER_OCTAVE, _OCTAVES = 15, 30
_HALF = _OCTAVES << _BITS_PER_OCTAVE
_KEY_OF_A_HALF = 1022 << _BITS_PER_OCTAVE
N_BINS = 2 * _HALF + 1
_WEIGHT, _EXCESS, _LEAST, _MOST = range(4)
# The tables outgrow the processor's cache. Asking for each bin this many values ahead saves about
# a sixth of the adjusted index's time.
_LOOK_AHEAD = 24


class Histograms:
    """The bins of both sides, over one or more passes through the values."""

    def __init__(self) -> None:
        self._tables = [np.zeros((N_BINS, 4)), np.zeros((N_BINS, 4))]
        # For each bin, what rounding has taken from its weight. Whole weights lose nothing.
        self._lost = [np.zeros(N_BINS), np.zeros(N_BINS)]
        # The ranges that this pass splits, or None in the first pass.
        self._ranges: tuple[Floats, Floats] | None = None
        self._settled: list[Points] = [(np.zeros(0), np.zeros(0))] * 2
        self._settled_doubt = 0.0

    def placed(self, first: Floats, second: Floats, weights: Floats) -> list[Placed]:
        """The values that this pass wants, with their bins. Safe on any thread."""
        if self._ranges is None:
            return [(_first_bins(values), values, weights) for values in (first, second)]
        return [_finer_bins(values, weights, *self._ranges) for values in (first, second)]

    def add(self, placed: Sequence[Placed]) -> None:
        for table, lost, side in zip(self._tables, self._lost, placed, strict=True):
            _add(table, lost, *side)

    def bounds_on_mean_gap(self) -> tuple[float, float]:
        """The least and the greatest that it can be, once a pass has ended."""
        for table, lost in zip(self._tables, self._lost, strict=True):
            rounded = np.flatnonzero(lost)
            table[rounded, _WEIGHT] += lost[rounded]
            lost[rounded] = 0
        self._doubt = _doubt(*self._tables)
        one, other = self._points(np.ones(N_BINS, dtype=bool))
        self.total_weight = float(one[1].sum())
        least = mean_gap(one, other)
        return least, least + (self._settled_doubt + self._doubt.sum()) / self.total_weight**2

    def split_doubtful(self, negligible: float) -> None:
        """Begin a pass over all bins but those whose doubt is negligible, even together."""
        order = np.argsort(self._doubt)
        allowed = max(negligible * self.total_weight**2 - self._settled_doubt, 0.0) / 2
        n_settled = np.searchsorted(np.cumsum(self._doubt[order]), allowed, side="right")
        doubtful = np.sort(order[max(int(n_settled), N_BINS - N_BINS // 4) :])
        is_settled = np.ones(N_BINS, dtype=bool)
        is_settled[doubtful] = False
        self._settled = self._points(is_settled)
        self._settled_doubt += self._doubt[is_settled].sum()
        one, other = (table[doubtful] for table in self._tables)
        lows = np.minimum(one[:, _LEAST], other[:, _LEAST])
        self._ranges = lows, np.maximum(one[:, _MOST], other[:, _MOST])
        for table in self._tables:
            table[:] = 0

    def _points(self, chosen: np.ndarray) -> list[Points]:
        points = []
        for table, (places, weights) in zip(self._tables, self._settled, strict=True):
            used = chosen & (table[:, _WEIGHT] > 0)
            counts = table[used, _WEIGHT]
            means = table[used, _LEAST] + table[used, _EXCESS] / counts
            points.append((np.append(places, means), np.append(weights, counts)))
        return points


def _finer_bins(values: Floats, weights: Floats, lows: Floats, highs: Floats) -> Placed:
    ranges = np.searchsorted(lows, values, side="right") - 1
    if not len(lows):
        return ranges[:0], values[:0], weights[:0]
    inside = (ranges >= 0) & (values <= highs[ranges])
    values, ranges, parts = values[inside], ranges[inside], N_BINS // len(lows)
    share = (values - lows[ranges]) / (highs[ranges] - lows[ranges])
    part = np.minimum((share * parts).astype(np.int64), parts - 1)
    return ranges * parts + part, values, weights[inside]


@kernel
def _first_bins(values: Floats) -> Ints:
    """The bin of each value. A float's leading bits grow as its logarithm, and number the bins."""
    bins = np.minimum(values, 1.0 - values).view(np.int64)
    for t in range(len(values)):
        steps = min(_KEY_OF_A_HALF - (bins[t] >> (52 - _BITS_PER_OCTAVE)), _HALF)
        bins[t] = _HALF + (steps if values[t] > 0.5 else -steps)
    return bins


@kernel
def _add(table: Floats, lost: Floats, bins: Ints, values: Floats, weights: Floats) -> None:
    """The excess is the sum of the values above the least, which keeps the mean's digits."""
    for t in range(len(bins)):
        prefetch(table, table.shape[1] * bins[min(t + _LOOK_AHEAD, len(bins) - 1)])
        row, value = bins[t], values[t]
        weight = table[row, _WEIGHT]
        least = table[row, _LEAST] if weight > 0 else value
        lowered = min(least, value)
        table[row, _EXCESS] += weight * (least - lowered) + weights[t] * (value - lowered)
        table[row, _WEIGHT] = total = weight + weights[t]
        if total - weight != weights[t]:
            lost[row] += weights[t] - (total - weight)
        table[row, _LEAST] = lowered
        table[row, _MOST] = max(table[row, _MOST], value)


@kernel
def _doubt(one: Floats, other: Floats) -> Floats:
    """For each bin, by how much its sum of gaps may exceed that of its two means."""
    doubt = np.zeros(len(one))
    for row in range(len(one)):
        p, q = one[row], other[row]
        if p[_WEIGHT] == 0 or q[_WEIGHT] == 0:
            continue
        # The weights on the greatest value that keep the means.
        p_top = p[_EXCESS] / (p[_MOST] - p[_LEAST]) if p[_EXCESS] > 0 else 0.0
        q_top = q[_EXCESS] / (q[_MOST] - q[_LEAST]) if q[_EXCESS] > 0 else 0.0
        spread = signed = 0.0
        for u, u_weight in ((p[_LEAST], p[_WEIGHT] - p_top), (p[_MOST], p_top)):
            for v, v_weight in ((q[_LEAST], q[_WEIGHT] - q_top), (q[_MOST], q_top)):
                spread += u_weight * v_weight * abs(u - v)
                signed += u_weight * v_weight * (u - v)
        doubt[row] = max(spread - abs(signed), 0.0)
    return doubt
