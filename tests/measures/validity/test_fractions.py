"""Fractional weights in the indices. `check_measure` holds whole weights to copies."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from support import KINDS, close

import softeval as se
from softeval.measures.validity.distance_sums import SortedClusters
from softeval.measures.validity.sampling import silhouette_limits
from softeval.testing import random_partition

# The power of a common factor of the weights by which each value changes.
POWERS = {
    **dict.fromkeys(["xie_beni", "pbmf", "fuzzy_hypervolume", "davies_bouldin"], 0),
    **dict.fromkeys(["rough_davies_bouldin", "rough_dunn", "rough_alpha"], 0),
    **dict.fromkeys(["partition_coefficient", "modified_partition_coefficient"], 0),
    **dict.fromkeys(["partition_entropy", "set_accuracy", "credal_rates"], 0),
    "fukuyama_sugeno": 1,
}


@pytest.mark.parametrize("name", POWERS)
def test_fractions_are_copies_on_another_scale(name, rng):
    measure, info = getattr(se, name), se.measure_info(name)
    for kind in KINDS:
        partition = random_partition(kind, 60, 3, outliers=True, rng=rng)
        first = rng.normal(size=(60, 2)) if info.needs_data else rng.integers(3, size=60)
        inputs, copies = (first, partition)[-info.n_inputs :], rng.integers(4, size=60)
        expected = measure(*(x[np.arange(60).repeat(copies)] for x in inputs))
        for factor in 0.7, 1e-20:
            found = measure(*inputs, sample_weight=copies * factor)
            if name == "credal_rates":
                assert (found.error, found.imprecision) == close(
                    (expected.error, expected.imprecision)
                )
            else:
                assert found / factor ** POWERS[name] == pytest.approx(expected, rel=1e-9)


def test_the_indices_that_count_objects_by_hand():
    X, labels, weights = [[0], [2], [10], [12]], [0, 0, 1, 1], [1.5, 0.5, 0.5, 1.5]
    # The centres are 0.5 and 11.5 about a mean of 6, and the scatter within them is 3.
    assert se.kwon(X, labels, sample_weight=weights) == close((3 + 5.5**2) / 11**2)
    assert se.calinski_harabasz(X, labels, sample_weight=weights) == close(4 * 5.5**2 * 2 / 3)
    with pytest.warns(se.SoftevalWarning, match="weights sum to 1 for 2 clusters"):
        assert np.isnan(se.calinski_harabasz(X, labels, sample_weight=[0.25] * 4))


def widths(distances, labels, weights):
    """An object's mates weigh as its pairs do: the others in full, and itself beyond one copy."""
    for x, own in enumerate(labels):
        mates = weights.copy()
        mates[x] = max(weights[x] - 1, 0)
        means = {
            c: np.average(distances[x, labels == c], weights=mates[labels == c])
            for c in set(labels)
        }
        a, b = means.pop(own), min(means.values())
        yield (b - a) / max(a, b)


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "chebyshev"])
@pytest.mark.parametrize("scale", [3, 1e-20])
def test_the_silhouette_weighs_pairs(metric, scale, rng):
    labels, weights = np.sort(rng.integers(3, size=450)), scale * rng.random(450)
    X = rng.normal(size=(450, 2)) + labels[:, None]
    exact = np.array(list(widths(cdist(X, X, metric), labels, weights)))
    found = se.silhouette(X, labels, metric=metric, sample_weight=weights)
    assert found == close(np.average(exact, weights=weights))
    lows, highs = silhouette_limits(SortedClusters(X, labels, metric, weights))
    assert ((lows <= exact) & (exact <= highs)).all()
