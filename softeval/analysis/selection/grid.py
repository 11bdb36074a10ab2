"""Choosing the number of clusters, or any other setting, from a grid."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from softeval.analysis.cases import door_for
from softeval.analysis.frames import as_numbers
from softeval.analysis.requests import DEFAULT_JUDGE, Measure, Precision, one_seed
from softeval.analysis.selection.fit_data import check_fit_data
from softeval.analysis.selection.judging import Judge, Verdict
from softeval.analysis.selection.preference import preferred
from softeval.analysis.selection.same_data import NOT_COMPARABLE, are_same
from softeval.analysis.selection.soundness import clusters_found
from softeval.analysis.selection.trials import Trial
from softeval.analysis.selection.workers import run_all
from softeval.errors import InputError, SoftevalError, one_line, shown, some, warn
from softeval.inputs.objects.pipelines import sees_pairs
from softeval.partitions.base import Partition
from softeval.partitions.checks.names import plain
from softeval.results import value_of

if TYPE_CHECKING:
    import pandas as pd

_DEFAULT_INDICES = ("fuzzy_silhouette", "xie_beni", "pbmf")


@dataclass(frozen=True, kw_only=True, eq=False)
class Selection:
    """What `select` finds.

    Attributes
    ----------
    table
        A row for each setting: its parameters; its scores, as in `compare`; "clusters_found", the
        number that are not empty; "status", which is "ok", "collapsed" or "failed"; and "message".
        ``attrs`` holds the "parameters", by measure "greater_is_better" and the "best" row, and
        by row and measure why a score is "unsound".
    best
        For each measure, the parameters that it prefers, and the first among equals. A measure is
        missing if it only describes, as ``coverage`` does, or if no setting may win.
    partitions
        The fit of each row, or None where it failed.
    """

    table: pd.DataFrame
    best: dict[str, dict[str, Any]]
    partitions: list[Partition | None] = field(repr=False)


def select(
    estimator: Any,
    X: Any,
    grid: Any,
    measures: Iterable[Measure] | Measure | None = None,
    reference: Any = None,
    rng: Any = None,
    *,
    n_jobs: int = 1,
    align: str | None = None,
    estimate: bool | float = False,
    options: Mapping[str, Any] | None = None,
    sample_weight: Any = None,
    ignore_label: Hashable = None,
) -> Selection:
    """Fit an estimator with each setting of a grid, and say which one each measure prefers.

    A fit that fails or collapses is reported in the table, and never wins. Nor does a score that
    is unsound, such as that of a cluster for nearly every object.

    Parameters
    ----------
    estimator
        A clusterer, mixture or pipeline in the manner of scikit-learn. Copies of it are fitted.
        Or a function of X that returns anything that `as_partition` takes. It gets the grid's
        values by keyword, and the seed if it takes ``random_state``.
    X
        The data. An index reads them as the clusterer of a pipeline saw them, so it is refused if
        the grid changes what the earlier steps do.
    grid
        The values of each parameter, or a list of such dicts, as for ``GridSearchCV``.
    measures
        Measures as text, and "stability", which takes the options ``measure``, ``n_subsets`` and
        ``share`` of `stability`. The default is ``pair_correlation`` with a reference. Without
        one it is ``fuzzy_silhouette``, ``xie_beni`` and ``pbmf``, or "stability" for a
        precomputed X.
    reference
        Anything that `as_partition` takes, for the measures of two partitions.
    rng
        A seed or a NumPy generator. The seed also fills each ``random_state`` that is None.
    n_jobs
        The number of processes, or -1 for one on each core. It changes no result, but a fit
        that crashes its process then fails alone.
    align, estimate
        As in `compare`.
    options
        Those of `as_partition`, for reading a fit, such as ``{"kind": "possibilistic"}``.
    sample_weight, ignore_label
        As in `compare`. Only the scores heed them: all objects are fitted, without weights. The
        label needs a reference, and "stability" takes neither.

    Examples
    --------
    >>> from sklearn.cluster import KMeans
    >>> X = [[0], [1], [2], [10], [11], [12], [20], [21], [22]]
    >>> select(KMeans(), X, {"n_clusters": [2, 3, 4]}, "xie_beni", rng=0).best
    {'xie_beni': {'n_clusters': 3}}
    """
    import pandas as pd

    trial, settings = Trial(estimator, X, options or {}), _settings(grid)
    trials = [trial.with_settings(setting) for setting in settings]
    if measures is None and reference is not None:
        measures = DEFAULT_JUDGE
    elif measures is None:
        measures = "stability" if sees_pairs(estimator) else _DEFAULT_INDICES
    listed = [measures] if isinstance(measures, str) or callable(measures) else measures
    if reference is None and ignore_label is not None:
        raise InputError("ignore_label= is a label of the reference; give reference= too")
    door = door_for(reference, None, align, sample_weight, ignore_label)
    judge = Judge(trial, listed, door, one_seed(rng), Precision.of_option(estimate))
    for own in {own.takes_pairs: own for own in trials}.values():  # a grid may set the metric
        check_fit_data(own.estimator, X)
    tasks = [partial(judge, own) for own in trials]
    verdicts = run_all(tasks, n_jobs, "fits", lost=lambda why: Verdict(messages=[why]))
    if not are_same(v.footprint for v in verdicts if v.footprint is not None):
        raise InputError(
            f"{judge.indices[0].text} cannot compare the settings, since {NOT_COMPARABLE}; vary "
            'only the clusterer, or choose by a reference or by "stability"'
        )
    _report(settings, verdicts)
    directions = {key: up for verdict in verdicts for key, up in verdict.directions.items()}
    winners = _winners(verdicts, directions)
    # As objects first, so that a None among numbers does not become NaN.
    parameters = pd.DataFrame(settings, dtype=object).infer_objects()
    scores = pd.DataFrame([as_numbers(verdict.cells) for verdict in verdicts])
    table = pd.concat([parameters, scores, pd.DataFrame(map(_facts, verdicts))], axis=1)
    table.attrs = {
        "parameters": list(parameters),
        "greater_is_better": directions,
        "best": winners,
        "unsound": {row: v.unsound for row, v in enumerate(verdicts) if v.unsound},
    }
    return Selection(
        table=table,
        best={column: dict(settings[row]) for column, row in winners.items()},
        partitions=[verdict.partition for verdict in verdicts],
    )


def _settings(grid: Any) -> list[dict[str, Any]]:
    from sklearn.model_selection import ParameterGrid

    example = 'as in {"n_clusters": range(2, 9)}'
    try:
        points = list(ParameterGrid(grid))
    except (TypeError, ValueError) as error:
        raise InputError(f"{one_line(str(error))}; give a grid {example}") from None
    if not any(points):
        raise InputError(f"the grid is empty; give one {example}")
    return [{name: plain(value) for name, value in point.items()} for point in points]


def _report(settings: list[dict[str, Any]], verdicts: list[Verdict]) -> None:
    if all(verdict.partition is None for verdict in verdicts):
        raise SoftevalError(f"every fit failed, as {shown(settings[0])}: {verdicts[0].messages[0]}")
    for status, what in (
        ("failed", "failed"),
        ("collapsed", "collapsed"),
        ("ok", "have a message"),
    ):
        rows = [row for row, v in enumerate(verdicts) if v.status == status and v.messages]
        if rows:
            warn(
                f"{len(rows)} of {len(verdicts)} fits {what}, such as "
                f"{shown(settings[rows[0]])}: {verdicts[rows[0]].messages[0]}"
            )


def _winners(verdicts: list[Verdict], directions: dict[str, bool]) -> dict[str, int]:
    winners, contests = {}, dict.fromkeys(column for v in verdicts for column in v.contests)
    for column in contests:
        scores = {r: value_of(v.cells[column]) for r, v in enumerate(verdicts) if v.may_win(column)}
        if (row := preferred(scores, directions[column])) is not None:
            winners[column] = row
    if without := [column for column in contests if column not in winners]:
        warn(f"no setting can win by {some(without)}; see the status and message in the table")
    return winners


def _facts(verdict: Verdict) -> dict[str, Any]:
    return {
        "clusters_found": 0 if verdict.partition is None else clusters_found(verdict.partition),
        "status": verdict.status,
        "message": "; ".join(verdict.messages),
    }
