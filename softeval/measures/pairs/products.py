"""Sums over pairs of products, from tables and without visiting the pairs."""

from softeval.arrays import Floats, Sparse, dot, row_squares
from softeval.statistics.contingency import contingency
from softeval.statistics.pair import AlignedPair
from softeval.statistics.pair_sums import Square


class PairProducts:
    """A sum over pairs is half of that over all (x, y), less the diagonal; see `Square`."""

    def __init__(self, pair: AlignedPair) -> None:
        self.weights, self._square = pair.weights, Square.of(pair)

    def tables(self, first: Sparse, second: Sparse) -> tuple[Sparse, Sparse]:
        """``first.T @ second`` under the weights of x, and under those of y."""
        left, right = self._square.left, self._square.right
        table = contingency(first, second, left)
        return table, table if right is left else contingency(first, second, right)

    def diagonal(self, first: Floats, second: Floats) -> float:
        """What is subtracted, if an object's term with itself is the product of these two."""
        weights = self._square.diagonal
        return dot(first if weights is None else first * weights, second)

    def sum(self, first: Sparse, second: Sparse) -> float:
        """The sum over pairs of their dot product in one matrix times that in the other."""
        left, right = self.tables(first, second)
        every = dot(left.data, left.data) if left is right else float(left.multiply(right).sum())
        return (every - self.diagonal(row_squares(first), row_squares(second))) / 2
