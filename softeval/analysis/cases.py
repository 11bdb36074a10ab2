"""Going through the door, and what is said of the objects that count beside their scores."""

from collections.abc import Hashable
from typing import Any

from softeval.analysis.requests import blaming, parse_request
from softeval.errors import check_choice, warn
from softeval.inputs.alignment import ALIGNMENTS
from softeval.inputs.predictions import applied
from softeval.inputs.weights import as_weights
from softeval.measures.door.admission import Door
from softeval.measures.door.case import Case
from softeval.partitions.base import CredalPartition
from softeval.partitions.diagnosis import signs_of_collapse
from softeval.results import value_of
from softeval.statistics.weights import weighted_sum


def door_for(
    reference: Any, X: Any, align: str | None, sample_weight: Any, ignore_label: Hashable
) -> Door:
    """The door for a reference that may be a fitted model. An error in it says whose it is."""
    if align is not None:
        check_choice("align", align, ALIGNMENTS)
    weights = None if sample_weight is None else as_weights(sample_weight)
    with blaming("the reference"):
        return Door(applied(reference, X)[0], align, weights, ignore_label)


def coverage_of(case: Case) -> float:
    """The candidate's `coverage`."""
    return value_of(parse_request("coverage").one_number("a table", case, seed=0))


def outliers_among(case: Case, form: CredalPartition) -> int | float:
    """The weight of the outliers on one side, which is their number if no weights are given."""
    weight = weighted_sum(form.outlier_mass, case.weights)
    return int(weight) if weight.is_integer() else weight


def warn_of_collapse(name: str, case: Case, form: CredalPartition | None) -> None:
    """Point out a soft side that has collapsed on the objects that count."""
    for sign in [] if form is None or form.is_hard else signs_of_collapse(form, case.weights):
        warn(f"{name} looks like a collapsed fit: {sign}")
