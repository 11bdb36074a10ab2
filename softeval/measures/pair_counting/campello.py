"""Campello's pair counts."""

from softeval.arrays import Floats, Ints, Sparse, row_argmax, row_maxima, with_data
from softeval.compute.pairs.layout import Side, Task
from softeval.compute.pairs.loop import sum_over_pairs
from softeval.compute.pairs.memberships import Memberships
from softeval.compute.pairs.packing import padded_traits
from softeval.compute.pairs.terms import campello_apart
from softeval.measures.pair_counting.counts import PairCounts
from softeval.measures.pairs.merging import merged
from softeval.statistics.pair import AlignedPair

TNORMS = {"min": Task.CAMPELLO_MIN, "product": Task.CAMPELLO_PRODUCT}


def campello_counts(pair: AlignedPair, tnorm: str) -> PairCounts:
    forms, weights, own_pairs = pair.statistic(merged)
    one, other = (Degrees(form.memberships_view) for form in forms)
    return PairCounts(*sum_over_pairs(TNORMS[tnorm], one, other, weights, own_pairs).tolist())


class Degrees(Memberships):
    """The degrees to which two objects are together and apart."""

    def __init__(self, matrix: Sparse) -> None:
        super().__init__(matrix)
        # The degree apart needs only an object's two largest memberships.
        largest, rest = row_argmax(matrix), matrix.data.copy()
        rest[largest] = 0
        second = row_maxima(with_data(matrix, rest))
        self._traits = padded_traits(matrix.data[largest], second, matrix.indices[largest])

    def side(self, start: int, stop: int) -> Side:
        return super().side(start, stop)._replace(traits=self._traits)

    def degrees(self, x: Ints, y: Ints, is_min: bool) -> tuple[Floats, Floats]:
        """Those of each x with its y."""
        ones, others = self.matrix[x], self.matrix[y]
        together = row_maxima(ones.minimum(others) if is_min else ones.multiply(others))
        of_x, of_y = tuple(self._traits[:, x]), tuple(self._traits[:, y])
        return together, campello_apart(of_x, of_y, is_min)
