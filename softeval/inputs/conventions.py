"""What a bare matrix is taken for: its kind, and whether its objects are in rows or columns."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from softeval.arrays import Sparse, column_sums, row_lengths, row_sums
from softeval.errors import InputError, shown
from softeval.inputs.drafts import Choices, Draft
from softeval.inputs.missing import SECOND_MATRICES, WITH_GAPS, rows_with_gaps
from softeval.inputs.plain import SAMPLE, has_fractions, plain_array
from softeval.inputs.tables.columns import is_table
from softeval.inputs.tables.headers import joined_name, parse_set
from softeval.partitions.checks.matrices import as_array, numeric_matrix, weight_matrix
from softeval.partitions.checks.names import is_hashable
from softeval.partitions.checks.row_sums import all_sum_to_one, sums_to_one
from softeval.partitions.ids import name_key

# A matrix this many times wider than tall is more likely transposed than not.
_SUSPICIOUSLY_WIDE = 10
# With fewer objects, any shape is ordinary.
_FEWEST_TO_DOUBT = 8


def guess_kind(draft: Draft, choices: Choices) -> str:
    """Apply the conventions, or say why none holds."""
    data = draft.data
    if data.ndim == 1 or (data.ndim == 2 and data.shape[1] == 1):
        return "hard"
    head = data[:SAMPLE] if type(data) is np.ndarray and data.dtype.kind == "f" else None
    if head is not None and all_sum_to_one(head) and has_fractions(head):
        return "fuzzy"  # its class checks the other rows
    matrix = weight_matrix(data, "the partition", *map(draft.arguments.get, ("ids", "clusters")))
    values = matrix.values
    if are_sets(values):
        if choices.transpose is None:
            _refuse_odd_shape(values, is_dense=not sparse.issparse(data), names=matrix.columns)
        return "rough"
    is_bare = "columns" not in draft.notes
    matrix.refuse_sums(
        ~sums_to_one(values),
        row_sums(values),
        ', not 1, so the kind is unclear; use kind="possibilistic" for possibility degrees, '
        "noise=True if the rest is noise, normalize=True to rescale the rows, "
        'kind="rough" for upper approximations, or '
        + ('layout="image" for a mask' if is_bare else "name= to pick a column of labels"),
    )
    return "fuzzy"


def refuse_sets_as_clusters(draft: Draft, choices: Choices) -> None:
    """Taken for memberships, the masses on ``a,b`` would make a third cluster beside a and b."""
    names = draft.arguments.get("clusters")
    if names is None or not draft.is_bare or choices.kind is not None or choices.has_focal:
        return
    if braced := next(filter(parse_set, names), None):  # as in a transposed table
        raise InputError(
            f"{shown(braced)} is a set of clusters; give masses with a row for each object and a "
            'column for each set, or use kind="fuzzy" if it is the name of a cluster'
        )
    if joined := joined_name(dict.fromkeys(map(name_key, names))):
        raise InputError(
            f"{shown(joined)} may be a set of clusters; if it is, write the sets as in {{a}} and "
            '{a,b}, and if it is one cluster, use kind="fuzzy" or the kind that fits'
        )


def are_sets(weights: Sparse) -> bool:
    """Whether the weights are 0 and 1, with several ones in some row."""
    return bool((weights.data == 1).all() and (row_lengths(weights) > 1).any())


def _refuse_odd_shape(ones: Sparse, is_dense: bool, names: Sequence[Any]) -> None:
    """Refuse a 0/1 matrix that may be a mask, be transposed, or hold the labels of several runs."""
    n, k = ones.shape
    is_on_its_side = k >= _SUSPICIOUSLY_WIDE * n and column_sums(ones).all()
    if is_on_its_side or (is_dense and not isinstance(names[0], str) and _may_be_a_mask(ones)):
        raise InputError(
            f"this 0/1 matrix has {n} rows and {k} columns; use transpose=False if the objects are "
            'in rows, transpose=True if they are in columns, or layout="image" if it is a mask'
        )
    # Runs that agree give rows of zeros and rows of ones. Few objects are in no cluster or in all.
    n_zeros, n_ones = (np.count_nonzero(row_lengths(ones) == count) for count in (0, k))
    could_be_runs = is_dense and isinstance(names[0], str) and n >= _FEWEST_TO_DOUBT
    if could_be_runs and min(n_zeros, n_ones) > 0 and n_zeros + n_ones > n / 2:
        raise InputError(
            "most rows are all 0 or all 1, so each column may hold the labels of a run; pick one, "
            f'as in columns={shown(names[0])}, or use kind="rough" if each is a cluster'
        )


def _may_be_a_mask(ones: Sparse) -> bool:
    """A mask has many columns, or neighbouring ones that are equal."""
    n, k = ones.shape
    # In a rough partition, most objects are in a cluster and in few others.
    is_plainly_rough = k <= n and ones.nnz <= 3 * n and (row_lengths(ones) > 0).mean() > 0.75
    if n < _FEWEST_TO_DOUBT or k < 4 or is_plainly_rough:
        return False
    n_repeats = np.count_nonzero(column_sums(abs(ones[:, 1:] - ones[:, :-1])) == 0)
    return bool(k >= max(n / 2, _FEWEST_TO_DOUBT) or 2 * n_repeats >= k)


def surplus_columns(weights: Any) -> list[int]:
    """The columns without any one of which the rows of fractions would sum to 1."""
    if weights.shape[1] < 3 or all_sum_to_one(weights):
        return []
    with np.errstate(all="ignore"):
        rests = weights.sum(axis=1, keepdims=True) - weights
    hopeful = np.flatnonzero((np.abs(rests - 1) < 0.1).all(axis=0))
    others = {int(place): np.delete(weights, place, axis=1) for place in hopeful[-10:]}
    return [place for place, rest in others.items() if all_sum_to_one(rest) and has_fractions(rest)]


def labels_in_one_row(data: Any, choices: Choices, notes: Mapping[str, str]) -> Any:
    """The only row, if it repeats whole numbers or words. MATLAB's vectors are often rows."""
    if isinstance(data, list) and len(data) == 1 and isinstance(data[0], list | np.ndarray):
        data = as_array(data, "the partition")
    is_bare = isinstance(data, np.ndarray) or (notes.get("header") == "none" and is_table(data))
    if not is_bare or data.ndim != 2 or len(data) != 1 or data.shape[1] < 3:
        return None
    unset = (choices.layout, choices.all_ids, choices.transpose, choices.noise)
    tells_layout = choices.picks_columns or any(option is not None for option in unset)
    if tells_layout or choices.normalize or choices.has_focal or choices.kind not in (None, "hard"):
        return None
    row = np.asarray(data)[0]
    is_whole = row.dtype.kind in "iufOU" and not has_fractions(row)
    are_labels = is_whole and all(map(is_hashable, row)) and len(set(row.tolist())) < len(row)
    return row if are_labels else None


