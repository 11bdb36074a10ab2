"""A softeval plugin: a kind for the votes of an ensemble, and a cosine measure."""

from typing import Any

import numpy as np

import softeval as se


@se.register_kind("votes")
class VotePartition(se.Partition):
    """Votes of an ensemble for each cluster, with one vote's worth of doubt."""

    def __init__(self, votes: Any) -> None:
        self.votes = np.array(votes, dtype=float)
        if self.votes.ndim != 2 or not (self.votes >= 0).all():
            raise se.InputError("votes must be objects x clusters, and none negative or missing")

    def to_credal(self) -> se.CredalPartition:
        n, k = self.votes.shape
        mass = np.column_stack([self.votes, np.ones(n)])
        focal = np.vstack([np.eye(k), np.ones(k)])
        return se.CredalPartition(mass, focal, normalize=True)


@se.register_measure(
    "cluster_cosine",
    bounds=(0, 1),
    greater_is_better=True,
    view="memberships",
    properties={"symmetric", "reflexive"},
)
def cluster_cosine(reference: se.CredalPartition, candidate: se.CredalPartition) -> float:
    """Cosine between the two co-membership matrices, without forming them."""
    p, q = reference.memberships(sparse=True), candidate.memberships(sparse=True)
    pq, pp, qq = ((a.T @ b).power(2).sum() for a, b in ((p, q), (p, p), (q, q)))
    return float(pq / np.sqrt(pp * qq))
