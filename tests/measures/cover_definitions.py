"""The scores of covers and of set-valued answers, written out literally over all pairs."""

import math
from collections import Counter
from itertools import combinations, permutations

import definitions
import numpy as np


def sets_of(partition):
    return definitions.sets_view(definitions.masses(partition))


def cover(partition):
    """Objects x clusters, without noise, the extra three-way cluster and empty clusters."""
    clusters = range(partition.n_clusters)
    matrix = np.array([[cluster in held for cluster in clusters] for held in sets_of(partition)])
    return matrix[:, matrix.any(axis=0)].astype(int)


def with_own_clusters(a):
    return np.hstack([a, np.eye(len(a), dtype=int)[:, ~a.any(axis=1)]])


def omega_index(a, b):
    x, y = ((c @ c.T)[np.triu_indices(len(a), 1)] for c in (a, b))
    expected = sum(np.mean(x == j) * np.mean(y == j) for j in set(x))
    return 1 if expected == 1 else (np.mean(x == y) - expected) / (1 - expected)


def bcubed_precision(a, b):
    x, y = (c @ c.T for c in map(with_own_clusters, (a, b)))
    rows = zip(x, y, strict=True)
    return np.mean([np.mean(np.minimum(p, q)[q > 0] / q[q > 0]) for p, q in rows])


def element_centric(a, b, alpha):
    def affinities(c):
        steps = (c / c.sum(axis=1, keepdims=True)) @ (c / c.sum(axis=0)).T
        return (1 - alpha) * np.linalg.inv(np.eye(len(c)) - alpha * steps)

    gaps = affinities(with_own_clusters(a)) - affinities(with_own_clusters(b))
    return 1 - np.abs(gaps).sum() / (2 * alpha * len(a))


def overlapping_nmi(a, b):
    def eta(objects):
        return -objects.mean() * math.log(objects.mean()) if objects.any() else 0

    def entropy(x):
        return eta(x) + eta(~x)

    def left(x, others):
        cells = [(eta(x & y) + eta(~x & ~y), eta(x & ~y) + eta(~x & y), y) for y in others]
        given = [on + off - entropy(y) for on, off, y in cells if on > off + 1e-12]
        return min(given, default=entropy(x))

    a, b = a.T > 0, b.T > 0
    explained = sum(entropy(x) - left(x, other) for one, other in ((a, b), (b, a)) for x in one)
    return explained / 2 / max(sum(map(entropy, a)), sum(map(entropy, b)))


def best_match(a, b):
    f1 = 2 * (a.T @ b) / np.add.outer(a.sum(axis=0), b.sum(axis=0))
    return (f1.max(axis=0).mean() + f1.max(axis=1).mean()) / 2


def hit_sizes(labels, candidate):
    """For every matching of the classes, the sizes of the sets that are hits."""
    classes, sets = sorted(set(labels)), sets_of(candidate)
    targets = [*range(candidate.n_clusters), "noise", *[None] * len(classes)]
    for matches in set(permutations(targets, len(classes))):
        match = dict(zip(classes, matches, strict=True))
        yield [len(held) for label, held in zip(labels, sets, strict=True) if match[label] in held]


def decided_pairs(reference, candidate):
    """The pairs by what each side says of them."""

    def state(one, other):
        if "noise" in one | other:
            return "open"
        return "same" if len(one | other) == 1 else "open" if one & other else "different"

    both = zip(sets_of(reference), sets_of(candidate), strict=True)
    return Counter(tuple(map(state, x, y)) for x, y in combinations(both, 2))
