"""A measure as a scorer for scikit-learn's model selection."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Self

from softeval.analysis.requests import Measure, Request, one_seed, only_cell, parse_request
from softeval.analysis.selection.held_out import check_usable_as_data, held_out_fit
from softeval.analysis.selection.soundness import Soundness
from softeval.errors import InputError, check_choice, warn
from softeval.inputs.alignment import ALIGNMENTS
from softeval.inputs.data import is_precomputed
from softeval.inputs.objects.models import ids_of_rows
from softeval.measures.door.admission import Door
from softeval.results import value_of


@dataclass(eq=False, repr=False)
class _Scorer:
    """It holds the measure and not its name, which a worker process may not know."""

    request: Request
    seed: int
    align: str
    ignore_label: Hashable
    # As in `set_score_request`.
    weights_alias: bool | str | None = None

    def __call__(self, estimator: Any, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        request, info = self.request, self.request.info
        if y is None and info.n_partitions == 2:
            raise InputError(f"{info.name} needs the reference; call fit(X, y)")
        if y is None and self.ignore_label is not None:
            raise InputError("ignore_label= is a label of the reference; call fit(X, y)")
        if info.needs_data:
            check_usable_as_data(estimator, X, is_precomputed(request.options))
        fit = held_out_fit(estimator, X)
        reference = y if info.n_partitions == 2 or self.ignore_label is not None else None
        data = fit.data_for_indices(X) if info.needs_data else None
        door = Door(reference, self.align, sample_weight, self.ignore_label)
        ids = None if self.align == "position" else ids_of_rows(X)
        case = door.admit(fit.partition if ids is None else fit.partition._take(None, ids), data)
        cells = request.cells(case, self.seed)
        value = value_of(only_cell("a scorer", cells))
        for column, why in Soundness(case).reasons(request, cells).items():
            warn(f"{column} is {value:.4g} but cannot win, since {why}; the score is -inf")
            return -math.inf
        return value if info.greater_is_better else -value

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Say whether metadata routing is to pass the weights, or give their other name."""
        from sklearn import get_config

        if not get_config()["enable_metadata_routing"]:
            raise InputError(
                "set_score_request needs sklearn.set_config(enable_metadata_routing=True)"
            )
        self.weights_alias = sample_weight
        return self

    def get_metadata_routing(self) -> Any:
        """Until `set_score_request` is called, routing refuses weights and never drops them."""
        from sklearn.utils.metadata_routing import MetadataRequest

        wanted = MetadataRequest(owner=repr(self))
        wanted.score.add_request(param="sample_weight", alias=self.weights_alias)
        return wanted

    def _accept_sample_weight(self) -> bool:
        """Without routing, a search calls this on each scorer in a dict, and has no other way."""
        return True

    def __repr__(self) -> str:
        return f"make_scorer({self.request.text!r})"


def make_scorer(
    measure: Measure = "rand_index",
    *,
    rng: Any = 0,
    align: str | None = None,
    ignore_label: Hashable = None,
    **options: Any,
) -> _Scorer:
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

    The scorer takes ``sample_weight=`` when it is called. With scikit-learn's metadata routing,
    ask for the weights with ``scorer.set_score_request(sample_weight=True)``. Without routing,
    scikit-learn passes them to a scorer only in ``GridSearchCV.fit(X, y, sample_weight=w)`` and
    its like. An estimator that the scorer fits anew gets no weights.

    Parameters
    ----------
    measure
        A measure as text. Of one with several parts, name one, as in ``"transport.d1"``.
    rng
        A seed or a NumPy generator, for the measures that draw. Every call uses the same seed.
    align
        How objects are matched; see `align`. The default is "position", since scikit-learn splits
        X, y and the weights alike.
    ignore_label
        The label in y of the objects that are not scored. They are still fitted.
    **options
        More options of the measure.

    Examples
    --------
    >>> from sklearn.cluster import KMeans
    >>> X, y = [[0], [1], [8], [9]], ["a", "a", "b", "b"]
    >>> make_scorer("rand_index")(KMeans(2, random_state=0).fit(X), X, y)
    1.0
    """
    if "sample_weight" in options:
        raise InputError(
            "each fold has other objects, so give sample_weight to fit(X, y, sample_weight=...) "
            "or to the scorer's call, and not to make_scorer"
        )
    align = "position" if align is None else align
    check_choice("align", align, ALIGNMENTS)
    request = parse_request(measure, options)
    if not request.names_a_winner(request.text):
        raise InputError(
            f"{request.text} describes a partition and ranks nothing, so it cannot be a score; "
            "use another measure, such as pair_correlation"
        )
    request.check_one_number("a scorer")
    return _Scorer(request, one_seed(rng), align, ignore_label)
