"""What the estimates from random draws share: their stream, and the bound on their error."""

import math
from typing import Any

import numpy as np

# The share of the remaining risk that each sample spends.
RISK_SPENT = 0.8


def own_generator(seed: int) -> np.random.Generator:
    """A stream apart from the one that the measure, or the user's data, got from this seed."""
    return np.random.default_rng(seed).spawn(1)[0]


def bernstein_margin(variance: Any, n_draws: float, risk: float, n_means: int = 1) -> Any:
    """How far a mean of terms in [0, 1] can be off, by Maurer and Pontil (2009).

    ``variance`` is that of the sample. The risk covers both sides of each of the means.
    """
    log = math.log(4 * n_means / risk)
    return np.sqrt(2 * variance * log / n_draws) + 7 * log / (3 * (n_draws - 1))
