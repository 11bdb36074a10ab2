"""What a fitted model holds, or predicts for new data."""

import warnings
from collections.abc import Callable
from copy import deepcopy
from typing import Any

import numpy as np

from softeval.arrays import row_maxima
from softeval.errors import InputError
from softeval.inputs.drafts import Draft
from softeval.inputs.objects.fields import known_fields
from softeval.inputs.objects.pipelines import FITTED_INSTEAD, called, innermost, steps_of
from softeval.partitions.base import Partition
from softeval.partitions.checks.names import check_ids, index_ids
from softeval.partitions.ids import Ids
from softeval.partitions.regions import hardened

Reader = Callable[[Any], Partition]

_SOFT_PREDICTORS = ("predict_proba", "soft_predict", "predict_soft", "predict_memberships")
# Their transform gives the weights of topics. That of PCA and the like gives coordinates.
_TOPIC_MODELS = frozenset(["LatentDirichletAllocation", "NMF", "MiniBatchNMF"])
# Two fits to the same data may stop at memberships this far apart.
_REFIT_TOLERANCE = 0.01


def is_model(obj: Any) -> bool:
    """Whether this is an estimator in the manner of scikit-learn."""
    # A table answers to the names of its columns, and a plugin's kind may be fitted too.
    is_data = isinstance(obj, Partition) or hasattr(obj, "__array__")
    return not is_data and (hasattr(obj, "fit") or hasattr(obj, "partition_"))


def partition_of(model: Any, X: Any, read: Reader, wants_labels: bool = False) -> Partition:
    """The fitted partition, or that of the objects of X. ``read`` converts the model's result."""
    if isinstance(model, type):
        raise InputError(f"{model.__name__} is a class; give a fitted model")
    clusterer, seen = innermost(model, X)
    if X is None:
        return read(_kept(clusterer))
    if method := _placing_method(clusterer, wants_labels):
        partition = read(_predicted(clusterer, method, seen))
    else:
        partition = read(_kept(clusterer))
        if not _is_training_data(clusterer, partition, seen, read):
            raise _not_training_data(clusterer, partition.n_objects, count_rows(X))
    ids = ids_of_rows(X)
    return partition if ids is None or partition._checked_ids else partition._take(None, ids)


def count_rows(X: Any) -> int:
    """A sparse matrix has no length, and a list no shape."""
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)


def ids_of_rows(X: Any) -> Ids | None:
    """The index of a DataFrame, if it names each row once."""
    index = index_ids(X)
    is_usable = index is not None and index.is_unique and not index.to_flat_index().hasnans
    return check_ids(index, len(index)) if is_usable else None


def _kept(model: Any) -> Any:
    """A partition, or an object whose fields hold the result of the fit."""
    if isinstance(own := getattr(model, "partition_", None), Partition):
        return own
    labels: Any = getattr(model, "labels_", None)
    if np.ndim(labels) == 1 and np.asarray(labels).dtype.kind == "i" and np.min(labels) < -1:
        return {"labels_": np.maximum(labels, -1)}  # HDBSCAN marks unusable data by -2 and -3
    return model


def _placing_method(model: Any, wants_labels: bool = False) -> str | None:
    """The method that gives new objects a partition like the fitted one, if there is one."""
    if hasattr(model, "predict_partition") and not (wants_labels and hasattr(model, "predict")):
        return "predict_partition"
    # The models of soft-clustering have predict_proba, but refuse to apply it to any data.
    if getattr(model, "_supports_out_of_sample", True) is False:
        return None
    if wants_labels and hasattr(model, "predict"):
        return "predict"
    method = predictor_of(model)
    return None if method == "predict" and keeps_soft_result(model) else method


def _predicted(model: Any, method: str, X: Any) -> Any:
    result = called(model, method, X)
    if method == "predict_partition":
        return result
    if method == "transform":
        return _topic_shares(np.asarray(result, dtype=np.float64))
    return {"labels_" if method == "predict" and np.ndim(result) == 1 else "memberships": result}


def _is_training_data(model: Any, fitted: Partition, X: Any, read: Reader) -> bool:
    """Most models keep no record of their data, so the test is whether X gives the same fit."""
    from sklearn.base import clone

    if count_rows(X) != fitted.n_objects:
        return False
    if not hasattr(model, "fit"):  # a mere holder of a partition, like an array of labels
        return True
    if hasattr(model, "_was_fitted_to") and model._was_fitted_to(X):
        return True
    with warnings.catch_warnings(action="ignore"):  # those of the user's own fit, again
        try:
            copy = clone(model, safe=False)
            copy.fit(deepcopy(X))
            return _are_alike(fitted, read(_kept(copy)))
        except (ValueError, TypeError):
            return False


def _are_alike(one: Partition, other: Partition) -> bool:
    """Whether they group the objects alike and as firmly, whatever their clusters are called."""
    labels = np.array([hardened(partition._form).labels for partition in (one, other)])
    n_groups = {len(np.unique(own)) for own in labels} | {np.unique(labels, axis=1).shape[1]}
    first, second = (row_maxima(partition.memberships_view) for partition in (one, other))
    return len(n_groups) == 1 and np.allclose(first, second, rtol=0, atol=_REFIT_TOLERANCE)


def _not_training_data(model: Any, n_objects: int, n_rows: int) -> InputError:
    name, ways = type(model).__name__, "fit it to X"
    problem = f"{name} cannot assign new objects"
    if predictor_of(model) == "predict":
        problem = f"{name} keeps a soft partition, but its predict gives only labels"
        ways += ', or use as_partition(model, kind="hard", X=X) for those labels'
    sign = f"it was fitted on {n_objects} objects, and X has {n_rows} rows"
    if n_rows == n_objects:
        sign = "a new fit to X gives another partition, so X may not be its training data"
    return InputError(f"{problem}: {sign}; {ways}; {FITTED_INSTEAD}")


def _topic_shares(weights: Any) -> Draft:
    """The rows of NMF have no scale, and an object without any weight is in no cluster."""
    is_empty, names = ~weights.any(axis=1), {}
    if is_empty.any():
        names = {"clusters": [*range(weights.shape[1]), "noise"], "noise": "noise"}
        weights = np.column_stack([weights, is_empty])
    return Draft(weights / weights.sum(axis=1, keepdims=True), "fuzzy", names)


def predictor_of(model: Any) -> str | None:
    """The name of the method that tells most about new objects."""
    model = steps_of(model)[-1]
    if any(cls.__name__ in _TOPIC_MODELS for cls in type(model).__mro__):
        return "transform"
    return next((name for name in (*_SOFT_PREDICTORS, "predict") if hasattr(model, name)), None)


def keeps_soft_result(model: Any) -> bool:
    if isinstance(own := getattr(model, "partition_", None), Partition):
        return own.kind != "hard"
    return any(field.kind != "hard" for field in known_fields(model).values())


def places_new_objects(model: Any) -> bool:
    """Whether a fitted model can give a partition like its own of data that it has not seen."""
    return _placing_method(steps_of(model)[-1]) is not None


def no_result(model: Any) -> InputError:
    """Why a model's fields hold no partition."""
    name = type(model).__name__
    if not any(field.endswith("_") for field in getattr(model, "__dict__", ())):
        return InputError(f"this {name} holds no partition; fit it first")
    way_out = "give its data, as in as_partition(model, X=X)"
    way_out = way_out if predictor_of(model) else "give a clusterer, a mixture or a topic model"
    return InputError(f"this {name} keeps no partition; {way_out}")
