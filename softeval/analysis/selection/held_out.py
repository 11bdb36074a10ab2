"""The partition that a fitted estimator gives the test objects of a cross-validation."""

from typing import Any

import numpy as np
from scipy import sparse

from softeval.analysis.selection.fitting import Fit
from softeval.errors import InputError
from softeval.inputs.conversion import as_partition
from softeval.inputs.distances import DISTANCE_OPTIONS
from softeval.inputs.objects.models import places_new_objects
from softeval.inputs.objects.pipelines import (
    innermost,
    says_precomputed,
    sees_pairs,
    steps_of,
    takes_pairs,
)
from softeval.partitions.base import HardPartition, Partition


def held_out_fit(estimator: Any, X: Any) -> Fit:
    """Predict if possible. Or else fit anew to features, and look up precomputed values."""
    first, model = steps_of(estimator)[0], steps_of(estimator)[-1]
    # AffinityPropagation has a predict, which refuses precomputed affinities.
    is_refusing = hasattr(model, "cluster_centers_indices_") and takes_pairs(model)
    if places_new_objects(model) and not is_refusing:
        return Fit(as_partition(estimator, X=X), estimator)
    if not (takes_pairs(first) or takes_pairs(model)):
        return _refitted(estimator, X)
    fitted, shape = as_partition(model), np.shape(X)
    if shape[1:] != (fitted.n_objects,):
        if takes_pairs(first) and (len(shape) != 2 or shape[0] != shape[1]):
            raise InputError(
                f"X has the shape {shape}, not a column for each of the {fitted.n_objects} "
                f"training objects; {type(first).__name__} needs scikit-learn's pairwise tag, "
                "or cross-validation splits only the rows of a precomputed matrix"
            )
        return _refitted(estimator, X)  # features, or the pairs among the test objects
    return Fit(_from_pairs(model, fitted, innermost(estimator, X)[1]), estimator)


def _from_pairs(model: Any, fitted: Partition, X: Any) -> Partition:
    """For data that relate each test object to the training objects, as they reach the model."""
    if not takes_pairs(model):  # an earlier step has made features of the pairs
        return _refitted(model, X).partition
    X = sparse.csr_array(X, dtype=float) if sparse.issparse(X) else np.asarray(X, dtype=float)
    if X.shape[0] == X.shape[1] and _is_training_matrix(model, X):
        return fitted
    if X.shape[0] == X.shape[1] and _is_among_test_objects(model, X):
        return _refitted(model, X).partition
    return _of_nearest(model, fitted, X)


def check_usable_as_data(estimator: Any, X: Any, wants_pairs: bool) -> None:
    """Keep an index from reading precomputed values as features, or as those of other objects."""
    if not sees_pairs(estimator):
        return
    first = steps_of(estimator)[0]
    values = X.toarray() if sparse.issparse(X) else np.asarray(X, dtype=float)
    is_square = values.ndim == 2 and values.shape[0] == values.shape[1]
    if not (wants_pairs and is_square and _are_close(values, values.T)):
        raise InputError(
            f"{type(first).__name__} takes a precomputed X, which holds no features; use a "
            "measure with metric=precomputed, and score the objects that were fitted, as with "
            "cv=[(rows, rows)]"
        )


def _refitted(estimator: Any, X: Any) -> Fit:
    """The fitted partition is of other objects, even if they are as many as those of X."""
    from sklearn.base import clone

    model = clone(estimator, safe=False)
    model.fit(X)
    return Fit(as_partition(model), model)


def _takes_affinities(model: Any) -> bool:
    """The parameter `affinity` alone does not tell: some packages mean distances by it."""
    takes_graph = getattr(model, "affinity", None) == "precomputed_nearest_neighbors"
    if takes_graph or says_precomputed(model, *DISTANCE_OPTIONS):
        return False
    if says_precomputed(model, "kernel") or hasattr(model, "affinity_matrix_"):
        return True
    raise InputError(
        f"cannot tell whether {type(model).__name__} takes distances or affinities; give it a "
        'predict method, or the parameter metric="precomputed" or kernel="precomputed"'
    )


def _are_close(first: Any, second: Any) -> bool:
    if sparse.issparse(first):
        return not (abs(first - second) > 1e-6 * abs(first)).nnz
    return bool(np.allclose(first, second, rtol=1e-6, atol=0))


