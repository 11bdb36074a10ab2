"""Giving labels their meaning: which are one, which mark a gap, and which mark outliers.

A hard partition has a label for each object. A long table, or a set or a dict for each object,
names its clusters by labels too, and the same rules hold for those.
"""

from collections.abc import Hashable
from typing import Any

import numpy as np
from scipy import sparse

from softeval.arrays import one_hot, row_lengths
from softeval.inputs.conventions import are_sets
from softeval.inputs.drafts import Draft, LabelChoices
from softeval.inputs.labels import as_outliers, gap_marks, outlier_labels, refuse_gap_marks
from softeval.inputs.missing import WITH_GAPS
from softeval.inputs.spelling import refuse_twins, usual_spellings
from softeval.inputs.tables.headers import OUTLIER
from softeval.partitions.checks.labels import one_column
from softeval.partitions.checks.names import name_key, unused_name
from softeval.partitions.hard import HardPartition


def with_one_spelling(draft: Draft, preferred: Any) -> Draft:
    """The draft in which labels such as Oak and oak are one."""
    data = draft.data
    if draft.has_labelled_columns:
        names = draft.arguments["clusters"]
        spelling = usual_spellings(names, preferred)
        if "focal" in draft.arguments:
            focal = [{spelling.get(m, m) for m in members} for members in draft.arguments["focal"]]
            clusters = dict.fromkeys(spelling.get(name, name) for name in names)
            return draft.given(focal=focal, clusters=list(clusters))
        return _with_columns_renamed(draft, [spelling.get(name, name) for name in names])
    if data.dtype.kind not in "OU" or data.size != len(data):
        return draft
    labels = np.asarray(data, dtype=object).ravel()
    marker = draft.arguments.get("outlier_label")  # the reader's own, and no label of the user's
    is_label = np.array([isinstance(label, str | int) and label != marker for label in labels])
    spelling = usual_spellings(labels[is_label], preferred)
    spelled = labels.copy()
    spelled[is_label] = one_column([spelling[label] for label in labels[is_label]])
    return draft._replace(data=spelled.reshape(data.shape))


def checked_labels(
    partition: HardPartition, choices: LabelChoices, finds_outliers: bool, may_be_ours: bool
) -> HardPartition:
    """Refuse labels that are in doubt. With ``finds_outliers``, -1 may mark outliers."""
    names = partition.clusters

    def row_of(label: Hashable) -> int:
        return int(np.argmax(partition.labels == names.index(label)))

    if choices.ignore_case is None:
        refuse_twins([*names, choices.outlier_label])
    if choices.missing == "error":
        refuse_gap_marks(names, row_of, partition._checked_ids)
    if not finds_outliers:
        return partition
    return as_outliers(partition, outlier_labels(names, row_of, may_be_ours))


def checked_columns(draft: Draft, choices: LabelChoices, noise: Any) -> Draft:
    """`checked_labels` for a sparse matrix with a column for each label.

    ``noise`` is the user's option, which may name one of the columns.
    """
    names = draft.arguments["clusters"]
    has_noise_column = not isinstance(noise, bool | None)
    named = noise if has_noise_column else choices.outlier_label
    outliers = [name for name in names if named is not None and name_key(name) == name_key(named)]
    if choices.ignore_case is None:
        refuse_twins(names if outliers else [*names, named])
    if "focal" in draft.arguments:
        return draft

    def rows_of(label: Hashable) -> Any:
        return draft.data[:, [names.index(label)]].nonzero()[0]

    def row_of(label: Hashable) -> int:
        return int(min(rows_of(label), default=0))

    others = [name for name in names if name not in outliers]
    if choices.missing == "error":
        refuse_gap_marks(others, row_of, draft.arguments.get("ids"))
    marks = gap_marks(others) if choices.missing in WITH_GAPS else []
    is_rough = draft.kind == "rough" or (draft.kind is None and are_sets(draft.data))
    if named is None and not choices.has_no_outlier_label:
        outliers = outlier_labels([name for name in others if name not in marks], row_of)
        # An outlier is in no upper approximation, so -1 in a set with others is a cluster.
        is_shared = any((row_lengths(draft.data)[rows_of(name)] > 1).any() for name in outliers)
        outliers = [] if is_shared and is_rough else outliers
    if marks:
        draft = _with_gaps(draft, marks, [row for mark in marks for row in rows_of(mark)])
    if not outliers or has_noise_column:
        return draft
    if is_rough or draft.kind not in (None, "fuzzy"):  # an outlier's row is empty
        return _without_columns(draft, outliers)
    return _with_noise(draft, outliers)


def _with_gaps(draft: Draft, marks: list[str], rows: list[int]) -> Draft:
    """The draft without the marks' columns, and with a missing value in these rows."""
    draft = _without_columns(draft, marks)
    entries = np.full(len(rows), np.nan), (rows, [0] * len(rows))
    return draft._replace(data=draft.data + sparse.csr_array(entries, draft.data.shape))


def _with_noise(draft: Draft, labels: list[Any]) -> Draft:
    """A fuzzy draft in which the weights of these labels are noise."""
    names = draft.arguments["clusters"]
    noise = unused_name(OUTLIER, names)
    draft = _with_columns_renamed(draft, [noise if name in labels else name for name in names])
    return draft._replace(kind="fuzzy").given(noise=noise)


def _without_columns(draft: Draft, labels: list[Any]) -> Draft:
    names = draft.arguments["clusters"]
    kept = [place for place, name in enumerate(names) if name not in labels]
    return draft._replace(data=draft.data[:, kept]).given(clusters=[names[place] for place in kept])


def _with_columns_renamed(draft: Draft, names: list[Any]) -> Draft:
    """Columns that get one name become one."""
    place = {name: column for column, name in enumerate(dict.fromkeys(names))}
    data = draft.data @ one_hot(np.array([place[name] for name in names]), len(place))
    data = data.minimum(1) if draft.kind == "rough" else data
    return draft._replace(data=data).given(clusters=list(place))
