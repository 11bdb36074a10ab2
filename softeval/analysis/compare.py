"""Several candidates against one reference, under several measures."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from softeval.analysis.cases import aligned_case, checked_data
from softeval.analysis.chance import Chance, chances, shuffles_of_option
from softeval.analysis.requests import (
    Cells,
    Measure,
    Precision,
    Request,
    blaming,
    examined,
    named_partitions,
    one_seed,
    parse_request,
)
from softeval.errors import InputError, shown
from softeval.measures.orthopartition.rough_rand import coverage
from softeval.measures.sharing import sharing
from softeval.registry import MEASURES
from softeval.results import Estimate, value_of

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_MEASURES = ("rand_index", "jaccard_index", "soft_purity", "soft_nmi", "transport")
# Those that are added where the data are given.
DEFAULT_INDICES = ("fuzzy_silhouette", "xie_beni", "modified_partition_coefficient", "coverage")


@dataclass(frozen=True)
class Comparison:
    """The scores of each candidate, and the kinds that were read."""

    reference_kind: str | None
    kinds: dict[Any, str]
    rows: dict[Any, Cells]
    chances: dict[Any, dict[str, Chance]]
    # The request behind each column.
    requests: dict[str, Request]
    # Of each candidate, where some score is on the lower region.
    coverages: dict[Any, float]

    def numbers(self) -> dict[Any, dict[str, float]]:
        """The rows, with more columns for the bounds of an estimate and for chance."""
        return {name: _numbers(cells, self.chances[name]) for name, cells in self.rows.items()}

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
) -> pd.DataFrame:
    """Score candidates against a reference: a row for each candidate, a column for each value.

    Parameters
    ----------
    reference
        Anything that `as_partition` takes.
    candidates
        Partitions by name.
    measures
        Measures as text, such as ``"soft_nmi:method=sami"``. The default is ``rand_index``,
        ``jaccard_index``, ``soft_purity``, ``soft_nmi`` and ``transport``, and with X those of
        `validate` too.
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
        The data, for the measures that need them; see `validate`.

    Returns
    -------
    pandas.DataFrame
        A value with bounds has two more columns, ending in ``_low`` and ``_high``. ``attrs`` holds
        "reference_kind", the candidates' "kinds", and the "confidence" of each one's bounds.
        Where a score is on the lower region, it also holds each one's "coverage".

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
        reference, candidates, measures, align, rng, estimate, chance, X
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
) -> Comparison:
    """`compare` without pandas. Every input is checked before any measure runs."""
    precision, seed = Precision.of_option(estimate), one_seed(rng)
    requests = [replace(r, precision=precision) for r in _requests(measures, reference, X)]
    n_shuffles = shuffles_of_option(chance)
    truth = None if reference is None else examined("the reference", reference)
    partitions = named_partitions("candidates", candidates)
    data, cases = checked_data(X, partitions.values(), align), {}
    for name, partition in partitions.items():
        with blaming(shown(name)):
            cases[name] = aligned_case(truth, partition, data, align)
    kinds = {name: partition.kind for name, partition in partitions.items()}
    comparison = Comparison(None if truth is None else truth.kind, kinds, {}, {}, {}, {})
    for name, case in cases.items():
        scored = []
        with sharing():
            for request in requests:
                with blaming(f"{request.info.name} of {shown(name)}"):
                    scored.append((request, request.cells(case, seed)))
        comparison.rows[name] = {key: cell for _, cells in scored for key, cell in cells.items()}
        comparison.requests.update({key: request for request, cells in scored for key in cells})
        if any(request.is_on_lower_region for request in requests):
            comparison.coverages[name] = coverage(case.candidate)
        # Shuffling a measure that draws takes minutes, so it must be asked for by name.
        tested = [s for s in scored if n_shuffles and not (measures is None and s[0].draws)]
        with blaming(f"chance for {shown(name)}"):
            comparison.chances[name] = chances(tested, case, seed, n_shuffles)
    return comparison


def _requests(measures: Any, reference: Any, X: Any) -> list[Request]:
    if measures is None:
        names = [] if reference is None and X is not None else list(DEFAULT_MEASURES)
        names += [] if X is None else DEFAULT_INDICES
        measures = [MEASURES.built_in(name).function for name in names]
    listed = [measures] if isinstance(measures, str) or callable(measures) else list(measures)
    if not listed:
        raise InputError("measures is empty; name at least one, or leave it out for the defaults")
    requests = [parse_request(measure) for measure in listed]
    for request in requests:
        request.check_inputs(reference, X)
    return requests


def _numbers(cells: Cells, by_chance: dict[str, Chance]) -> dict[str, float]:
    numbers = {}
    for column, cell in cells.items():
        numbers[column] = value_of(cell)
        if isinstance(cell, Estimate):
            numbers[f"{column}_low"], numbers[f"{column}_high"] = cell.low, cell.high
        if found := by_chance.get(column):
            numbers[f"{column}_expected"] = found.expected
            numbers[f"{column}_expected_se"] = found.standard_error
            numbers[f"{column}_pvalue"] = found.pvalue
    return numbers
