"""The definitions written out literally. They share no code with softeval.

A partition is a list with, for each object, a dict from frozenset of clusters to mass.
"""

import math
from collections import Counter
from functools import cache
from itertools import combinations, permutations, product

import numpy as np
from scipy.optimize import linear_sum_assignment, linprog

EMPTY = frozenset()


def masses(partition):
    form = partition.to_credal()
    sets = [frozenset(np.flatnonzero(row).tolist()) for row in form.focal.toarray()]
    return [{s: m for s, m in zip(sets, row, strict=True) if m} for row in form.mass.toarray()]


def pairs(partition):
    return list(combinations(range(len(partition)), 2))


def weighted_pairs(partition, weights=None):
    """The pairs x <= y that count, and how much each does."""
    w = np.ones(len(partition)) if weights is None else weights
    counts = {(x, y): w[x] * w[y] for x, y in pairs(partition)}
    counts |= {(x, x): w[x] * (w[x] - 1) / 2 for x in range(len(w)) if w[x] > 1}
    return list(counts), np.array(list(counts.values()))


def mean_over_pairs(term, partition, weights=None):
    chosen, counts = weighted_pairs(partition, weights)
    return np.average([term(x, y) for x, y in chosen], axis=0, weights=counts)


def pignistic(partition):
    rows = [Counter() for _ in partition]
    for row, mass in zip(rows, partition, strict=True):
        for focal, m in mass.items():
            for cluster in focal or ["noise"]:
                row[cluster] += m / max(len(focal), 1)
    return rows


def sets_view(partition):
    return [
        frozenset().union(*(s for s, m in mass.items() if m >= max(mass.values()) - 1e-12))
        or frozenset(["noise"])
        for mass in partition
    ]


def hrhs_counts(first, second):
    counts = np.zeros(4)
    views = pignistic(first), pignistic(second)
    for x, y in pairs(first):
        u, v = (1 - sum(abs(p[x][i] - p[y][i]) for i in {*p[x], *p[y]}) / 2 for p in views)
        agree = 1 - abs(u - v)
        counts += [agree * u * v, max(u - v, 0), max(v - u, 0), agree * (1 - u * v)]
    return counts


def soft_table(first, second):
    table = Counter()
    for p, q in zip(pignistic(first), pignistic(second), strict=True):
        for i, j in product(p, q):
            table[i, j] += p[i] * q[j]
    return table


def soft_purity(first, second):
    table = soft_table(first, second)
    clusters = {j for _, j in table}
    return sum(max(t for (_, j), t in table.items() if j == c) for c in clusters) / len(first)


def normalised(h1, h2, joint):
    if min(h1, h2) < 1e-12:
        return float(max(h1, h2) < 1e-12)
    return (h1 + h2 - joint) / min(h1, h2)


def slmi(first, second):
    u, v = (
        np.array([sum(p[x][i] * p[y][i] for i in p[x]) for x, y in pairs(first)])
        for p in (pignistic(first), pignistic(second))
    )
    return normalised(*(2 * (1 - w).sum() / len(first) ** 2 for w in (u, v, u * v)))


def shannon_nmi(first, second):
    table, rows, columns = soft_table(first, second), Counter(), Counter()
    for (i, j), t in table.items():
        rows[i] += t
        columns[j] += t
    n = len(first)
    return normalised(
        *(-sum(t / n * math.log(t / n) for t in c.values()) for c in (rows, columns, table))
    )


def sums_of_squares(sets):
    """Over all completions."""
    return [sum(s * s for s in Counter(labels).values()) for labels in product(*sets)]


def sami(first, second):
    def entropy(sets):
        sums = sums_of_squares(sets)
        return 1 - (min(sums) + max(sums)) / 2 / len(sets) ** 2

    one, other = sets_view(first), sets_view(second)
    meet = [list(product(a, b)) for a, b in zip(one, other, strict=True)]
    return normalised(entropy(one), entropy(other), entropy(meet))


def optimal_transport(p, q, costs):
    k, m = np.shape(costs)
    if 1 in (k, m):
        return float(np.array(p) @ costs @ np.array(q))
    sums = np.vstack([np.kron(np.eye(k), np.ones(m)), np.kron(np.ones(k), np.eye(m))])
    tight = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}
    return linprog(np.ravel(costs), A_eq=sums[1:], b_eq=[*p, *q][1:], options=tight).fun


def cost_alpha(p, q, alpha):
    """States in the order outlier, same, different, either."""
    costs = [[0, 1, 1, 1], [1, 0, 1, alpha], [1, 1, 0, alpha], [1, alpha, alpha, 0]]
    return optimal_transport(p, q, np.array(costs))


def pair_states(mx, my):
    found = [0, 0, 0, 0]
    for a, b in product(mx, my):
        same = a == b and len(a) == 1
        found[0 if not a or not b else 1 if same else 2 if not a & b else 3] += mx[a] * my[b]
    return found


def rand_alpha(first, second, alpha, weights=None):
    def cost(x, y):
        return cost_alpha(pair_states(first[x], first[y]), pair_states(second[x], second[y]), alpha)

    return 1 - mean_over_pairs(cost, first, weights)


def partition_distance(first, second, alpha, weights=None):
    def states(mass, cluster):
        found = [0, 0, 0, 0]
        for a, m in mass.items():
            found[0 if not a else 1 if a == {cluster} else 2 if cluster not in a else 3] += m
        return found

    used = [sorted({i for mass in p for a in mass for i in a}) for p in (first, second)]
    k = max(map(len, used))
    one, other = (clusters + [None] * (k - len(clusters)) for clusters in used)
    objects = list(zip(first, second, strict=True))
    cost = {
        (i, j): np.average(
            [cost_alpha(states(p, i), states(q, j), alpha) for p, q in objects], weights=weights
        )
        for i, j in product(one, other)
    }
    totals = (sum(map(cost.get, zip(one, order, strict=True))) for order in permutations(other))
    return min(totals) / 2


