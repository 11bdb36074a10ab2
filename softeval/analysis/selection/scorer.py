"""A measure as a scorer for scikit-learn's model selection."""

import math
from dataclasses import dataclass
from typing import Any

from softeval.analysis.requests import Measure, Request, one_seed, only_cell, parse_request
from softeval.analysis.selection.held_out import check_usable_as_data, held_out_fit
from softeval.analysis.selection.soundness import unsound_cells
from softeval.errors import InputError, warn
from softeval.inputs.data import is_precomputed
from softeval.measures.door.admission import Door
from softeval.results import value_of


@dataclass(frozen=True, eq=False, repr=False)
class _Scorer:
    """It holds the measure and not its name, which a worker process may not know."""

    request: Request
    seed: int

    def __call__(self, estimator: Any, X: Any, y: Any = None) -> float:
        request, info = self.request, self.request.info
        if y is None and info.n_partitions == 2:
            raise InputError(f"{info.name} needs the reference; call fit(X, y)")
        if info.needs_data:
            check_usable_as_data(estimator, X, is_precomputed(request.options))
        fit = held_out_fit(estimator, X)
        reference = y if info.n_partitions == 2 else None
        data = fit.data_for_indices(X) if info.needs_data else None
        # scikit-learn splits X and y alike, so the ids of a pandas index add nothing.
        case = Door(reference, "position").admit(fit.partition, data)
        cells = request.cells(case, self.seed)
        value = value_of(only_cell("a scorer", cells))
        for column, why in unsound_cells(request, cells, case.candidate, case.reference).items():
            warn(f"{column} is {value:.4g} but cannot win, since {why}; the score is -inf")
            return -math.inf
        return value if info.greater_is_better else -value

    def __repr__(self) -> str:
        return f"make_scorer({self.request.text!r})"


def make_scorer(measure: Measure = "rand_index", *, rng: Any = 0, **options: Any) -> _Scorer:
    """Turn a measure into ``scoring=`` for ``GridSearchCV`` and ``cross_val_score``.

    The scorer compares y with the partition that the fitted estimator gives X. Distances are
    negated, so that greater is better. An estimator that cannot predict is fitted anew to X. So is
    a soft one that predicts only labels.

    With precomputed distances or affinities, X relates the test objects to the training objects.
    Unless the estimator can predict, each test object takes the result of its nearest training
    object, and equally near ones vote. For DBSCAN that is a core object within ``eps``, or else the
    object is noise; for affinity propagation it is an exemplar. Cross-validation cuts such a matrix
    correctly only for estimators with scikit-learn's ``pairwise`` tag. For others, such as
    ``AgglomerativeClustering``, fit on ``D[train][:, train]`` and call the scorer on
    ``D[test][:, train]``.

    A measure that needs no reference needs no y. One that needs the data gets X as the clusterer
    of a pipeline does, so use it only on a grid that leaves the earlier steps alone.

    An unsound score, such as that of a core without most of the objects, is -inf with a warning,
    so that no mean over the folds lets it win.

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
    if not request.names_a_winner(request.text):
        raise InputError(
            f"{request.text} describes a partition and ranks nothing, so it cannot be a score; "
            "use another measure, such as pair_correlation"
        )
    request.check_one_number("a scorer")
    return _Scorer(request, one_seed(rng))
