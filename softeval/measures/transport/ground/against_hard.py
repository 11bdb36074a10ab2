"""The nearest and the farthest completion of a rough clustering, seen from a hard one."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from softeval.arrays import Ints
from softeval.measures.completions.cells import Cells
from softeval.measures.completions.gathering import minimise_disagreement
from softeval.measures.completions.spreading import maximise_disagreement
from softeval.measures.transport.ground import moves
from softeval.measures.transport.ground.bases import Base, Moves, Rand, pairs_together
from softeval.measures.transport.ground.pooling import Pooled, pool
from softeval.measures.transport.problem import Bracket, Effort
from softeval.measures.transport.sides import Rough
from softeval.statistics.pair_sums import pairs_among


class Extreme(NamedTuple):
    """Bounds on an extreme distance, whose estimate is the distance of ``completion``."""

    bracket: Bracket
    completion: Ints


class AgainstHard:
    """The inner problems for one rough clustering and one completion of the other side.

    The Rand and partition bases have searches of their own. Any other base is measured at the
    completions that are extreme for Rand.
    """

    def __init__(self, rough: Rough, labels: Ints, base: Base) -> None:
        self._rough, self._labels, self._base = rough, labels, base
        self._together = pairs_together(labels)

    def nearest(self, effort: Effort) -> Extreme:
        base = self._base
        if isinstance(base, Moves):
            distance, completion = moves.nearest(self._rough, self._labels)
            return Extreme(Bracket.at(distance), completion)
        value, bound, completion = self._search(minimise_disagreement, effort)
        if not isinstance(base, Rand):
            value, bound = base.between(completion, self._labels), base.floor(bound, self._together)
        return Extreme(Bracket(min(bound, value), value, value), completion)

    def farthest(self, effort: Effort) -> Extreme:
        base = self._base
        if isinstance(base, Moves):
            bound, completion = moves.farthest(self._rough, self._labels, effort)
            if completion is None:
                completion = self._farthest_by_rand(effort)[2]
            value = base.between(completion, self._labels)
        else:
            value, bound, completion = self._farthest_by_rand(effort)
            if not isinstance(base, Rand):
                value = base.between(completion, self._labels)
                bound = base.ceiling(bound, self._together)
        return Extreme(Bracket(value, value, max(bound, value)), completion)

    def _farthest_by_rand(self, effort: Effort) -> tuple[float, float, Ints]:
        return self._search(maximise_disagreement, effort)

    @cached_property
    def _pooled(self) -> Pooled:
        return pool(self._rough, self._labels)

    def _search(
        self, search: Callable[[Cells, int, int], tuple[int, int, Ints]], effort: Effort
    ) -> tuple[float, float, Ints]:
        """The Rand distance found, a bound on the extreme one, and the completion."""
        cells, objects, n = self._pooled
        n_pairs = pairs_among(n)
        # Twice the number of pairs that disagree is Σa(a-1) + Σb(b-1) - 2ΣT(T-1), of which the
        # search sees Σa² - 2ΣT². Its values all have one parity, so a gap of 1 is none.
        slack = max(int(2 * n_pairs * effort.slack), 1)
        found, bound, flow = search(cells, slack, int(effort.work))
        in_a_class = int((self._labels[objects] >= 0).sum())
        pairs = (found - len(objects)) // 2 + self._together + in_a_class
        gap = abs(bound - found) // 2
        bounding = min(pairs + gap, n_pairs) if bound > found else max(pairs - gap, 0)
        return pairs / n_pairs, bounding / n_pairs, self._pooled.completion(flow)
