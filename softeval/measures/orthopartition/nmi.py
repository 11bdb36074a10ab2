"""Soft normalised mutual information.

Nearly constant memberships have tiny entropies, and the index divides by them. So the code never
finds a small quantity as the difference of two large ones.
"""

from softeval.errors import check_choice, check_number
from softeval.measures.classical.entropies import Entropies
from softeval.measures.door.registration import register_measure
from softeval.measures.orthopartition.sami import sami
from softeval.measures.pair_counting.counts import frigui_counts
from softeval.measures.samplers import in_closed_form
from softeval.results import clip_unit
from softeval.statistics.pair import AlignedPair


@register_measure(
    "soft_nmi",
    bounds=(0, 1),
    greater_is_better=True,
    view="memberships",
    properties={"symmetric", "extends_logical_nmi"},
    cost="nk²",
    family="rough and three-way",
    takes_pair=True,
    sampler=in_closed_form,
)
def soft_nmi(pair: AlignedPair, *, method: str = "slmi", tol: float = 0) -> float:
    """Soft NMI: NMI with logical entropy by default; k random clusters score about 1 - 1/k.

    Normalised mutual information (NMI) is ``(h₁ + h₂ - h of the meet) / min(h₁, h₂)``. By default h
    is not Shannon's entropy but the logical one: the chance that two objects drawn at random are in
    different clusters. For the usual NMI use `nmi`.

    It is 1 if both entropies are 0, and 0 if only one is. A soft partition can score below 1
    against itself. With logical entropy, two unrelated partitions into k equal clusters score
    about 1 - 1/k, not 0.

    Parameters
    ----------
    method
        "slmi": logical entropy of the memberships. "sami": the mean of the least and the greatest
        logical entropy over the completions of the sets view. "shannon": Shannon entropy of the
        soft contingency table.
    tol
        The error to accept if SAMI's search cannot finish, which takes over 20 linked clusters.
        Where the proved range is wider, `TooLargeError` gives it.

    Examples
    --------
    >>> soft_nmi([0, 0, 1, 1], [0, 1, 0, 1]), soft_nmi([0, 0, 1, 1], [0, 1, 0, 1], method="shannon")
    (0.5, 0.0)
    """
    check_choice("method", method, ("slmi", "sami", "shannon"))
    check_number("tol", tol, 0)
    if method == "sami":
        copies = pair.repeated('soft_nmi with method="sami"')
        return sami(copies.reference.sets_view, copies.candidate.sets_view, tol)
    if method == "shannon":
        return Entropies(pair.table).normalized_information("min")
    # The information is the sum over pairs of (1 - u)(1 - v), and an entropy that of 1 - u.
    _, b, c, d = frigui_counts(pair)
    smaller, larger = sorted((b + d, c + d))
    return clip_unit(d / smaller) if smaller > 0 else float(larger <= 0)
