"""A data set that holds distances is refused wherever it would be read as features."""

import inspect
from collections.abc import Iterable
from pathlib import Path

from softeval.analysis.requests import Request, blaming
from softeval.analysis.selection.fit_data import check_fit_data
from softeval.errors import shown
from softeval.inputs.data import as_data, as_features
from softeval.inputs.objects.pipelines import steps_of
from softeval.study.spec.runs import Fit, Run


def check_square_datasets(runs: Iterable[Run], requests: Iterable[Request], folder: Path) -> None:
    """Check, before any fit, that each algorithm and index takes the data for what they are."""
    indices = [request for request in requests if request.info.needs_data]
    for run in {(run.dataset.name, run.algorithm.name): run for run in runs}.values():
        dataset, work = run.dataset, run.work
        if dataset.features.shape[0] != dataset.features.shape[1]:
            continue
        X = dataset.features if dataset.holds_distances else as_features(dataset.features)
        with blaming(f"{shown(run.algorithm.name)} on {shown(dataset.name)}"):
            if isinstance(work, Fit):
                check_fit_data(model := work.recipe.build(folder), X)
                if len(steps_of(model)) > 1:  # the indices read what its last step saw
                    continue
            for request in indices if dataset.holds_distances else ():
                parameters = inspect.signature(request.info.function).parameters.values()
                defaults = {parameter.name: parameter.default for parameter in parameters}
                with blaming(request.text):
                    as_data(X).array(defaults | dict(request.options))
