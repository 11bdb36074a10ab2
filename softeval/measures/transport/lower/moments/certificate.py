"""The problem that a moment bound solves, and the check that turns any guess into a proof.

Nothing here trusts the search. The letters are those of docs/appendix/proofs.md.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from softeval.arrays import Floats
from softeval.measures.transport.lower.moments.noise import EPSILON, Moments

# Added to each slack, for the rounding in the costs and potentials behind it, which are near 1.
_PADDING = 1e-9
# A guess with larger numbers is worthless, and its check could overflow.
_LARGEST = 1e50


class AddedNoise(NamedTuple):
    """A further part of w, of mean 0 whatever the sources drew.

    Its covariance is only a guess. The function must bound the mean of its w P w from above.
    """

    covariance: Floats
    most_square: Callable[[Floats], float]


class Program:
    """Bound the mean of t F t from below, for a random table t.

    It is given that M t is never below the sum of one or two random means, for each direction M.
    Each source's moments are known, but not how the two depend on each other. The slacks
    s = G t - w are then never negative, where the noise w has mean 0. The first slacks are the
    cells of t themselves, which have no noise.
    """

    def __init__(
        self,
        objective: Floats,
        directions: Floats,
        sources: Sequence[Moments],
        added: AddedNoise | None = None,
    ) -> None:
        self.objective, self._sources, self._added = objective, sources, added
        n_cells = len(objective)
        offsets = sum(source.mean - source.mean_error for source in sources) - _PADDING
        self.slacks = np.vstack([np.eye(n_cells), directions - np.reshape(offsets, (-1, 1))])
        self.covariances = [np.pad(source.covariance, (n_cells, 0)) for source in sources]
        self.added_covariance = np.pad(added.covariance, (n_cells, 0)) if added else 0.0

    @cached_property
    def _roots(self) -> list[Floats]:
        """For each source, a matrix L such that L L' is at least its true covariance."""
        roots = []
        for source in self._sources:
            size = len(source.covariance)
            error = source.covariance_error + 8 * EPSILON * np.trace(source.covariance)
            values, vectors = np.linalg.eigh(source.covariance)
            root = vectors * np.sqrt(np.maximum(values, 0) + size * error)
            roots.append(np.pad(root, ((len(self.objective), 0), (0, 0))))
        return roots

    def most_square(self, weights: Floats) -> float:
        """The most that the mean of w P w can be, whatever joins the sources."""
        most = math.fsum(np.vdot(weights, covariance) for covariance in self.covariances)
        if len(self._roots) == 2:
            first, second = self._roots
            most += 2 * float(np.linalg.norm(first.T @ weights @ second, "nuc"))
        if self._added:
            most += self._added.most_square(weights[len(self.objective) :, len(self.objective) :])
        error = sum(source.covariance_error for source in self._sources)
        rounding = 8 * len(weights) ** 2 * EPSILON * self.most_variance
        return float(most + (error + rounding) * np.abs(weights).sum())

    @cached_property
    def most_variance(self) -> float:
        """The most that the mean of w w can be."""
        return float(sum(np.linalg.norm(root) for root in self._roots) ** 2)


class Quadratic(NamedTuple):
    """The function c + 2 l w - w P w of the noise."""

    constant: float
    linear: Floats
    weights: Floats

    def at(self, noises: Floats) -> Floats:
        """The value for each row of noises, which leave out the zeros of the cells."""
        noises = np.pad(noises, ((0, 0), (len(self.linear) - noises.shape[1], 0)))
        varying = np.sum((2 * self.linear - noises @ self.weights) * noises, axis=1)
        return np.asarray(self.constant + varying)

    def least_mean(self, program: Program) -> float:
        return self.constant - program.most_square(self.weights)


def certified(program: Program, multipliers: Floats, guess: Quadratic) -> Quadratic:
    """Lower the guess until it provably never exceeds t F t.

    With multipliers N >= 0, s N s is never negative. So it is enough that t F t - s N s less the
    guess, a quadratic form in (t, w), has no negative eigenvalue.
    """
    n_cells, n_slacks = len(program.objective), len(multipliers)
    if not all((np.abs(part) < _LARGEST).all() for part in (multipliers, *guess)):  # NaN too
        multipliers = np.zeros((n_slacks, n_slacks))
        guess = Quadratic(float(program.objective.min()), multipliers[0], multipliers)
    multipliers = np.maximum((multipliers + multipliers.T) / 2, 0)
    constant, linear, weights = guess.constant, guess.linear, (guess.weights + guess.weights.T) / 2
    to_slacks = np.hstack([program.slacks, -np.eye(n_slacks)])
    # A table sums to 1, which lets the constant and the linear part stand in a quadratic form.
    across = np.tile(-linear, (n_cells, 1))
    form = np.block([[program.objective - constant, across], [across.T, weights]])
    magnitude = np.abs(form) + np.abs(to_slacks).T @ multipliers @ np.abs(to_slacks)
    least = np.linalg.eigvalsh(form - to_slacks.T @ multipliers @ to_slacks)[0]
    rounding = 8 * len(form) * EPSILON * (np.linalg.norm(magnitude) + abs(constant) + n_cells)
    # The form is at least -shortfall (t t + w w), and t t is at most 1.
    shortfall = float(max(-least, 0) + rounding)
    return Quadratic(constant - shortfall, linear, weights + shortfall * np.eye(n_slacks))
