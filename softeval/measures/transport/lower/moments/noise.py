"""The moments of means over independent objects, with what rounding can have done to them."""

from typing import NamedTuple

import numpy as np

from softeval.arrays import Floats, Sparse, column_sums

EPSILON = float(np.finfo(np.float64).eps)
# More than a row of masses, or the sums of a plan, can miss their totals by.
_MASS_ERROR = 1e-12


class Moments(NamedTuple):
    """Means and their covariance, and the most that an entry of each can be wrong by."""

    mean: Floats
    covariance: Floats
    mean_error: float
    covariance_error: float


class Noise:
    """Each object draws one column, independently, with the chances in its row."""

    def __init__(self, chances: Sparse) -> None:
        self.n: int = chances.shape[0]
        self.shares = column_sums(chances) / self.n
        self._products = (chances.T @ chances / self.n).tocsr()

    def work(self, n_rows: int) -> float:
        """The work of `moments` for so many rows."""
        return n_rows * (float(self._products.nnz) + len(self.shares) * (10 + 0.1 * n_rows))

    def moments(self, values: Floats) -> Moments:
        """For each row of values, one a column: the moments of the mean value drawn."""
        weighted = values.T * self.shares[:, None] - self._products @ values.T
        covariance = values @ weighted / self.n
        # No sum has more terms than objects and columns, and its weights add up to 1.
        error = 4 * (self.n + len(self.shares) + 4) * EPSILON + _MASS_ERROR
        largest = float(np.abs(values).max())
        return Moments(
            values @ self.shares,
            (covariance + covariance.T) / 2,
            error * largest,
            4 * error * largest**2 / self.n,
        )
