"""Whether a candidate's doubt is honest, and what its caution costs."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from softeval.analysis.scoring.credible_sets import LEVELS, sizes_and_hits
from softeval.errors import InputError
from softeval.measures.calibration import BINS, matched
from softeval.measures.door.admission import Door
from softeval.statistics.bins import CalibrationBins
from softeval.statistics.pair import AlignedPair

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Calibration:
    """What `calibration` finds, under the matching of `calibration_error`.

    Attributes
    ----------
    error : float
        That of `calibration_error`.
    reliability : pandas.DataFrame
        A row for each bin in use, pooled over the clusters: its "share" of the n x k entries, and
        their mean "belief", "membership" and "plausibility". "frequency" is how much those objects
        really belong to the matched class. Honest doubt has it between belief and plausibility.
    sets : pandas.DataFrame
        A row for each "level" from 0 to 1, in steps of 0.01: the mean "size" of the sets that are
        believed to that level, and their "hit_rate", the share that hold the object's class.
    """

    error: float
    reliability: pd.DataFrame
    sets: pd.DataFrame

    def __repr__(self) -> str:
        return f"<Calibration with an error of {self.error:.4f}: see .reliability and .sets>"


def calibration(
    reference: Any,
    candidate: Any,
    bins: int = BINS,
    *,
    align: str | None = None,
    sample_weight: Any = None,
    ignore_label: Hashable = None,
) -> Calibration:
    """Test a candidate's belief and plausibility against the reference.

    For ``sets``, an object takes its real clusters in falling order of membership, tied ones
    together and at least one, until the belief of its set reaches the level times its mass off the
    empty set. An object that is wholly an outlier has the empty set, and is a miss. Belief can be
    trusted where the hit rate reaches the level. Hit rate against size is the curve of error
    against imprecision, on which all kinds can be compared. These definitions are softeval's own.

    Each focal set is first reduced to its real clusters. A hit is the reference's membership in the
    classes that are matched with the set's clusters. Of matchings with the same error, that of
    greatest overlap is taken.

    Parameters
    ----------
    reference, candidate
        Anything that `as_partition` takes.
    bins
        How many bins of equal width the memberships from 0 to 1 fall into.
    align
        How objects are matched; see `align`.
    sample_weight, ignore_label
        A weight for each object, and the reference's label for those to leave out; see `compare`.

    Examples
    --------
    This candidate is 90% sure, and right three times in four:

    >>> found = calibration([0, 0, 0, 1, 1, 1, 1, 0], [[0.9, 0.1]] * 4 + [[0.1, 0.9]] * 4)
    >>> round(found.error, 2)
    0.15
    >>> found.reliability
         share  belief  membership  plausibility  frequency
    bin
    1      0.5     0.1         0.1           0.1       0.25
    9      0.5     0.9         0.9           0.9       0.75
    >>> found.sets.iloc[90:92]
        level  size  hit_rate
    90   0.90   1.0      0.75
    91   0.91   2.0      1.00
    """
    if reference is None:
        raise InputError("calibration needs a reference, not None")
    door = Door(reference, align, sample_weight, ignore_label)
    return calibration_of(door.admit(candidate).pair, bins)


def calibration_of(pair: AlignedPair, bins: int = BINS) -> Calibration:
    """`calibration` for what has passed the door."""
    import pandas as pd

    sums = pair.summed(CalibrationBins.of, bins)
    found, counts = matched(sums), sums.counts.sum(axis=0)
    used = np.flatnonzero(counts)
    totals = {
        "belief": sums.belief,
        "membership": sums.membership,
        "plausibility": sums.plausibility,
        "frequency": found.observed,
    }
    means = {name: total.sum(axis=0)[used] / counts[used] for name, total in totals.items()}
    sizes, hit_rates = sizes_and_hits(pair, found.classes) / pair.total_weight
    return Calibration(
        error=found.error,
        reliability=pd.DataFrame(
            {"share": counts[used] / counts.sum(), **means}, index=pd.Index(used, name="bin")
        ).clip(upper=1),
        sets=pd.DataFrame({"level": LEVELS, "size": sizes, "hit_rate": hit_rates.clip(max=1)}),
    )
