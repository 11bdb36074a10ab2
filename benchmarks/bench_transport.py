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

ROOT = Path(__file__).resolve().parent.parent
LARGE = 100_000
COPIES = 667

Case = tuple[str, Any, Any, str]


def tiled(partition: Any) -> se.CredalPartition:
    form = partition.to_credal()
    return se.CredalPartition(form.mass[np.tile(np.arange(form.n_objects), COPIES)], form.focal)


def iris_cases() -> Iterator[Case]:
    iris = {path.stem: se.read(path) for path in (ROOT / "examples" / "iris").glob("*.csv")}
    stored = json.loads((ROOT / "tests" / "data" / "cases.json").read_text())["partitions"]
    iris["fuzzy, m = 1.5"] = se.FuzzyPartition(stored["iris_fcm_m15"]["memberships"])
    iris["fuzzy, k = 4"] = se.FuzzyPartition(stored["iris_fcm_k4"]["memberships"])
    against_species = ["fuzzy", "rough", "three_way", "possibilistic", "credal"]
    uncertain = [
        ("fuzzy", "fuzzy, m = 1.5"),
        ("fuzzy", "fuzzy, k = 4"),
        ("fuzzy", "credal"),
        ("credal", "credal_outliers"),
    ]
    pairs = [
        *(("species", name) for name in against_species),
        ("rough", "three_way"),
        ("rough", "credal"),
        *uncertain,
    ]
    for base, (first, second) in product(["rand", "partition"], pairs):
        yield f"iris: {first} against {second}", iris[first], iris[second], base
    for first, second in uncertain:
        yield f"tiled: {first} against {second}", tiled(iris[first]), tiled(iris[second]), "rand"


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
            for alpha in (1, 2):
                model = EvidentialCMeans(k, alpha=alpha, focal_sets=sets, random_state=0)
                fits[f"ECM {alpha}"] = model.fit(X).partition_
            for first, second in [("FCM", "GMM"), ("FCM", "ECM 1"), ("ECM 1", "ECM 2")]:
                yield (
                    f"{name}, k = {k}: {first} against {second}",
                    fits[first],
                    fits[second],
                    "rand",
                )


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
    yield "100,000: labels against rough, k = 5", five, rough, "rand"
    yield "100,000: labels against unrelated rough, k = 5", five, unrelated, "rand"
    yield "100,000: labels against credal, 16 sets", four, credal[0], "rand"
    yield "100,000: fuzzy against fuzzy, k = 4", *fuzzy, "rand"
    yield "100,000: credal against credal, 16 sets", *credal, "rand"
    degrees = se.PossibilisticPartition(rng.random((1000, 10)))
    yield (
        "1,000: labels against random degrees, k = 10",
        rng.integers(10, size=1000),
        degrees,
        "rand",
    )
    subsets = (np.arange(256)[:, None] >> np.arange(8)) & 1
    many = [se.CredalPartition(rng.dirichlet(np.ones(256), 500), subsets) for _ in range(2)]
    yield "500: credal against credal, 256 sets", *many, "rand"


def main() -> None:
    rng = np.random.default_rng(0)
    yardstick = timed(partial(pdist, rng.random((10_000, 8)), "cityblock"), 5)[0]
    print(f"The time ratio is to SciPy's pdist of 10,000 x 8 values: {yardstick:.2f} s.")
    print("\n| transport | base | d0 | d1 | widths | seconds | time ratio |")
    print("|---|---|---|---|---|---:|---:|")
    for name, first, second, base in chain(iris_cases(), fitted_cases(), generated_cases(rng)):
        seconds, t = timed(partial(se.transport, first, second, base=base, rng=0))
        ends = t.d0_bounds, t.d1_bounds
        d0, d1 = (f"{a:.4f}" if a == b else f"{a:.4f} to {b:.4f}" for a, b in ends)
        widths = "exact" if t.exact else ", ".join(f"{b - a:.3f}" for a, b in ends)
        times = f"{seconds:.2f} | {seconds / yardstick:.2f}"
        print(f"| {name} | {base} | {d0} | {d1} | {widths} | {times} |", flush=True)
