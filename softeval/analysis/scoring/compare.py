"""Several candidates against one reference, under several measures."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from softeval.analysis.cases import coverage_of, door_for, outliers_among, warn_of_collapse
from softeval.analysis.frames import as_numbers
from softeval.analysis.requests import (
    DEFAULT_JUDGE,
    Cells,
    Measure,
    Precision,
    Request,
    blaming,
    named,
    one_seed,
    parse_request,
)
from softeval.analysis.selection.same_data import NOT_COMPARABLE, are_same, footprint
from softeval.analysis.selection.soundness import Soundness
from softeval.analysis.uncertainty.chance import Chance, chances, shuffles_of_option
from softeval.errors import InputError, shown, warn
from softeval.inputs.predictions import applied
from softeval.measures.door.admission import Door
from softeval.measures.door.case import Case
from softeval.partitions.base import Partition
from softeval.results import Estimate
from softeval.statistics.weights import WeightsRefusedError

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_MEASURES = (
    DEFAULT_JUDGE,
    "rand_index",
    "jaccard_index",
    "soft_purity",
    "soft_nmi",
    "transport",
)
# The default indices that may name a winner. Any hard labels get the best value of the others.
JUDGING_INDICES = ("fuzzy_silhouette", "xie_beni")
# Those that are added where the data are given.
DEFAULT_INDICES = (*JUDGING_INDICES, "modified_partition_coefficient", "coverage")


@dataclass(frozen=True)
class Comparison:
    """The scores of each candidate, and the kinds that were read."""

    reference_kind: str | None
    kinds: dict[Any, str]
    # Of each hard partition that has any, by weight.
    reference_outliers: float
    outliers: dict[Any, float]
    # By candidate: how many objects have the ignored label or the weight 0, if any have.
    left_out: dict[Any, int]
    # By candidate, unless all its weights are 1.
    total_weights: dict[Any, float]
    rows: dict[Any, Cells] = field(default_factory=dict)
    chances: dict[Any, dict[str, Chance]] = field(default_factory=dict)
    # The request behind each column.
    requests: dict[str, Request] = field(default_factory=dict)
    # Of each candidate, where some score is on the lower region.
    coverages: dict[Any, float] = field(default_factory=dict)
    # Why a score may not win, by candidate and column.
    unsound: dict[Any, dict[str, str]] = field(default_factory=dict)
    # Why a default measure could not take the weights, by candidate and measure.
    unscored: dict[Any, dict[str, str]] = field(default_factory=dict)

    def numbers(self) -> dict[Any, dict[str, float]]:
        rows = {name: _with_chance(cells, self.chances[name]) for name, cells in self.rows.items()}
        if not self.unscored:
            return rows
        fullest_first = sorted(rows.values(), key=len, reverse=True)
        empty = {column: math.nan for row in fullest_first for column in row}
        return {name: empty | row for name, row in rows.items()}

    def table(self) -> pd.DataFrame:
        """What `compare` returns."""
        import pandas as pd

        rows = self.numbers()
        table = pd.DataFrame(list(rows.values()), index=pd.Index(list(rows), tupleize_cols=False))
        attrs = {
            "reference_kind": self.reference_kind,
            "kinds": self.kinds,
            "confidence": {
                name: {key: c.confidence for key, c in cells.items() if isinstance(c, Estimate)}
                for name, cells in self.rows.items()
            },
            "coverage": self.coverages,
            "unsound": self.unsound,
            "reference_outliers": self.reference_outliers,
            "outliers": self.outliers,
            "left_out": self.left_out,
            "total_weight": self.total_weights,
            "unscored": self.unscored,
        }
        table.attrs = {key: value for key, value in attrs.items() if value}
        return table


def compare(
    reference: Any,
    candidates: Mapping[Any, Any],
    measures: Iterable[Measure] | Measure | None = None,
    align: str | None = None,
    rng: Any = None,
    *,
    estimate: bool | float = False,
    chance: bool | int = False,
    X: Any = None,
    sample_weight: Any = None,
    ignore_label: Hashable = None,
) -> pd.DataFrame:
    """Score candidates against a reference: a row for each candidate, a column for each value.

    Parameters
    ----------
    reference
        Anything that `as_partition` takes.
    candidates
        Partitions by name.
    measures
        Measures as text, such as ``"soft_nmi:method=sami"``. The default is
        ``pair_correlation``, which is the one to rank by, then ``rand_index``, ``jaccard_index``,
        ``soft_purity``, ``soft_nmi`` and ``transport``, and with X those of `validate` too.
    align
        How objects are matched; see `align`.
    rng
        A seed or a NumPy generator, for the measures that draw.
    estimate
        Take the measures over pairs from samples, as `estimate` does. A number is the error.
    chance
        Add what `chance` finds, in columns that end in ``_expected``, ``_expected_se`` and
        ``_pvalue``. A number is that of the shuffles. Since they take minutes for ``transport``,
        it is shuffled only if ``measures`` names it.
    X
        The data, for the measures that need them and for fitted models; see `validate`.
    sample_weight
        A number, 0 or more, for each object: in the reference's order, or by id as a Series or a
        dict. A whole weight is that many copies, and 0 leaves the object out. A measure that
        cannot take these weights, as ``transport`` often cannot take fractions, is an error if
        ``measures`` names it. Among the defaults it is NaN, or has no column if no row has it.
    ignore_label
        The reference's label for the objects to leave out, such as 255, -1 or NaN.

    Returns
    -------
    pandas.DataFrame
        A value with bounds has two more columns, ending in ``_low`` and ``_high``. ``attrs`` holds
        "reference_kind", the candidates' "kinds", and the "confidence" of each one's bounds.
        Where a score is on the lower region, it also holds each one's "coverage". "unsound"
        says by candidate and column why a score may not win. "outliers" and "reference_outliers"
        count those of hard partitions. All of these heed the weights. For each candidate,
        "left_out" counts the objects with the ignored label or the weight 0, "total_weight" is
        that of the others, and "unscored" says why a default measure refused the weights. A key
        with nothing to say is absent.

    Examples
    --------
    >>> table = compare([0, 0, 1], {"fcm": [[1, 0], [0.5, 0.5], [0, 1]]}, ["rand_index"])
    >>> table
         rand_index
    fcm    0.666667
    >>> table.attrs["kinds"]
    {'fcm': 'fuzzy'}
    """
    return score_candidates(
        reference,
        candidates,
        measures,
        align,
        rng,
        estimate,
        chance,
        X,
        sample_weight,
        ignore_label,
    ).table()


def score_candidates(
    reference: Any,
    candidates: Mapping[Any, Any],
    measures: Iterable[Measure] | Measure | None,
    align: str | None,
    rng: Any,
    estimate: bool | float = False,
    chance: bool | int = False,
    X: Any = None,
    sample_weight: Any = None,
    ignore_label: Hashable = None,
) -> Comparison:
    """`compare` without pandas. Every input is checked before any measure runs."""
    precision, seed = Precision.of_option(estimate), one_seed(rng)
    requests = [replace(r, precision=precision) for r in _requests(measures, reference, X)]
    n_shuffles = shuffles_of_option(chance)
    needs_data = any(request.info.needs_data for request in requests)
    door = door_for(reference, X, align, sample_weight, ignore_label)
    kinds, cases = _cases(door, candidates, X, needs_data)
    comparison = _without_scores(door.reference, kinds, cases)
    for name, case in cases.items():
        scored, rule = [], Soundness(case)
        for request in requests:
            with blaming(f"{request.info.name} of {shown(name)}"):
                try:
                    scored.append((request, request.cells(case, seed)))
                except WeightsRefusedError as error:
                    if measures is not None:
                        raise
                    why = str(error).partition(";")[0]
                    comparison.unscored.setdefault(name, {})[request.text] = why
        comparison.rows[name] = {key: cell for _, cells in scored for key, cell in cells.items()}
        comparison.requests.update({key: request for request, cells in scored for key in cells})
        if unsound := {key: why for one in scored for key, why in rule.reasons(*one).items()}:
            comparison.unsound[name] = unsound
        if any(request.is_on_lower_region for request in requests):
            comparison.coverages[name] = coverage_of(case)
        # Shuffling a measure that draws takes minutes, so it must be asked for by name.
        tested = [s for s in scored if n_shuffles and not (measures is None and s[0].draws)]
        with blaming(f"chance for {shown(name)}"):
            comparison.chances[name] = chances(tested, case, seed, n_shuffles)
    return comparison


def _cases(
    door: Door, candidates: Any, X: Any, needs_data: bool
) -> tuple[dict[Any, str], dict[Any, Case]]:
    """The kind that each candidate was read as, and its case."""
    partitions, seen = {}, {}
    for name, candidate in named("candidates", candidates).items():
        with blaming(shown(name)):
            candidate, seen[name] = applied(candidate, X, needs_data)
            partitions[name] = door.read(candidate)
    on_x = [name for name in seen if seen[name] is X]
    if on_x:
        seen |= dict.fromkeys(on_x, door.shared_data(X, [partitions[name] for name in on_x]))
    cases: dict[Any, Case] = {}
    for name, partition in partitions.items():
        with blaming(shown(name)):
            case = door.admit(partition, seen[name], is_read=True)
        if not cases:
            warn_of_collapse("the reference", case, case.reference)
        warn_of_collapse(shown(name), case, case.candidate)
        cases[name] = case
    if needs_data and not are_same(footprint(data.values) for data in seen.values()):
        warn(f"an index cannot rank these candidates, since {NOT_COMPARABLE}")
    return {name: partition.kind for name, partition in partitions.items()}, cases


def _without_scores(
    reference: Partition | None, kinds: dict[Any, str], cases: dict[Any, Case]
) -> Comparison:
    kind = None if reference is None else reference.kind
    outliers = {n: outliers_among(c, c.candidate) for n, c in cases.items() if kinds[n] == "hard"}
    # With align="common", each candidate keeps other objects of the reference.
    of_reference = [
        outliers_among(c, c.reference)
        for c in cases.values()
        if kind == "hard" and c.reference is not None
    ]
    return Comparison(
        reference_kind=kind,
        kinds=kinds,
        reference_outliers=max(of_reference, default=0),
        outliers={name: weight for name, weight in outliers.items() if weight},
        left_out={name: case.n_left_out for name, case in cases.items() if case.n_left_out},
        total_weights={
            name: float(c.weights.sum()) for name, c in cases.items() if c.weights is not None
        },
    )


def _requests(measures: Any, reference: Any, X: Any) -> list[Request]:
    if measures is None:
        names = [] if reference is None and X is not None else list(DEFAULT_MEASURES)
        names += [] if X is None else DEFAULT_INDICES
        measures = names
    listed = [measures] if isinstance(measures, str) or callable(measures) else list(measures)
    if not listed:
        raise InputError("measures is empty; name at least one, or leave it out for the defaults")
    requests = [parse_request(measure) for measure in listed]
    for request in requests:
        request.check_inputs(reference, X)
    return requests


def _with_chance(cells: Cells, by_chance: dict[str, Chance]) -> dict[str, float]:
    """A row of the table, in which what chance gives follows each value and its bounds."""
    numbers: dict[str, float] = {}
    for column, cell in cells.items():
        numbers |= as_numbers({column: cell})
        if found := by_chance.get(column):
            numbers[f"{column}_expected"] = found.expected
            numbers[f"{column}_expected_se"] = found.standard_error
            numbers[f"{column}_pvalue"] = found.pvalue
    return numbers
