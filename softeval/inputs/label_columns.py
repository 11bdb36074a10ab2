"""The checks of labels, for a sparse matrix with a column for each label.

A long table, or a set or a dict for each object, names its clusters by labels as a hard partition
does, and the same rules hold for them.
"""

from collections.abc import Hashable
from typing import Any

import numpy as np

from softeval.arrays import one_hot, row_lengths
from softeval.inputs.conventions import are_sets
from softeval.inputs.drafts import Choices, Draft
from softeval.inputs.labels import outlier_labels, refuse_gap_marks, refuse_twins
from softeval.inputs.missing import without_columns
from softeval.inputs.tables.headers import OUTLIER
from softeval.partitions.checks.matrices import numeric_matrix
from softeval.partitions.checks.names import unused_name
from softeval.partitions.ids import name_key


def checked_columns(draft: Draft, choices: Choices) -> Draft:
    """Refuse labels that are in doubt, and turn the column of the outliers' label into outliers."""
    names, named = draft.arguments["clusters"], choices.label_of_outliers
    if choices.ignore_case is None:
        refuse_twins(names, named)
    if "focal" in draft.arguments:
        return draft

    def rows_of(label: Hashable) -> Any:
        return draft.data[:, [names.index(label)]].nonzero()[0]

    def row_of(label: Hashable) -> int:
        return int(min(rows_of(label), default=0))

    outliers = [name for name in names if named is not None and name_key(name) == name_key(named)]
    others = [name for name in names if name not in outliers]
    if choices.missing == "error":
        refuse_gap_marks(others, row_of, draft.arguments.get("ids"))
    is_rough = draft.kind == "rough" or (draft.kind is None and are_sets(draft.data))
    if named is None and not choices.states_outliers:
        outliers = outlier_labels(others, row_of)
        # An outlier is in no upper approximation, so -1 in a set with others is a cluster.
        is_shared = any((row_lengths(draft.data)[rows_of(name)] > 1).any() for name in outliers)
        outliers = [] if is_shared and is_rough else outliers
    if not outliers or choices.has_noise_column:
        return draft
    if is_rough or draft.kind not in (None, "fuzzy"):  # an outlier's row is empty
        # A missing value in such a column must be refused before the column is gone.
        numeric_matrix(draft.data, "the partition", draft.arguments.get("ids"), names)
        return without_columns(draft, outliers)
    return _with_noise(draft, outliers)


def _with_noise(draft: Draft, labels: list[Any]) -> Draft:
    """A fuzzy draft in which the weights of these labels are noise."""
    names = draft.arguments["clusters"]
    noise = unused_name(OUTLIER, names)
    draft = with_columns_renamed(draft, [noise if name in labels else name for name in names])
    return draft._replace(kind="fuzzy").given(noise=noise)


def with_columns_renamed(draft: Draft, names: list[Any]) -> Draft:
    """Columns that get one name become one."""
    place = {name: column for column, name in enumerate(dict.fromkeys(names))}
    data = draft.data @ one_hot(np.array([place[name] for name in names]), len(place))
    data = data.minimum(1) if draft.kind == "rough" else data
    return draft._replace(data=data).given(clusters=list(place))
