"""The best of the lower bounds that need no program, and so reach any number of clusters."""

from softeval.measures.transport.budget import Budget
from softeval.measures.transport.ground.bases import Moves, VariationOfInformation
from softeval.measures.transport.lower.anchors import anchor_floor
from softeval.measures.transport.lower.cells import moves_floor, rand_floor
from softeval.measures.transport.lower.pairs import pair_floors
from softeval.measures.transport.problem import Floors, Problem


def simple_floors(problem: Problem, budget: Budget, known: Floors) -> Floors:
    """Raise the known floors where one of these bounds can."""
    base = problem.base
    # The lower bounds have under half of the risk, and the two that draw share it.
    risk = (1 - problem.confidence) / 5
    d0, d1, is_sampled = pair_floors(problem, budget.part(0.4), risk)
    floors = known.raised(base.floor(d0), base.floor(d1), is_sampled)
    if isinstance(base, Moves):
        floors = floors.raised(moves_floor(problem, budget.part(1 / 3)))
    elif not problem.is_ambiguous:
        floors = floors.raised(base.floor(rand_floor(problem, budget)))
    # Anchors lose to the moments, but for a base that the Rand distance says little about.
    has_chance = known.d1 == 0 or isinstance(base, VariationOfInformation)
    if problem.is_ambiguous and max(problem.alphas) > 0 and has_chance:
        floors = floors.raised(0.0, *anchor_floor(problem, budget, risk, floors.d1))
    return floors