def _is_training_matrix(model: Any, X: Any) -> bool:
    """Whether X is what the model has kept of its input, but for the diagonal, which fits alter."""
    rows = getattr(model, "core_sample_indices_", np.arange(X.shape[0]))  # DBSCAN keeps only these
    kept = getattr(model, "affinity_matrix_", getattr(model, "components_", None))
    if kept is None or not len(rows) or np.shape(kept) != (len(rows), X.shape[1]):
        return False
    gaps = sparse.coo_array(X[rows] - (kept if sparse.issparse(kept) else np.asarray(kept)))
    return bool((abs(gaps.data[rows[gaps.row] != gaps.col]) <= 1e-12 * abs(X).max()).all())


def _is_among_test_objects(model: Any, X: Any) -> bool:
    """Whether the columns of a square matrix are the objects of its rows, not as many others."""
    diagonal, is_symmetric = X.diagonal(), _are_close(X, X.T)
    if is_symmetric and not diagonal.any() and not hasattr(model, "affinity_matrix_"):
        return True
    if _takes_affinities(model):
        largest = X.max(axis=1).toarray().ravel() if sparse.issparse(X) else X.max(axis=1)
        return is_symmetric and _are_close(largest, diagonal)
    if not sparse.issparse(X):  # whose diagonal may hold rounding errors
        return not diagonal.any() or (is_symmetric and _are_close(X.min(axis=1), diagonal))
    if not diagonal.any() and not is_symmetric and not hasattr(model, "components_"):
        raise InputError(
            "cannot tell whether the columns of this sparse, square X are the training objects or "
            "those of its rows; give a dense matrix, or folds of unequal size"
        )
    return is_symmetric and not diagonal.any()


def _nearest_pairs(X: Any, are_affinities: bool, reach: float) -> tuple[Any, Any]:
    """The row and column of each row's best entries. A sparse matrix omits the distant ones."""
    values = X.data if sparse.issparse(X) else X
    if np.isnan(values).any():
        raise InputError("the precomputed X holds NaN; give a value for each pair")
    if not sparse.issparse(X):
        rows, columns = np.nonzero((np.max if are_affinities else np.min)(X, 1, keepdims=True) == X)
        X = sparse.coo_array((X[rows, columns], (rows, columns)), shape=X.shape)
    X = X.tocoo()
    costs, least = -X.data if are_affinities else X.data, np.full(X.shape[0], np.inf)
    np.minimum.at(least, X.row, costs)
    is_nearest = (costs == least[X.row]) & (costs <= reach) & (costs < np.inf)
    if are_affinities and values.min(initial=0) >= 0:
        is_nearest &= costs < 0  # an affinity of 0 is no link
    return X.row[is_nearest], X.col[is_nearest]


def _of_nearest(model: Any, fitted: Partition, X: Any) -> Partition:
    """Each object takes the result of its nearest training object, by the model's own rules."""
    # DBSCAN attaches objects to core objects only, and AffinityPropagation to exemplars.
    anchors = getattr(model, "cluster_centers_indices_", np.arange(fitted.n_objects))
    anchors = np.asarray(getattr(model, "core_sample_indices_", anchors), dtype=int)
    if not len(anchors):
        return HardPartition(np.full(X.shape[0], -1), outlier_label=-1)
    is_by_density = hasattr(model, "min_samples")
    uses_eps = is_by_density and getattr(model, "cluster_method", "dbscan") == "dbscan"
    reach = (uses_eps and getattr(model, "eps", None)) or getattr(model, "max_eps", np.inf)
    rows, columns = _nearest_pairs(X[:, anchors], _takes_affinities(model), reach)
    lonely = np.setdiff1d(np.arange(X.shape[0]), rows)
    if len(lonely) and not (is_by_density and isinstance(fitted, HardPartition)):
        raise InputError(
            f"row {lonely[0]} of the precomputed X links to no training object, so "
            f"{type(model).__name__} cannot place it; give a matrix with more neighbours"
        )
    # Equally near objects, such as the neighbours in a graph, vote by their hard labels.
    labels = fitted.harden("apart").labels[anchors[columns]]
    _, places, votes = np.unique([rows, labels], axis=1, return_inverse=True, return_counts=True)
    order = np.lexsort((-votes[places.ravel()], rows))
    winners = order[np.unique(rows[order], return_index=True)[1]]
    if not len(lonely):
        return fitted._take(anchors[columns[winners]], None)
    result = np.full(X.shape[0], -1)
    result[rows[winners]] = labels[winners]
    return HardPartition(result, outlier_label=-1)
