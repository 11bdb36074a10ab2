"""Each measure beside another implementation or a yardstick, from plain NumPy arrays."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from measuring import peak_megabytes, timed
from peak_rate import operations_per_second
from scipy.spatial.distance import pdist
from sklearn import metrics

import softeval as se

MILLION = 1_000_000
HEADER = "| work | seconds | beside | time ratio | peak MB |\n|---|---:|---|---:|---:|"
EVERY_SET = (np.arange(8)[:, None] >> np.arange(3)) & 1

Job = Callable[[], Any]


def row(work: str, ours: Job, beside: str = "", theirs: Job | None = None, **how: Any) -> float:
    """Print a line, and return our time. The two jobs take turns, so that noise hits both."""
    memory = f"{peak_megabytes(ours):.0f}" if how.get("memory", True) else ""
    seconds = yardstick = np.inf
    for _ in range(how.get("repeats", 5)):
        time, found = timed(ours, 1)
        seconds = min(seconds, time)
        if theirs:
            time, expected = timed(theirs, 1)
            yardstick = min(yardstick, time)
            if how.get("agree") and abs(found - expected) > 1e-9:
                raise SystemExit(f"{work}: {found} here, but {expected} from {beside}")
    ratio = f"{seconds / yardstick:.3f}" if theirs else ""
    print(f"| {work} | {seconds:.3f} | {beside} | {ratio} | {memory} |", flush=True)
    return seconds


def hrhs_by_scipy(p: Any, q: Any) -> float:
    return float(1 - np.abs(pdist(p, "cityblock") - pdist(q, "cityblock")).mean() / 2)


def states_by_numpy(mass: Any) -> tuple[Any, ...]:
    """Outlier, same, different and either, as n x n matrices."""
    sizes, meet = EVERY_SET.sum(axis=1), EVERY_SET @ EVERY_SET.T > 0
    empty, singles = mass[:, 0], mass[:, sizes == 1]
    outlier = 1 - np.outer(1 - empty, 1 - empty)
    same, plausible = singles @ singles.T, mass @ meet @ mass.T
    return outlier, same, 1 - outlier - plausible, plausible - same


def one_less_mean(distances: Any) -> float:
    n = len(distances)
    return float(1 - (distances.sum() - distances.trace()) / (n * (n - 1)))


def jousselme_by_numpy(first: Any, second: Any) -> float:
    e, s, d, w = map(np.subtract, states_by_numpy(first), states_by_numpy(second))
    return one_less_mean(np.sqrt((e * e + s * s + d * d + w * (w + s + d)) / 2))


def rand_half_by_numpy(first: Any, second: Any) -> float:
    """Rand_alpha at 1/2, where nothing is routed through "either"."""
    e, s, d, w = map(np.subtract, states_by_numpy(first), states_by_numpy(second))
    against = -np.sign(w)
    matched = np.minimum(np.abs(w), (against * s).clip(0) + (against * d).clip(0))
    return one_less_mean((np.abs(e) + np.abs(s) + np.abs(d) + np.abs(w) - matched) / 2)


def soft_against_soft(rng: np.random.Generator) -> float:
    p, q = rng.dirichlet(np.ones(8), (2, MILLION))

    def ours(measure: Callable[..., Any], n: int, **options: Any) -> Job:
        return partial(measure, p[:n], q[:n], **options)

    scipy = "SciPy's pdist twice", partial(hrhs_by_scipy, p[:10_000], q[:10_000])
    row("HRHS Rand, n = 10,000, k = 8", ours(se.rand_index, 10_000), *scipy, agree=True)
    seconds = row("the same, n = 100,000", ours(se.rand_index, 100_000), repeats=1)
    row("HRHS Rand with L2, n = 10,000", ours(se.rand_index, 10_000, metric="l2"), *scipy)
    row("Campello Rand, n = 10,000", ours(se.rand_index, 10_000, method="campello"), *scipy)
    row("adjusted, n = 20,000", ours(se.adjusted_rand_index, 20_000), repeats=1)
    sharp = rng.dirichlet(np.full(8, 0.02), (2, 20_000))
    row("the same, nearly hard", partial(se.adjusted_rand_index, *sharp), repeats=1)
    small = "the same at 100,000", ours(se.estimate, 100_000, rng=0)
    row("estimated Rand, n = 1,000,000", ours(se.estimate, MILLION, rng=0), *small, repeats=3)
    masses = p[:5000], q[:5000]
    for name, measure, by_numpy in [
        ("Jousselme credal Rand", se.credal_rand, jousselme_by_numpy),
        ("Rand_alpha", se.rand_alpha, rand_half_by_numpy),
    ]:

        def credal(measure: Callable[..., float] = measure) -> float:
            return measure(*(se.CredalPartition(mass, EVERY_SET) for mass in masses))

        plain = "plain NumPy", partial(by_numpy, *masses)
        row(f"{name}, n = 5,000, 8 focal sets", credal, *plain, agree=True, repeats=3)
    return 100_000 * 99_999 / 2 / seconds


def against_labels(rng: np.random.Generator) -> None:
    labels, p = rng.integers(10, size=MILLION), rng.dirichlet(np.ones(10), MILLION)
    sort = "np.sort of the memberships", partial(np.sort, p, axis=0)
    row("HRHS Rand against labels, n = 1,000,000, k = 10", partial(se.rand_index, labels, p), *sort)
    row("adjusted, the same", partial(se.adjusted_rand_index, labels, p), *sort)
    weighted = partial(se.rand_index, labels, p, sample_weight=3 * p[::-1, 0])
    row("HRHS Rand with fractional weights, the same", weighted, *sort)
    hardened = "rand_score, hardened", partial(metrics.rand_score, labels, p.argmax(axis=1))
    row("soft purity, the same", partial(se.soft_purity, labels, p), *hardened)
    row("SLMI, the same", partial(se.soft_nmi, labels, p), *hardened)
    for method in "frigui", "brouwer", "anderson":
        job = partial(se.rand_index, labels, p, method=method)
        row(f"{method.title()} Rand, the same", job, *hardened)
    labels, p = labels % 5, rng.dirichlet(np.ones(5), MILLION)
    small = "the same at 100,000", partial(se.jaccard_index, labels[:100_000], p[:100_000])
    job = partial(se.jaccard_index, labels, p)
    row("HRHS Jaccard against labels, n = 1,000,000, k = 5", job, *small, repeats=3)
    for k in 10, 100_000:
        both = rng.integers(k, size=(2, MILLION))
        peer = "adjusted_rand_score", partial(metrics.adjusted_rand_score, *both)
        job = partial(se.adjusted_rand_index, *both)
        row(f"adjusted, hard against hard, n = 1,000,000, k = {k:,}", job, *peer, agree=True)


def main() -> None:
    rng = np.random.default_rng(0)
    print(HEADER)
    pairs_per_second = soft_against_soft(rng)
    against_labels(rng)
    # A minimum and an addition for each of 16 clusters, and 10 more for the three counts.
    rate, peak = 42 * pairs_per_second, operations_per_second()
    print(f"\nThe HRHS loop: {pairs_per_second / 1e9:.2f} billion pairs a second, which is")
    print(f"{rate / 1e9:.0f} billion operations: {rate / peak:.2f} times the rate in registers.")