def oriented(draft: Draft, choices: Choices) -> Draft:
    """The draft with a row for each object."""
    data = plain_array(draft.data)
    if choices.layout == "image" or (data.ndim != 2 and not choices.transpose):
        return draft
    if choices.transpose and (data.ndim != 2 or {"focal", "noise"} & draft.arguments.keys()):
        raise InputError("transpose=True applies to a plain matrix only; leave it out")
    is_wide = choices.transpose is None and 0 < data.shape[0] < data.shape[1]
    if choices.transpose or (is_wide and _lies_on_its_side(data, draft, choices)):
        return _transposed(draft).noting(transposed="the objects are in columns")
    if draft.kind in (None, "fuzzy") and "columns" not in draft.notes and not choices.noise:
        _refuse_surplus_column(data, choices)
    return draft


def _lies_on_its_side(data: Any, draft: Draft, choices: Choices) -> bool:
    """Whether the columns sum to 1 and the rows do not. Where sums cannot tell, the user must."""
    if draft.is_bare and draft.kind in (None, "fuzzy"):
        allows_gaps = choices.missing in WITH_GAPS
        complete = data[:, ~rows_with_gaps(plain_array(data.T))] if allows_gaps else data
        values = numeric_matrix(complete, "the partition").values
        if sums_to_one(values.T.tocsr()).all() and not sums_to_one(values).all():
            return bool(values.shape[0] < values.shape[1])
    # These kinds have no row sums that would reveal a transposed matrix.
    is_rescaled = choices.normalize and draft.kind == "fuzzy"
    has_any_sums = is_rescaled or draft.kind in ("possibilistic", "rough")
    is_unnamed = not sparse.issparse(data) and (draft.is_bare or "part" in draft.notes)
    if has_any_sums and is_unnamed and data.shape[1] >= _SUSPICIOUSLY_WIDE * data.shape[0]:
        raise InputError(
            f"the matrix has {data.shape[0]} rows and {data.shape[1]} columns; use transpose=True "
            "if the objects are in columns, or transpose=False if they are in rows"
        )
    return False


def _transposed(draft: Draft) -> Draft:
    """The header of a transposed table names the objects, unless it is pandas' default."""
    implied, header = draft.arguments, draft.arguments.get("clusters")
    is_default = header is None or all(str(name) == str(place) for place, name in enumerate(header))
    matrices = {name: plain_array(implied[name]).T for name in SECOND_MATRICES if name in implied}
    names = {"ids": None if is_default else header, "clusters": implied.get("ids")}
    return draft._replace(
        data=plain_array(draft.data).T, arguments=names | matrices, has_labelled_columns=False
    )


def _refuse_surplus_column(data: Any, choices: Choices) -> None:
    """Refuse a column beside the memberships, since no header shows that it can be left out."""
    is_floats = isinstance(data, np.ndarray) and data.dtype.kind == "f"
    if is_floats and len(data) > 2 and (surplus := surplus_columns(data[:SAMPLE])):
        others = "+".join(str(place) for place in range(data.shape[1]) if place != surplus[-1])
        advice = f"the rows sum to 1 without column {surplus[-1]}; use columns={shown(others)}"
        every = "+".join(map(str, range(data.shape[1])))
        or_all = f", or columns={shown(every)} to rescale them all" if choices.normalize else ""
        raise InputError(advice + or_all)
