"""The rule for what may win."""

import numpy as np
import pytest

import softeval as se
from softeval.analysis.requests import parse_request
from softeval.analysis.selection.soundness import Soundness
from softeval.measures.door.case import Case

N = 60
CLASSES = np.arange(N) % 3
IGNORANCE = se.RoughPartition(np.ones((N, 3)))
# Every row is within 0.001 of 1/3, and hardening gives the classes.
FAINT = se.FuzzyPartition(0.001 * np.eye(3)[CLASSES] + 0.333)


def labels(k, n=N):
    return se.HardPartition(np.arange(n) % k)


def why_unsound(request, score, candidate, n_classes=0):
    reference = labels(n_classes, len(candidate)).to_credal() if n_classes else None
    rule = Soundness(Case(reference, candidate.to_credal()))
    return rule.reasons(request, {request.text: score}).get(request.text)


def with_core(size, k=3):
    upper = np.eye(k)[np.arange(N) % k]
    upper[size:] = 1
    return se.RoughPartition(upper)


@pytest.mark.parametrize(
    ("measure", "candidate", "n_classes", "reason"),
    [
        ("rand_index", labels(3), 3, None),
        ("rand_index", IGNORANCE, 3, "total ignorance"),
        ("rand_index:region=upper", IGNORANCE, 3, "total ignorance"),
        ("rand_index:region=hardened", IGNORANCE, 3, "one cluster"),
        ("rand_index:region=upper", with_core(30), 3, None),
        ("pair_correlation", IGNORANCE, 3, None),
        ("rand_index", FAINT, 3, "about the same membership"),
        ("rand_index:region=hardened", FAINT, 3, None),
        ("rand_index", se.HardPartition([-1] * N, -1), 3, "every object is an outlier"),
        ("rand_index", labels(1), 3, "one cluster"),
        ("rand_index", labels(1), 1, None),
        ("rand_index", IGNORANCE, 1, "total ignorance"),
        # Too many is over 10, over a third of the objects, and over twice the classes.
        ("soft_nmi", labels(10, 12), 3, None),
        ("soft_nmi", labels(11, 12), 3, "11 clusters for 12 objects"),
        ("soft_nmi", labels(20), 3, None),
        ("soft_nmi", labels(21), 3, "21 clusters for 60 objects"),
        ("xie_beni", labels(21), 0, "21 clusters"),
        ("soft_nmi", labels(22), 11, None),
        ("soft_nmi", labels(23), 11, "23 clusters"),
        ("soft_nmi", se.FuzzyPartition(np.eye(40)[CLASSES]), 3, None),
        ("soft_nmi:region=lower", with_core(30, k=15), 3, "15 clusters for 30 objects"),
        ("pair_correlation", labels(N), 3, None),
        ("accuracy:region=lower", with_core(30), 3, None),
        ("accuracy:region=lower", with_core(29), 3, "only 29 of the 60 objects"),
        ("pair_correlation:region=lower", with_core(29), 3, "only 29"),
        ("lower_rand", with_core(29), 3, "only 29"),
        ("silhouette", with_core(0), 0, "only 0"),
        ("accuracy", with_core(29), 3, None),
    ],
)
def test_what_may_win(measure, candidate, n_classes, reason):
    found = why_unsound(parse_request(measure), 0.5, candidate, n_classes)
    assert found is None if reason is None else reason in found


@pytest.mark.parametrize("measure", ["pair_correlation", "rand_index"])
def test_an_undefined_score_is_unsound(measure):
    assert why_unsound(parse_request(measure), np.nan, labels(3)) == "the score is undefined"


@pytest.mark.parametrize(
    ("measure", "column", "expected"),
    [
        ("transport", "transport.d0", False),
        ("transport", "transport.d1", True),
        ("transport.d0:base=partition", "transport.d0:base=partition", False),
        ("transport:tol=0.1", "transport:tol=0.1.d0", False),
        ("coverage", "coverage", False),
        ("pair_counts", "pair_counts.a", False),
        ("rand_index", "rand_index", True),
    ],
)
def test_some_columns_only_describe(measure, column, expected):
    assert parse_request(measure).names_a_winner(column) is expected
