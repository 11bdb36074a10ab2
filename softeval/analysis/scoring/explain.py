"""Where two partitions agree, and which objects cost the rest."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from softeval.analysis.frames import names_index
from softeval.analysis.scoring.calibration import Calibration, calibration_of
from softeval.analysis.scoring.matching import matches
from softeval.errors import InputError, TooLargeError, check_choice
from softeval.measures.door.admission import Door
from softeval.measures.door.case import Case
from softeval.measures.pair_counting.by_object import disagreements
from softeval.measures.pair_counting.correlation import shortfalls

if TYPE_CHECKING:
    import pandas as pd

MAX_TABLE_CELLS = 100_000_000
# The measures that are 1 less a mean over the objects, and each object's term.
BY_OBJECT = {"rand_index": disagreements, "pair_correlation": shortfalls}


class Explanation:
    """What `explain` finds. Each table is computed when it is first read."""

    def __init__(self, case: Case, measure: str) -> None:
        assert case.reference is not None
        self._case, self._measure = case, measure
        self._forms = case.reference, case.candidate

    @cached_property
    def objects(self) -> pd.DataFrame:
        """A row for each object, in the reference's order and under its id if it has one.

        "disagreement" is a mean over the object's own pairs, and the mean of the column is 1 less
        the measure. For `rand_index` it is that of ``|u-v|``, and for `pair_correlation` that of
        ``(u-v)²/2`` with u and v standardised. "ambiguity" is the candidate's mass on sets of
        several clusters, and "outlier" its mass on the empty set. Objects without ids are numbered
        from 0.

        Objects that were left out are absent, and the others keep their ids or numbers. With
        weights there is a column "weight", and it is the weighted mean that is 1 less the measure.

        For `pair_correlation` it takes linear time. For `rand_index` it needs only sorting against
        labels, and otherwise takes twice as long as the index.
        """
        import pandas as pd

        reference, candidate = self._forms
        case = self._case
        columns = {
            # A pair has two rows for a lone object with copies.
            "disagreement": BY_OBJECT[self._measure](case.pair)[: candidate.n_objects],
            "ambiguity": candidate._ambiguous_mass,
            "outlier": candidate.outlier_mass,
        }
        if case.weights is not None:
            columns["weight"] = case.weights
        ids = reference.ids or candidate.ids
        index = case.places if ids is None else names_index(ids)
        return pd.DataFrame(columns, index=index).rename_axis("object")

    @cached_property
    def clusters(self) -> pd.DataFrame:
        """Which "candidate" cluster goes with which "reference" class.

        "match" is "one-to-one" for the pairs of the matching of greatest overlap. Each "leftover
        cluster" and "leftover class" follows, with the partner that it overlaps most, or None if it
        is empty. "overlap" is their cell of the `contingency` table, "precision" its share of the
        cluster, and "recall" its share of the class. Noise is matched one to one only with noise.
        """
        return matches(self._table, *self._forms)

    @cached_property
    def contingency(self) -> pd.DataFrame:
        """The soft contingency table ``P.T @ Q``: reference classes x candidate clusters."""
        import pandas as pd

        rows, columns = self._table.shape
        if rows * columns > MAX_TABLE_CELLS:
            raise TooLargeError(
                f"a table of {rows:,} x {columns:,} clusters is over the limit of "
                f"{MAX_TABLE_CELLS:,} cells; the matching in .clusters has no such limit"
            )
        first, second = (names_index(form._view_names) for form in self._forms)
        return pd.DataFrame(
            self._table.toarray(), first.rename("reference"), second.rename("candidate")
        )

    @cached_property
    def calibration(self) -> Calibration:
        """What `softeval.calibration` finds."""
        return calibration_of(self._case.pair)

    @cached_property
    def _table(self) -> Any:
        return self._case.pair.table

    def __repr__(self) -> str:
        n = self._forms[0].n_objects
        return f"<Explanation of {n} objects: see .objects, .clusters, .contingency, .calibration>"


def explain(
    reference: Any,
    candidate: Any,
    align: str | None = None,
    *,
    measure: str = "rand_index",
    sample_weight: Any = None,
    ignore_label: Hashable = None,
) -> Explanation:
    """Match clusters with classes, and give each object its share of the disagreement.

    Parameters
    ----------
    reference, candidate
        Anything that `as_partition` takes.
    align
        How objects are matched; see `align`.
    measure
        Whose disagreement is shared out: "rand_index" or "pair_correlation".
    sample_weight, ignore_label
        A weight for each object, and the reference's label for those to leave out; see `compare`.

    Returns
    -------
    Explanation
        The DataFrames ``objects``, ``clusters`` and ``contingency``, and the ``calibration``.

    Examples
    --------
    >>> found = explain(["a", "a", "b"], [[0, 1], [1, 1], [1, 0]])
    >>> found.objects["disagreement"].tolist()
    [0.25, 0.5, 0.25]
    >>> found.clusters[["candidate", "reference", "overlap"]]
       candidate reference  overlap
    0          0         b      1.0
    1          1         a      1.5
    """
    check_choice("measure", measure, BY_OBJECT)
    if reference is None:
        raise InputError("explain needs a reference, not None")
    door = Door(reference, align, sample_weight, ignore_label)
    return Explanation(door.admit(candidate), measure)
