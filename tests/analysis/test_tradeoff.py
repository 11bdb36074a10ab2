import numpy as np
import pytest
from sklearn import metrics
from support import close, draw

import softeval as se


def test_each_row_scores_the_objects_with_the_widest_margins(rng):
    u, labels = rng.dirichlet(np.ones(3), 1000), rng.integers(3, size=1000)
    table = se.tradeoff(labels, u, "adjusted_rand_index")
    assert list(table) == ["coverage", "value"]
    assert table["coverage"].tolist() == close(np.arange(1, 101) / 100)
    surest = np.argsort(-np.diff(np.sort(u)[:, -2:]).ravel())
    for row in 0, 41, 99:
        chosen = surest[: 10 * (row + 1)]
        expected = metrics.adjusted_rand_score(labels[chosen], u[chosen].argmax(axis=1))
        assert table["value"][row] == close(expected)


@pytest.mark.parametrize("kind", ["hard", "rough", "three_way"])
def test_a_rough_method_runs_from_its_lower_region_to_all_objects(kind, rng):
    r, c = draw(["fuzzy", kind], 60, rng)
    first, last = se.tradeoff(r, c).to_numpy()[[0, -1]]
    assert first == close([se.coverage(c), se.accuracy(r, c, region="lower")])
    assert last == close([1, se.accuracy(r, c, region="hardened")])


def test_equal_confidences_enter_together_and_noise_comes_last():
    u = [[1, 0], [0.7, 0.3], [0.2, 0.6], [0.4, 0], [0.1, 0.1], [0, 0]]
    table = se.tradeoff([0, 0, 1, 0, 1, 1], se.FuzzyPartition(u, noise=True))
    assert table["coverage"].tolist() == close(np.array([3, 4, 5, 6]) / 6)
    assert table.attrs["level"] == close([0.4, -0.2, -0.7, -1])


def test_objects_are_matched_by_id():
    candidate = se.RoughPartition([[0, 1], [1, 1], [1, 0], [1, 0]], ids=list("dcba"))
    table = se.tradeoff(dict(zip("abcd", [0, 0, 1, 1], strict=True)), candidate)
    assert table.to_numpy().tolist() == [[0.75, 1], [1, 0.75]]


def test_a_validity_index_reads_the_same_objects(rng):
    X, sets = rng.random((6, 2)), [[1, 0], [1, 1], [1, 0], [0, 1], [0, 1], [1, 1]]
    expected = metrics.silhouette_score(X[[0, 2, 3, 4]], [0, 0, 1, 1])
    assert se.tradeoff(None, sets, "silhouette", X=X)["value"][0] == close(expected)


@pytest.mark.parametrize(
    ("measure", "message"),
    [("accuracy:region=lower", "drop the region"), ("bcubed", "bcubed.f"), ("acc", "accuracy")],
)
def test_mistakes(measure, message):
    with pytest.raises(se.InputError, match=message):
        se.tradeoff([0, 0, 1], [0, 1, 1], measure)
