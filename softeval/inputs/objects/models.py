"""What a fitted model holds, or predicts for new data."""

from typing import Any

import numpy as np

from softeval.errors import InputError
from softeval.partitions.base import Partition
from softeval.partitions.checks.names import index_ids


def is_model(obj: Any) -> bool:
    """Whether this is an estimator in the manner of scikit-learn."""
    # A table answers to the names of its columns, and a plugin's kind may be fitted too.
    is_data = isinstance(obj, Partition) or hasattr(obj, "__array__")
    return not is_data and (hasattr(obj, "fit") or hasattr(obj, "partition_"))


def result_of(model: Any, X: Any) -> Any:
    """A partition, a matrix, or an object whose fields hold the result."""
    if isinstance(model, type):
        raise InputError(f"{model.__name__} is a class; give a fitted model")
    data = X
    model, X = _innermost(model, data)
    name, own = type(model).__name__, getattr(model, "partition_", None)
    if isinstance(own, Partition):
        if X is not None and hasattr(model, "predict_partition"):
            return _called(model, "predict_partition", X)
        return _of_training_data(own, own.n_objects, name, X)
    labels: Any = getattr(model, "labels_", None)
    if np.ndim(labels) == 1 and np.asarray(labels).dtype.kind == "i" and np.min(labels) < -1:
        # HDBSCAN marks infinite and missing data by -2 and -3.
        return _of_training_data({"labels_": np.maximum(labels, -1)}, len(labels), name, X)
    predictor = next((m for m in ("predict_proba", "predict") if hasattr(model, m)), None)
    if X is not None and predictor is not None and not _is_transductive(model):
        field = "labels_" if predictor == "predict" else "memberships"
        ids = index_ids(data)
        has_ids = ids is not None and ids.is_unique
        return {field: _called(model, predictor, X), "ids": ids if has_ids else None}
    return model if labels is None else _of_training_data(model, len(labels), name, X)


def places_new_objects(model: Any) -> bool:
    """Whether a fitted model can give a partition of data that it has not seen."""
    model = _innermost(model, None)[0]
    predicts = any(hasattr(model, m) for m in ("predict_partition", "predict_proba", "predict"))
    return predicts and not _is_transductive(model)


def _is_transductive(model: Any) -> bool:
    """The models of soft-clustering have predict_proba, but refuse to apply it to any data."""
    return getattr(model, "_supports_out_of_sample", True) is False


def no_result(model: Any) -> InputError:
    """Why a model's fields hold no partition."""
    name = type(model).__name__
    if any(field.endswith("_") for field in getattr(model, "__dict__", ())):
        return InputError(
            f"this {name} keeps no partition; give its data, as in as_partition(model, X=X)"
        )
    return InputError(f"this {name} holds no partition; fit it first")


def _innermost(model: Any, X: Any) -> tuple[Any, Any]:
    """The clusterer inside searches and pipelines, and the data as they reach it."""
    if hasattr(model, "best_estimator_"):
        return _innermost(model.best_estimator_, X)
    if hasattr(model, "cv_results_"):
        raise InputError(f"this {type(model).__name__} kept no model; search with refit=True")
    if hasattr(model, "named_steps"):
        for _, step in model.steps[:-1]:
            if X is not None and step not in (None, "passthrough"):
                X = _called(step, "transform", X) if _changes_new_data(step) else X
        return _innermost(model.steps[-1][1], X)
    return model, X


def _changes_new_data(step: Any) -> bool:
    """A resampler acts only while a pipeline is fitted."""
    return not hasattr(step, "fit_resample")


def _called(model: Any, method: str, X: Any) -> Any:
    name = type(model).__name__
    if not hasattr(model, method):
        raise InputError(f"{name} has no {method} for X=; leave X out for the fitted partition")
    try:
        return getattr(model, method)(X)
    except ValueError as error:
        raise InputError(f"{name}.{method}(X) failed: {' '.join(str(error).split())}") from error


def _of_training_data(result: Any, n_objects: int, name: str, X: Any) -> Any:
    n_rows = n_objects if X is None else len(X) if isinstance(X, list) else np.shape(X)[0]
    if n_rows != n_objects:
        raise InputError(
            f"{name} cannot assign new objects: it was fitted on {n_objects}, and X has {n_rows} "
            "rows; leave X out for the fitted partition"
        )
    return result
