"""Where two partitions agree, and which objects cost the rest."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

from softeval.analysis.scoring.calibration import Calibration, calibration
from softeval.analysis.scoring.matching import matches, names_index
from softeval.errors import TooLargeError, check_choice
from softeval.inputs import alignment
from softeval.measures.door.admission import Door
from softeval.measures.pair_counting.by_object import disagreements
from softeval.measures.pair_counting.correlation import shortfalls
from softeval.partitions.base import Partition
from softeval.statistics.pair import AlignedPair

if TYPE_CHECKING:
    import pandas as pd

MAX_TABLE_CELLS = 100_000_000
# The measures that are 1 less a mean over the objects, and each object's term.
BY_OBJECT = {
    "rand_index": lambda *forms: disagreements(AlignedPair(*forms)),
    "pair_correlation": lambda *forms: shortfalls(AlignedPair(*forms)),
}


class Explanation:
    """What `explain` finds. Each table is computed when it is first read."""

    def __init__(self, reference: Partition, candidate: Partition, measure: str) -> None:
        self._measure = measure
        self._partitions = reference, candidate
        pair = Door(reference, "position").admit(candidate).pair
        self._forms = pair.reference, pair.candidate

    @cached_property
    def objects(self) -> pd.DataFrame:
        """A row for each object, in the reference's order and under its id if it has one.

        "disagreement" is a mean over the object's own pairs, and the mean of the column is 1 less
        the measure. For `rand_index` it is that of ``|u-v|``, and for `pair_correlation` that of
        ``(u-v)²/2`` with u and v standardised. "ambiguity" is the candidate's mass on sets of
        several clusters, and "outlier" its mass on the empty set. Objects without ids are numbered
        from 0.

        For `pair_correlation` it takes linear time. For `rand_index` it needs only sorting against
        labels, and otherwise takes twice as long as the index.
        """
        import pandas as pd

        reference, candidate = self._forms
        columns = {
            "disagreement": BY_OBJECT[self._measure](reference, candidate),
            "ambiguity": candidate._ambiguous_mass,
            "outlier": candidate.outlier_mass,
        }
        ids = None if reference.ids is None else names_index(reference.ids)
        return pd.DataFrame(columns, index=ids).rename_axis("object")

    @cached_property
    def clusters(self) -> pd.DataFrame:
        """Which "candidate" cluster goes with which "reference" class.

        "match" is "one-to-one" for the pairs of the matching of greatest overlap. Each "leftover
        cluster" and "leftover class" follows, with the partner that it overlaps most, or None if it
        is empty. "overlap" is their cell of the `contingency` table, "precision" its share of the
        cluster, and "recall" its share of the class. Noise is matched one to one only with noise.
        """
        return matches(self._table, *self._partitions)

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
        return calibration(*self._forms, align="position")

    @cached_property
    def _table(self) -> Any:
        return AlignedPair(*self._forms).table

    def __repr__(self) -> str:
        n = self._forms[0].n_objects
        return f"<Explanation of {n} objects: see .objects, .clusters, .contingency, .calibration>"


def explain(
    reference: Any, candidate: Any, align: str | None = None, *, measure: str = "rand_index"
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
    return Explanation(*alignment.align(reference, candidate, align), measure)
