"""What a fitted model holds, or predicts for new data."""

from typing import Any

import numpy as np

from softeval.errors import InputError
from softeval.inputs.drafts import Draft
from softeval.inputs.objects.fields import known_fields
from softeval.partitions.base import Partition
from softeval.partitions.checks.names import index_ids

_SOFT_PREDICTORS = ("predict_proba", "soft_predict", "predict_soft", "predict_memberships")
# Their transform gives the weights of topics. That of PCA and the like gives coordinates.
_TOPIC_MODELS = frozenset(["LatentDirichletAllocation", "NMF", "MiniBatchNMF"])


def is_model(obj: Any) -> bool:
    """Whether this is an estimator in the manner of scikit-learn."""
    # A table answers to the names of its columns, and a plugin's kind may be fitted too.
    is_data = isinstance(obj, Partition) or hasattr(obj, "__array__")
    return not is_data and (hasattr(obj, "fit") or hasattr(obj, "partition_"))


def result_of(model: Any, X: Any, wants_labels: bool = False) -> Any:
    """A partition, a matrix, or an object whose fields hold the result."""
    if isinstance(model, type):
        raise InputError(f"{model.__name__} is a class; give a fitted model")
    ids = index_ids(X)
    model, X = innermost(model, X)
    name, own = type(model).__name__, getattr(model, "partition_", None)
    if isinstance(own, Partition):
        if X is not None and hasattr(model, "predict_partition"):
            return _called(model, "predict_partition", X)
        return _of_training_data(own, own.n_objects, name, X)
    labels: Any = getattr(model, "labels_", None)
    if np.ndim(labels) == 1 and np.asarray(labels).dtype.kind == "i" and np.min(labels) < -1:
        # HDBSCAN marks infinite and missing data by -2 and -3.
        return _of_training_data({"labels_": np.maximum(labels, -1)}, len(labels), name, X)
    method = "predict" if wants_labels and hasattr(model, "predict") else predictor_of(model)
    if X is None or method is None or _is_transductive(model):
        return model if labels is None else _of_training_data(model, len(labels), name, X)
    result, ids = _called(model, method, X), ids if ids is not None and ids.is_unique else None
    if method == "transform":
        return _topic_shares(np.asarray(result, dtype=np.float64)).given(ids=ids)
    is_hard = method == "predict" and np.ndim(result) == 1
    if is_hard and not wants_labels and keeps_soft_result(model):
        raise InputError(
            f"{name} keeps a soft partition, but its predict gives only labels; leave X out for "
            'the fitted partition, or use kind="hard" for those labels'
        )
    return {"labels_" if is_hard else "memberships": result, "ids": ids}


def _topic_shares(weights: Any) -> Draft:
    """The rows of NMF have no scale, and an object without any weight is in no cluster."""
    is_empty, names = ~weights.any(axis=1), {}
    if is_empty.any():
        names = {"clusters": [*range(weights.shape[1]), "noise"], "noise": "noise"}
        weights = np.column_stack([weights, is_empty])
    return Draft(weights / weights.sum(axis=1, keepdims=True), "fuzzy", names)


def predictor_of(model: Any) -> str | None:
    """The name of the method that tells most about new objects."""
    model = innermost(model, None)[0]
    if any(cls.__name__ in _TOPIC_MODELS for cls in type(model).__mro__):
        return "transform"
    return next((name for name in (*_SOFT_PREDICTORS, "predict") if hasattr(model, name)), None)


def keeps_soft_result(model: Any) -> bool:
    return any(field.kind != "hard" for field in known_fields(model).values())


def places_new_objects(model: Any) -> bool:
    """Whether a fitted model can give a partition like its own of data that it has not seen."""
    model, method = innermost(model, None)[0], predictor_of(model)
    predicts = method is not None and (method != "predict" or not keeps_soft_result(model))
    return (predicts or hasattr(model, "predict_partition")) and not _is_transductive(model)


def _is_transductive(model: Any) -> bool:
    """The models of soft-clustering have predict_proba, but refuse to apply it to any data."""
    return getattr(model, "_supports_out_of_sample", True) is False


def no_result(model: Any) -> InputError:
    """Why a model's fields hold no partition."""
    name = type(model).__name__
    if not any(field.endswith("_") for field in getattr(model, "__dict__", ())):
        return InputError(f"this {name} holds no partition; fit it first")
    way_out = "give its data, as in as_partition(model, X=X)"
    way_out = way_out if predictor_of(model) else "give a clusterer, a mixture or a topic model"
    return InputError(f"this {name} keeps no partition; {way_out}")


def innermost(model: Any, X: Any) -> tuple[Any, Any]:
    """The clusterer inside searches and pipelines, and the data as they reach it."""
    if hasattr(model, "best_estimator_"):
        return innermost(model.best_estimator_, X)
    if hasattr(model, "cv_results_"):
        raise InputError(f"this {type(model).__name__} kept no model; search with refit=True")
    if hasattr(model, "named_steps"):
        for _, step in model.steps[:-1]:
            # A resampler acts only while a pipeline is fitted.
            is_idle = step in (None, "passthrough") or hasattr(step, "fit_resample")
            X = X if X is None or is_idle else _called(step, "transform", X)
        return innermost(model.steps[-1][1], X)
    return model, X


def _called(model: Any, method: str, X: Any) -> Any:
    name = type(model).__name__
    if not hasattr(model, method):
        raise InputError(f"{name} has no {method} for X=; leave X out for the fitted partition")
    try:
        return getattr(model, method)(X)
    except (ValueError, AttributeError) as error:
        raise InputError(f"{name}.{method}(X) failed: {' '.join(str(error).split())}") from error


def _of_training_data(result: Any, n_objects: int, name: str, X: Any) -> Any:
    n_rows = n_objects if X is None else len(X) if isinstance(X, list) else np.shape(X)[0]
    if n_rows != n_objects:
        raise InputError(
            f"{name} cannot assign new objects: it was fitted on {n_objects}, and X has {n_rows} "
            "rows; leave X out for the fitted partition"
        )
    return result
