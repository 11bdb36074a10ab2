"""The widths and times of the transport bounds."""

import json
from collections.abc import Iterator
from functools import partial
from itertools import chain, product
from pathlib import Path
from typing import Any

import numpy as np
from measuring import timed
from scipy.spatial.distance import pdist
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

import softeval as se
from softeval.cluster import EvidentialCMeans, FuzzyCMeans
from softeval.testing import random_partition

ROOT = Path(__file__).resolve().parent.parent
LARGE = 100_000
COPIES = 667

# A name, two partitions, and the options that differ from the defaults.
Case = tuple[str, Any, Any, dict[str, Any]]


def tiled(partition: Any) -> se.CredalPartition:
    form = partition.to_credal()
    return se.CredalPartition(form.mass[np.tile(np.arange(form.n_objects), COPIES)], form.focal)


def iris_cases() -> Iterator[Case]:
    against_species = ["fuzzy", "rough", "three_way", "possibilistic", "credal"]
    files = ["species", "credal_outliers", *against_species]
    iris = {name: se.read(ROOT / "examples" / "iris" / f"{name}.csv") for name in files}
    stored = json.loads((ROOT / "tests" / "data" / "cases.json").read_text())["partitions"]
    iris["m=1.5"] = se.FuzzyPartition(stored["iris_fcm_m15"]["memberships"])
    iris["k=4"] = se.FuzzyPartition(stored["iris_fcm_k4"]["memberships"])
    uncertain = [
        ("fuzzy", "m=1.5"),
        ("fuzzy", "k=4"),
        ("fuzzy", "credal"),
        ("credal", "credal_outliers"),
    ]
    pairs = [
        *(("species", name) for name in against_species),
        ("rough", "three_way"),
        ("rough", "credal"),
        *uncertain,
    ]
    for options, (first, second) in product([{}, {"base": "partition"}], pairs):
        yield f"iris: {first}, {second}", iris[first], iris[second], options
    for first, second in uncertain:
        yield f"tiled: {first}, {second}", tiled(iris[first]), tiled(iris[second]), {}


def fitted_cases() -> Iterator[Case]:
    for name, load, counts in [
        ("cancer", load_breast_cancer, [2]),
        ("wine", load_wine, [3, 4]),
        ("digits", partial(load_digits, n_class=6), [5, 6]),
    ]:
        X = load().data
        X = PCA(4, svd_solver="full").fit_transform(X / 8 if name == "digits" else scale(X))
        for k in counts:
            sets = "full" if k <= 4 else "pairs"
            fits = {
                "FCM": FuzzyCMeans(k, random_state=0).fit(X).partition_,
                "GMM": GaussianMixture(k, random_state=0).fit(X).predict_proba(X),
            }
            for alpha in (0.5, 1, 2):
                model = EvidentialCMeans(k, alpha=alpha, focal_sets=sets, random_state=0)
                fits[f"ECM{alpha}"] = model.fit(X).partition_
            vague = [("ECM0.5", "ECM2")] if k == 4 else []
            for first, second in [("FCM", "GMM"), ("FCM", "ECM1"), ("ECM1", "ECM2"), *vague]:
                yield f"{name} k={k}: {first}, {second}", fits[first], fits[second], {}
    yield "the same", fits["ECM1"], fits["ECM2"], {"max_work": 20_000_000_000}


def generated_cases(rng: np.random.Generator) -> Iterator[Case]:
    def near(labels: Any, k: int, pull: float) -> Any:
        return pull * np.eye(k)[labels] + (1 - pull) * rng.dirichlet(np.ones(k), LARGE)

    five, four = rng.integers(5, size=LARGE), rng.integers(4, size=LARGE)
    weights = near(five, 5, 0.2)
    rough = se.RoughPartition(weights > 0.6 * weights.max(axis=1, keepdims=True))
    every_set = (np.arange(16)[:, None] >> np.arange(4)) & 1
    credal = [se.CredalPartition(near(1 << four, 16, pull), every_set) for pull in (0.5, 0.7)]
    fuzzy = [se.FuzzyPartition(near(four, 4, pull)) for pull in (0.5, 0.7)]
    unrelated = se.RoughPartition(rng.random((LARGE, 5)) < 0.5)
    yield "100,000: labels, rough k=5", five, rough, {}
    yield "100,000: labels, unrelated rough k=5", five, unrelated, {}
    yield "100,000: labels, credal, 16 sets", four, credal[0], {}
    yield "100,000: fuzzy, fuzzy k=4", *fuzzy, {}
    yield "100,000: credal, credal, 16 sets", *credal, {}
    degrees = se.PossibilisticPartition(rng.random((1000, 10)))
    yield "1,000: labels, random degrees k=10", rng.integers(10, size=1000), degrees, {}
    subsets = (np.arange(256)[:, None] >> np.arange(8)) & 1
    many = [se.CredalPartition(rng.dirichlet(np.ones(256), 500), subsets) for _ in range(2)]
    yield "500: credal, credal, 256 sets", *many, {}


def compile_kernels(rng: np.random.Generator) -> None:
    pair = [random_partition("credal", 2000, 3, rng=rng) for _ in range(2)]
    se.transport(*pair, n_samples=2, max_work=1e9, rng=rng)


def main() -> None:
    rng = np.random.default_rng(0)
    yardstick = timed(partial(pdist, rng.random((10_000, 8)), "cityblock"), 5)[0]
    compile_kernels(np.random.default_rng(0))
    print(f"The time ratio is to SciPy's pdist of 10,000 x 8 values: {yardstick:.2f} s.")
    print("\n| pair | d0 | d1 | widths | seconds | time ratio |\n|---|---|---|---|---:|---:|")
    for name, first, second, options in chain(iris_cases(), fitted_cases(), generated_cases(rng)):
        seconds, t = timed(partial(se.transport, first, second, rng=0, **options), 1)
        ends = t.d0_bounds, t.d1_bounds
        d0, d1 = (f"{a:.4f}" if a == b else f"{a:.4f}\N{EN DASH}{b:.4f}" for a, b in ends)
        widths = "exact" if t.exact else "/".join(f"{b - a:.3f}" for a, b in ends)
        label = ", ".join([name, *(f"`{key}={value!r}`" for key, value in options.items())])
        times = f"{seconds:.1f} | {seconds / yardstick:.1f}"
        print(f"| {label} | {d0} | {d1} | {widths} | {times} |", flush=True)