def together(labels):
    return {(x, y) for x, y in pairs(labels) if labels[x] == labels[y]}


def rand_distance(a, b):
    return len(together(a) ^ together(b)) / len(pairs(a))


def jaccard_distance(a, b):
    return len(together(a) ^ together(b)) / max(len(together(a) | together(b)), 1)


def moves_distance(a, b):
    joint = Counter(zip(a, b, strict=True))
    table = np.array([[joint[i, j] for j in set(b)] for i in set(a)])
    return 1 - table[linear_sum_assignment(table, maximize=True)].sum() / len(a)


def vi_distance(a, b):
    def entropy(labels):
        return -sum(s / len(a) * math.log(s / len(a)) for s in Counter(labels).values())

    return (2 * entropy(zip(a, b, strict=True)) - entropy(a) - entropy(b)) / math.log(len(a))


BASES = {
    "rand": rand_distance,
    "partition": moves_distance,
    "jaccard": jaccard_distance,
    "vi": vi_distance,
}


def rough_clusterings(partition):
    """The completions of each, and their probabilities."""
    draws = list(product(*partition))
    completions = [list(product(*(s or [-1 - x] for x, s in enumerate(draw)))) for draw in draws]
    chances = [math.prod(m[s] for m, s in zip(partition, draw, strict=True)) for draw in draws]
    return completions, chances


def ground_costs(first, second, base):
    """Both distributions, then the least, Hausdorff and greatest costs."""
    (one, p), (other, q) = rough_clusterings(first), rough_clusterings(second)
    distance = cache(base)
    costs = np.empty((3, len(p), len(q)))
    for (i, left), (j, right) in product(enumerate(one), enumerate(other)):
        d = np.array([[distance(a, b) for b in right] for a in left])
        costs[:, i, j] = d.min(), max(d.min(axis=0).max(), d.min(axis=1).max()), d.max()
    return np.array(p), np.array(q), *costs


def dense_memberships(partition):
    rows = pignistic(partition)
    clusters = sorted({i for row in rows for i in row}, key=str)
    return np.array([[row[i] for i in clusters] for row in rows], dtype=float)


METRICS = {
    "l1": lambda p, q: np.abs(p - q).sum() / 2,
    "l2": lambda p, q: math.sqrt(((p - q) ** 2).sum() / 2),
    "chebyshev": lambda p, q: np.abs(p - q).max(),
}


def equivalences(p, metric, chosen):
    return np.array([1 - metric(p[x], p[y]) for x, y in chosen])


def counts_under_metric(p, q, metric, weights=None):
    chosen, counts = weighted_pairs(p, weights)
    u, v = equivalences(p, metric, chosen), equivalences(q, metric, chosen)
    agree = 1 - np.abs(u - v)
    return np.array([agree * u * v, (u - v).clip(0), (v - u).clip(0), agree * (1 - u * v)]) @ counts


def adjusted_concordance(p, q, metric, weights=None):
    chosen, counts = weighted_pairs(p, weights)
    u, v = equivalences(p, metric, chosen), equivalences(q, metric, chosen)
    shares = counts / counts.sum()
    expected = shares @ np.abs(u[:, None] - v) @ shares
    return 1 if expected < 1e-14 else 1 - np.abs(u - v) @ shares / expected


def frigui_counts(p, q):
    u, v = (np.array([(m[x] * m[y]).sum() for x, y in pairs(m)]) for m in (p, q))
    return np.sum([u * v, u * (1 - v), (1 - u) * v, (1 - u) * (1 - v)], axis=1)


def brouwer_counts(p, q):
    return frigui_counts(*(m / np.sqrt((m * m).sum(axis=1, keepdims=True)) for m in (p, q)))


def anderson_counts(p, q):
    table, n = p.T @ q, len(p)
    both, r, s = (table**2).sum(), (table.sum(axis=1) ** 2).sum(), (table.sum(axis=0) ** 2).sum()
    return np.array([both - n, r - both, s - both, n * n + both - r - s]) / 2


def campello_counts(p, q, tnorm, weights=None):
    def degrees(m, x, y):
        every = tnorm.outer(m[x], m[y])
        return every.diagonal().max(), (every * (1 - np.eye(len(every)))).max()

    chosen, counts = weighted_pairs(p, weights)
    return counts @ [tnorm.outer(degrees(p, x, y), degrees(q, x, y)).ravel() for x, y in chosen]


def subset_similarities(p, q, weighted):
    def one_way(ones, others):
        return min(
            max(
                max(np.minimum(a, b).sum() / np.maximum(a, b).sum() for b in others.T),
                1 - a.mean() if weighted else 0,
            )
            for a in ones.T
        )

    return one_way(p, q), one_way(q, p)


def credal_rand(first, second, distance, weights=None):
    def between(p, q):
        e, s, d, w = np.subtract(p, q)
        return {
            "jousselme": math.sqrt(abs(e * e + s * s + d * d + w * w + w * (s + d)) / 2),
            "belief": (abs(e) + abs(s) + abs(d)) / 2,
            "conflict": p[0] + q[0] - p[0] * q[0] + p[1] * q[2] + p[2] * q[1],
        }[distance]

    def term(x, y):
        return between(pair_states(first[x], first[y]), pair_states(second[x], second[y]))

    return 1 - mean_over_pairs(term, first, weights)
