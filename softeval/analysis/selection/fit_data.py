"""Whether X is what an estimator takes it for, checked before any fit."""

from typing import Any

from scipy import sparse

from softeval.analysis.selection.fitting import is_function
from softeval.errors import InputError
from softeval.inputs.data import as_data, is_precomputed
from softeval.inputs.distances import DISTANCE_OPTIONS, check_distances_to_fit
from softeval.inputs.objects.pipelines import steps_of, takes_pairs


def check_fit_data(estimator: Any, X: Any) -> None:
    """Refuse distances, classes or ids as features, and distances that are not whole."""
    first = steps_of(estimator)[0]
    picks_columns = is_function(first) or hasattr(first, "transformers") or hasattr(first, "func")
    # Some estimators take a sparse graph of neighbours.
    if sparse.issparse(X) or picks_columns:
        return
    try:
        data = as_data(X)
    except InputError:  # an estimator may take text or gaps
        return
    if not takes_pairs(first):
        # Only these libraries' estimators are sure to say so if they take distances.
        is_known = type(first).__module__.partition(".")[0] in ("sklearn", "softeval")
        if is_known or not data.looks_like_distances:
            data.check_features()
    elif is_precomputed({name: getattr(first, name, None) for name in DISTANCE_OPTIONS}):
        check_distances_to_fit(data.pairs())
