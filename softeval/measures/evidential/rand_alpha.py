"""Rand_alpha: transport between the four-state masses of each pair, in closed form."""

import numpy as np

from softeval.arrays import (
    Floats,
    Ints,
    layout,
    row_lengths,
)
from softeval.errors import check_number
from softeval.measures.counting import (
    clip_unit,
    distinct_objects,
    pairs_among,
)
from softeval.measures.decorator import register_measure
from softeval.measures.pair_loop import sum_over_pairs
from softeval.partitions.credal import CredalPartition

_BLOCK_ENTRIES = 1_000_000


@register_measure(
    "rand_alpha",
    bounds=(0, 1),
    greater_is_better=True,
    view="masses",
    properties={"symmetric", "reflexive", "triangle", "extends_rand"},
)
def rand_alpha(
    reference: CredalPartition, candidate: CredalPartition, *, alpha: float = 0.5
) -> float:
    """Rand index for masses, in which ambiguity against a definite answer costs alpha.

    Each pair of objects has masses on "outlier", "same", "different" and "either". The index is
    1 less the mean cost of moving the reference's masses to the candidate's, where "either" is
    ``alpha`` away from "same" and "different", and all else is 1 apart. With ``alpha=0`` it
    measures consistency, and with ``alpha=1`` similarity.

    >>> ignorant = [[1, 1], [1, 1], [1, 1]]
    >>> rand_alpha([0, 0, 1], ignorant, alpha=0), rand_alpha([0, 0, 1], ignorant, alpha=0.25)
    (1.0, 0.75)
    """
    alpha = check_number("alpha", alpha, 0, 1)
    from softeval.measures.evidential.kernels import pair_costs

    rows, weights = distinct_objects(reference.mass, candidate.mass)
    one, other = (_PairStates(form._take(rows, None)) for form in (reference, candidate))

    def block(start: int, stop: int) -> Floats:
        operands = one.operand(start, stop), other.operand(start, stop)
        return np.array([pair_costs(*operands, weights, start, alpha)])

    total = sum_over_pairs(block, len(rows), min(one.most_rows, other.most_rows))[0]
    return clip_unit(1 - total / pairs_among(reference.n_objects))


class _PairStates:
    """What the kernel needs to find the four-state masses of one partition's pairs."""

    def __init__(self, form: CredalPartition) -> None:
        self.mass, self.focal = form.mass, form.focal
        self.rows = (*layout(self.mass), np.array(self.mass.data), form.outlier_mass)
        per_row = self.focal.shape[0] * int(row_lengths(self.mass).max())
        self.most_rows = max(1, min(1024, _BLOCK_ENTRIES // per_row))

    def operand(self, start: int, stop: int) -> tuple[Floats, Floats, Ints, Ints, Floats, Floats]:
        """For these objects and each set: the mass that equals it, if single, and that meets it."""
        block = self.mass[start:stop]
        used = np.unique(block.indices)
        meets = (self.focal[used] @ self.focal.T).astype(bool).astype(np.float64)
        same = block.toarray() * (row_lengths(self.focal) == 1)
        return (same, (block[:, used] @ meets).toarray(), *self.rows)
