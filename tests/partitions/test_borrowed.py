"""A measure reads a large dense array in place, by the same rules as a partition's own copy."""

import tracemalloc

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import softeval as se
from softeval.registry import MEASURES

N, K = 9000, 4


@pytest.fixture
def arrays(rng):
    P, Q = rng.dirichlet(np.ones(K), (2, N))
    return P, (Q + P[:, ::-1]) / 2


def with_empty_cluster(P):
    return np.insert(P, 1, 0, axis=1)


def with_last_row(row):
    return lambda P: np.vstack([P[:-1], row])


VALID = [
    np.copy,
    np.asfortranarray,
    np.transpose,
    with_empty_cluster,
    lambda P: P.astype(np.float32),
    lambda P: P * (1 + 4e-6),
    lambda P: P * (1 + 9e-6),
    lambda P: P.round(3),
    lambda P: np.eye(K)[P.argmax(axis=1)],
    with_last_row([-1e-9, 0, 0, 1]),
]


@pytest.mark.parametrize("change", VALID)
def test_an_array_scores_as_its_partition_does(change, arrays, rng):
    P, Q = arrays[0], change(arrays[1])
    labels, held = P.argmax(axis=1), se.as_partition(Q)
    weights = rng.integers(3, size=N)
    for measure in (se.accuracy, se.matching_distance):
        for other, options in (P, {}), (labels, {}), (P, {"sample_weight": weights}):
            known = se.as_partition(other)
            for pair, copies in ((other, Q), (known, held)), ((Q, other), (held, known)):
                expected = measure(*copies, **options)
                assert measure(*pair, **options) == pytest.approx(expected, rel=0, abs=1e-12)
    assert se.rand_index(labels, Q, ignore_label=0) == se.rand_index(labels, held, ignore_label=0)


@pytest.mark.parametrize(
    "row", [[np.nan, 0, 0, 1], [np.inf, 0, 0, 0], [-0.5, 0.5, 0, 1], [0.5, 0, 0, 0], [1e308] * 4]
)
def test_a_bad_last_row_gets_the_same_error(row, arrays):
    Q = with_last_row(row)(arrays[1])
    with pytest.raises(se.InputError, match=f"row {N - 1}") as expected:
        se.as_partition(Q)
    with pytest.raises(se.InputError) as found:
        se.accuracy(arrays[0], Q)
    assert str(found.value) == str(expected.value)


def test_accuracy_copies_neither_array(rng):
    P, Q = rng.dirichlet(np.ones(10), (2, 50_000))
    table = P.T @ Q
    expected = table[linear_sum_assignment(table, maximize=True)].sum() / len(P)
    assert se.accuracy(P, Q) == pytest.approx(expected, rel=1e-12)
    tracemalloc.start()
    se.accuracy(P, Q)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < P.nbytes / 2


@pytest.mark.parametrize("fails", [False, True])
def test_nothing_that_is_kept_changes_with_the_array(fails, arrays):
    (P, Q), kept = arrays, []
    before = Q.copy()

    @se.register_measure("keeper", bounds=(0, 1), greater_is_better=True, view="memberships")
    def keeper(reference, candidate):
        kept.extend([candidate, candidate[:], candidate[::-1][::-1]])
        return 1 / (not fails)

    try:
        keeper(P, Q)
    except ZeroDivisionError:
        assert fails
    finally:
        MEASURES.remove_from({__name__})
    kept.append(se.as_partition(Q))
    assert np.array_equal(Q, before)
    Q[:] = 0
    assert all(np.array_equal(partition.memberships(), before) for partition in kept)
