"""Several candidates against one reference, under several measures."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from softeval.analysis.chance import Chance, chances, shuffles_of_option
from softeval.analysis.requests import (
    Cells,
    Measure,
    Precision,
    blaming,
    examined,
    named_partitions,
    one_seed,
    parse_request,
)
from softeval.errors import InputError, shown
from softeval.inputs.alignment import aligned_forms
from softeval.measures.sharing import sharing
from softeval.results import Estimate, value_of

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_MEASURES = ("rand_index", "jaccard_index", "soft_purity", "soft_nmi", "transport")


@dataclass(frozen=True)
class Comparison:
    """The scores of each candidate, and the kinds that were read."""

    reference_kind: str
    kinds: dict[Any, str]
    rows: dict[Any, Cells]
    chances: dict[Any, dict[str, Chance]]

    def numbers(self) -> dict[Any, dict[str, float]]:
        """The rows, with more columns for the bounds of an estimate and for chance."""
        return {name: _numbers(cells, self.chances[name]) for name, cells in self.rows.items()}


def compare(
    reference: Any,
    candidates: Mapping[Any, Any],
    measures: Iterable[Measure] | Measure | None = None,
    align: str | None = None,
    rng: Any = None,
    *,
    estimate: bool | float = False,
    chance: bool | int = False,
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
        ``jaccard_index``, ``soft_purity``, ``soft_nmi`` and ``transport``.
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

    Returns
    -------
    pandas.DataFrame
        A value with bounds has two more columns, ending in ``_low`` and ``_high``. ``attrs`` holds
        "reference_kind", the candidates' "kinds", and the "confidence" of each one's bounds.

    Examples
    --------
    >>> table = compare([0, 0, 1], {"fcm": [[1, 0], [0.5, 0.5], [0, 1]]}, ["rand_index"])
    >>> table
         rand_index
    fcm    0.666667
    >>> table.attrs["kinds"]
    {'fcm': 'fuzzy'}
    """
    import pandas as pd

    comparison = score_candidates(reference, candidates, measures, align, rng, estimate, chance)
    rows = comparison.numbers()
    table = pd.DataFrame(list(rows.values()), index=pd.Index(list(rows), tupleize_cols=False))
    table.attrs = {
        "reference_kind": comparison.reference_kind,
        "kinds": comparison.kinds,
        "confidence": {
            name: {
                key: cell.confidence for key, cell in cells.items() if isinstance(cell, Estimate)
            }
            for name, cells in comparison.rows.items()
        },
    }
    return table


def score_candidates(
    reference: Any,
    candidates: Mapping[Any, Any],
    measures: Iterable[Measure] | Measure | None,
    align: str | None,
    rng: Any,
    estimate: bool | float = False,
    chance: bool | int = False,
) -> Comparison:
    """`compare` without pandas. Every input is checked before any measure runs."""
    unshuffled = "transport" if measures is None else None
    if measures is None:
        measures = DEFAULT_MEASURES
    listed = [measures] if isinstance(measures, str) or callable(measures) else list(measures)
    if not listed:
        raise InputError("measures is empty; name at least one, or leave it out for the defaults")
    precision, seed = Precision.of_option(estimate), one_seed(rng)
    requests = [replace(parse_request(measure), precision=precision) for measure in listed]
    n_shuffles = shuffles_of_option(chance)
    truth = examined("the reference", reference)
    partitions = named_partitions("candidates", candidates)
    pairs = {}
    for name, partition in partitions.items():
        with blaming(shown(name)):
            pairs[name] = aligned_forms(truth, partition, align)
    kinds = {name: partition.kind for name, partition in partitions.items()}
    comparison = Comparison(truth.kind, kinds, {}, {})
    for name, forms in pairs.items():
        scored = []
        with sharing():
            for request in requests:
                with blaming(f"{request.info.name} of {shown(name)}"):
                    scored.append((request, request.evaluate(*forms, seed)))
        comparison.rows[name] = {key: cell for _, cells in scored for key, cell in cells.items()}
        tested = [score for score in scored if n_shuffles and score[0].text != unshuffled]
        with blaming(f"chance for {shown(name)}"):
            comparison.chances[name] = chances(tested, *forms, seed, n_shuffles)
    return comparison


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
