"""The bound that given multipliers would prove, smoothed so that it can be climbed.

This only steers the search: `certificate` checks whatever comes of it.
"""

from typing import NamedTuple

import numpy as np

from softeval.arrays import Floats
from softeval.measures.transport.lower.moments.certificate import Program, Quadratic

# Weaker components of the noise are left out of the costliest step.
_WEAKEST_NOISE = 1e-4
# Slacks that are always 0 would otherwise let their multipliers grow without end.
_PRICE = 0.01
# The noise is only approximated here, which can make the bound seem to rise without end.
_LARGEST = 1e5


class Point(NamedTuple):
    """What is known at some multipliers. The slope of ``value`` in them is ``-products``."""

    value: float
    products: Floats
    leverage: Floats
    guess: Quadratic


class Dual:
    """For multipliers N, the least of t F t - s N s over t is a quadratic in the noise."""

    def __init__(self, program: Program) -> None:
        n_cells = len(program.objective)
        # A table is the even one plus a step that sums to 0.
        even, steps = np.full(n_cells, 1 / n_cells), np.linalg.svd(np.ones((1, n_cells)))[2][1:].T
        self._constant = even @ program.objective @ even
        self._linear = steps.T @ program.objective @ even
        self._curvature = steps.T @ program.objective @ steps
        self._even_slacks, self._step_slacks = program.slacks @ even, program.slacks @ steps
        self._covariance = np.sum(program.covariances, axis=0) + program.added_covariance
        self._roots = sorted(map(_strong_root, program.covariances), key=np.size, reverse=True)
        size, rank = len(program.slacks), self._roots[-1].shape[1] * (len(self._roots) - 1)
        self.work = point_work(size, n_cells, rank)

    def at(self, multipliers: Floats, barrier: float) -> Point | None:
        """None where no table is least. The barrier keeps the search away from there."""
        if not multipliers.max() < _LARGEST:
            return None
        pulled = multipliers @ self._step_slacks
        try:
            factor = np.linalg.cholesky(self._curvature - self._step_slacks.T @ pulled)
        except np.linalg.LinAlgError:
            return None
        # In steps scaled so that the curvature is 1, the square is easy to complete.
        scaling = np.linalg.inv(factor).T
        slope = (self._linear - pulled.T @ self._even_slacks) @ scaling
        leverage, pulled = self._step_slacks @ scaling, pulled @ scaling
        constant = self._constant - self._even_slacks @ multipliers @ self._even_slacks
        mean_slacks = self._even_slacks - leverage @ slope
        weights = multipliers + pulled @ pulled.T
        guess = Quadratic(constant - slope @ slope, multipliers @ mean_slacks, weights)
        covariance, square = self._worst_noise(weights, barrier / 30)
        value = guess.constant - square + 2 * barrier * np.log(factor.diagonal()).sum()
        # The mean products of the slacks, when t answers each noise as best it can.
        answer = pulled.T @ covariance
        answer += (answer @ pulled + barrier * np.eye(len(slope))) @ leverage.T / 2
        half, price = leverage @ answer, _PRICE * barrier
        products = np.outer(mean_slacks, mean_slacks) + covariance + half + half.T
        return Point(value - price * multipliers.sum(), products + price, leverage, guess)

    def _worst_noise(self, weights: Floats, smoothing: float) -> tuple[Floats, float]:
        """The covariance of w that makes the mean of w P w greatest, and that mean."""
        square = float(np.vdot(weights, self._covariance))
        if len(self._roots) == 1:
            return self._covariance, square
        first, second = self._roots
        joint = first.T @ (weights @ second)
        values, vectors = np.linalg.eigh(joint.T @ joint)
        singular = np.sqrt(np.maximum(values, 0) + smoothing**2)
        cross = first @ (joint @ vectors / singular) @ (second @ vectors).T
        return self._covariance + cross + cross.T, square + 2 * float(singular.sum())


def _strong_root(covariance: Floats) -> Floats:
    values, vectors = np.linalg.eigh(covariance)
    is_strong = values > max(_WEAKEST_NOISE * values[-1], 0)
    return np.asarray(vectors[:, is_strong] * np.sqrt(values[is_strong]))


def point_work(n_slacks: int, n_cells: int, rank: int) -> float:
    """The work of one step of the search."""
    return 170_000 + n_slacks**2 * (34 + 0.35 * n_cells + 0.25 * rank) + 120 * rank**2
