"""The formulas for one pair. The compiled loop calls them on lanes, and Python on arrays."""

from softeval.compute.jit import inlined
from softeval.compute.pairs.lanes import Lanes, larger, plus_product, root, smaller, with_sign

Two = tuple[Lanes, Lanes]
Four = tuple[Lanes, Lanes, Lanes, Lanes]
# The masses on "outlier", "same" and "either"; "different" has the rest.
States = tuple[Lanes, Lanes, Lanes]


@inlined
def hrhs_terms(u: Lanes, v: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """A pair's a, b and c. Its d is the rest of 1."""
    gap = u - v
    only_u = larger(gap, 0.0)
    return (1.0 - abs(gap)) * (u * v), only_u, only_u - gap


@inlined
def tnorm(a: Lanes, b: Lanes, is_min: bool) -> Lanes:
    return smaller(a, b) if is_min else a * b


@inlined
def tnorm_terms(one: Two, other: Two, is_min: bool) -> Four:
    """A pair's a, b, c and d, from the degrees to which each side has it together and apart."""
    return (
        tnorm(one[0], other[0], is_min),
        tnorm(one[0], other[1], is_min),
        tnorm(one[1], other[0], is_min),
        tnorm(one[1], other[1], is_min),
    )


@inlined
def campello_apart(x: States, y: States, is_min: bool) -> Lanes:
    """The degree apart, from each object's two largest memberships and its main cluster."""
    differ = smaller(abs(x[2] - y[2]), 1.0)
    with_second = larger(tnorm(x[0], y[1], is_min), tnorm(x[1], y[0], is_min))
    return larger(differ * tnorm(x[0], y[0], is_min), with_second)


@inlined
def _differences(p: States, q: States) -> Four:
    """In "outlier", "same", "different" and "either"."""
    outlier, same, either = p[0] - q[0], p[1] - q[1], p[2] - q[2]
    return outlier, same, 0.0 - (outlier + same + either), either


@inlined
def jousselme(p: States, q: States) -> Lanes:
    e, s, d, w = _differences(p, q)
    square = plus_product(plus_product(plus_product(e * e, s, s), d, d), w, w + s + d)
    return root(larger(0.5 * square, 0.0))


@inlined
def belief(p: States, q: States) -> Lanes:
    e, s, d, _ = _differences(p, q)
    return 0.5 * (abs(e) + abs(s) + abs(d))


@inlined
def alpha_cost(p: States, q: States, alpha: float) -> Lanes:
    """The optimal transport cost. Shared mass stays, and what is left costs 1 with two savings."""
    e, s, d, w = _differences(p, q)
    sign = with_sign(1.0, w)  # so that the first side has "either" to spare
    spare = abs(w)
    moved = 0.5 * (abs(e) + abs(s) + abs(d) + spare)
    surplus = larger(sign * s, 0.0) + larger(sign * d, 0.0)
    deficit = abs(s) + abs(d) - surplus
    direct = smaller(spare, deficit)
    through_either = smaller(smaller(surplus, deficit - direct), smaller(p[2], q[2]))
    return larger(moved - (1 - alpha) * direct - max(1 - 2 * alpha, 0.0) * through_either, 0.0)
