"""A data set of OpenML as a table, through scikit-learn, which caches the download."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import datasets

from softeval.errors import InputError
from softeval.study.generated import check_size


def fetch_table(number: int, label: str | None) -> tuple[pd.DataFrame, str]:
    """The table, and the name of its column of classes."""
    try:
        found = datasets.fetch_openml(data_id=number, target_column=label or "default-target")
    except Exception as error:  # the network, the server and the parser each have their own
        raise InputError(f"cannot fetch OpenML's data set {number}: {error}") from error
    if len(found.target_names) != 1:
        raise InputError(f"OpenML's data set {number} has no single target; name one with label")
    data = found.data
    if sparse.issparse(data):
        check_size(*data.shape)
        data = pd.DataFrame(data.toarray(), columns=found.feature_names)
    (target,) = found.target_names
    return data.assign(**{target: np.asarray(found.target, dtype=object)}), target
