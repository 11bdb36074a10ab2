"""A measure as a scorer for scikit-learn's model selection."""

from typing import Any

from softeval.analysis.held_out import held_out_partition
from softeval.analysis.requests import Measure, one_seed, parse_request
from softeval.errors import InputError
from softeval.inputs.alignment import aligned_forms
from softeval.results import value_of


class _Scorer:
    """A class, so that it can be pickled for worker processes."""

    def __init__(self, text: str, options: dict[str, Any], seed: int) -> None:
        self._text, self._options, self._seed = text, options, seed

    def __call__(self, estimator: Any, X: Any, y: Any = None) -> float:
        request = parse_request(self._text, self._options)
        candidate = held_out_partition(estimator, X)
        if y is None and request.info.n_partitions == 2:
            raise InputError(f"{request.info.name} needs the reference; call fit(X, y)")
        # scikit-learn splits X and y alike, so the ids of a pandas index add nothing.
        forms = aligned_forms(candidate if y is None else y, candidate, "position")
        value = value_of(request.one_number("a scorer", *forms, self._seed))
        return value if request.info.greater_is_better else -value

    def __repr__(self) -> str:
        return f"make_scorer({self._text!r})"


def make_scorer(measure: Measure = "rand_index", *, rng: Any = 0, **options: Any) -> _Scorer:
    """Turn a measure into ``scoring=`` for ``GridSearchCV`` and ``cross_val_score``.

    The scorer compares y with the partition that the fitted estimator gives X. Distances are
    negated, so that greater is better. An estimator that cannot predict is fitted anew to X.
    If X holds precomputed distances or affinities to the training objects, each object takes the
    result of the nearest one instead.

    Parameters
    ----------
    measure
        A measure as text. Of one with several parts, name one, as in ``"transport.d1"``.
    rng
        A seed or a NumPy generator, for the measures that draw. Every call uses the same seed.
    **options
        More options of the measure.

    Examples
    --------
    >>> from sklearn.cluster import KMeans
    >>> X, y = [[0], [1], [8], [9]], ["a", "a", "b", "b"]
    >>> make_scorer("rand_index")(KMeans(2, random_state=0).fit(X), X, y)
    1.0
    """
    request = parse_request(measure, options)
    if request.info.greater_is_better is None:
        raise InputError(f"{request.info.name} ranks nothing, so it cannot be a score")
    request.check_one_number("a scorer")
    return _Scorer(request.text, options, one_seed(rng))
