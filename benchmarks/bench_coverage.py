"""How often the 95% interval of `difference` holds the gap in the population."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import softeval as se

SAMPLES = 200
HALVES = 20
SIZES = 40, 400
POPULATION = 2_000_000
# The two candidates, the measure, and the noise that tells the second from the first.
CASES = [
    ("hard", "hard", "rand_index", 0.7),
    ("hard", "hard", "adjusted_rand_index", 0.7),
    ("fuzzy", "fuzzy", "rand_index", 0.7),
    ("fuzzy", "fuzzy", "soft_nmi:method=shannon", 0.7),
    ("rough", "hard", "soft_purity", 0.7),
    ("hard", "hard", "rand_index", 0.15),
]
# Measures that take a maximum over clusters: the two numbers of clusters, and the exact gap.
# In the population, each cell of the table of 3 classes and k clusters holds 1/3k of the objects.
UNRELATED = [
    ((20, 3), "soft_purity", 0.0),
    ((20, 10), "soft_purity", 0.0),
    ((20, 3), "accuracy", 1 / 20 - 1 / 3),
    ((20, 3), "f_measure", 2 / 23 - 2 / 6),
    ((20, 3), "best_match", 2 / 23 - 2 / 6),
]
# Weights of n objects, given which of them the first candidate has in the wrong class.
WEIGHTS: dict[str, Callable[[Any, np.random.Generator], Any]] = {
    "log-normal weights": lambda wrong, rng: rng.lognormal(0, 1, len(wrong)) / 1000,
    "whole weights, of mean 3.3": lambda wrong, rng: rng.geometric(0.3, len(wrong)),
    "weight 20 on 5%": lambda wrong, rng: np.where(rng.random(len(wrong)) < 0.05, 20, 1),
    "weight 10 on some errors": lambda wrong, rng: 1 + 9 * (wrong & (rng.random(len(wrong)) < 0.3)),
}


def objects(n: int, kinds: tuple[str, str], noise: float, rng: np.random.Generator) -> list[Any]:
    """Three Gaussian classes, and two clusterings of them; the second sees noisier data."""
    labels = rng.integers(3, size=n)
    clean = 2.2 * np.eye(3)[labels] + rng.normal(size=(n, 3))
    found = [se.HardPartition(labels)]
    for kind, scores in zip(kinds, (clean, clean + noise * rng.normal(size=(n, 3))), strict=True):
        if kind == "hard":
            found.append(se.HardPartition(scores.argmax(axis=1)))
        elif kind == "rough":
            found.append(se.RoughPartition(scores >= scores.max(axis=1, keepdims=True) - 0.7))
        else:
            found.append(se.FuzzyPartition(np.exp(2 * scores), normalize=True))
    return found


def unrelated(n: int, clusters: tuple[int, int], rng: np.random.Generator) -> list[Any]:
    """Three classes, and two candidates with so many clusters that know nothing of them."""
    return [se.HardPartition(rng.integers(k, size=n)) for k in (3, *clusters)]


def weighted(n: int, weigh: Callable[..., Any], rng: np.random.Generator) -> list[Any]:
    """Classes and two hard clusterings as in `objects`, and then a weight for each object."""
    truth, first, second = objects(n, ("hard", "hard"), 0.7, rng)
    return [truth, first, second, weigh(truth.labels != first.labels, rng)]


def interval(sample: list[Any], measure: str, rng: np.random.Generator) -> se.Estimate:
    weights = sample[3] if sample[3:] else None
    with warnings.catch_warnings(action="ignore", category=se.SoftevalWarning):  # if it is trivial
        return se.difference(*sample[:3], measure, rng, n_resamples=HALVES, sample_weight=weights)


def row(name: str, measure: str, draw: Callable[..., list[Any]], gap: float) -> None:
    rng, shares = np.random.default_rng(0), []
    for n in SIZES:
        samples = (draw(n, rng=rng) for _ in range(SAMPLES))
        found = [interval(sample, measure, rng) for sample in samples]
        shares.append(f"{np.mean([one.low <= gap <= one.high for one in found]):.1%}")
    print(f"| {name} | `{measure}` | {gap:.4f} | {' | '.join(shares)} |", flush=True)


def main() -> None:
    print(f"| candidates | measure | gap | {' | '.join(f'n = {n}' for n in SIZES)} |")
    print("|---|---|" + "---:|" * (1 + len(SIZES)))
    for first, second, measure, noise in CASES:
        draw = partial(objects, kinds=(first, second), noise=noise)
        truth, *candidates = draw(POPULATION, rng=np.random.default_rng(1))
        gap = np.subtract(*se.compare(truth, dict(enumerate(candidates)), measure)[measure])
        row(f"{first}, {second}" + (", nearly alike" if noise < 0.5 else ""), measure, draw, gap)
    for clusters, measure, gap in UNRELATED:
        name = "random, {} and {}".format(*clusters)
        row(name, measure, partial(unrelated, clusters=clusters), gap)
    for name, weigh in WEIGHTS.items():
        draw = partial(weighted, weigh=weigh)
        truth, *candidates, weights = draw(POPULATION, rng=np.random.default_rng(1))
        scores = [se.pair_correlation(truth, c, sample_weight=weights) for c in candidates]
        row(f"hard, hard, {name}", "pair_correlation", draw, scores[0] - scores[1])
