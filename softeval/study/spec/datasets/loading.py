"""From an entry of ``[[datasets]]`` to features and their reference partition."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import datasets, decomposition, preprocessing
from threadpoolctl import threadpool_limits

from softeval.analysis.requests import blaming
from softeval.arrays import Floats
from softeval.errors import InputError, check_count, shown
from softeval.inputs.alignment import ALIGNMENTS
from softeval.inputs.conversion import as_partition
from softeval.inputs.data import Data, as_data, as_features, matched_data
from softeval.inputs.drafts import Source
from softeval.measures.door.admission import Door
from softeval.measures.door.case import Case
from softeval.options import check_options
from softeval.partitions.base import HardPartition, Partition
from softeval.study.spec.datasets.classes import LABEL_KEYS, ignored_label, label_options
from softeval.study.spec.datasets.files import FILE_KEYS, DataTable, read_table, reading
from softeval.study.spec.datasets.generated import blobs, butterfly
from softeval.study.spec.datasets.openml import fetch_table
from softeval.study.spec.datasets.tables import FEATURE_KEYS, TABLE_KEYS, from_table
from softeval.study.spec.datasets.weighing import WEIGHING_KEYS, Rows, weight_column, weights_of
from softeval.study.spec.fields import Fields, is_kind, offer

_SHIPPED = ("iris", "wine", "breast_cancer", "digits")
_GENERATED: dict[str, Any] = {"blobs": blobs, "butterfly": butterfly}
_SCALERS = {"standard": preprocessing.StandardScaler, "minmax": preprocessing.MinMaxScaler}
_SOURCES = ("builtin", "path", "openml", "X")
_KEYS = (
    "name",
    *_SOURCES,
    "y",
    "params",
    *FILE_KEYS,
    *TABLE_KEYS,
    *WEIGHING_KEYS,
    "n_clusters",
    "scale",
    "pca",
)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Without labels, ``reference`` is one class that only carries the objects' ids."""

    name: str
    features: Floats
    reference: Partition
    origin: str
    has_labels: bool
    # What an estimator is asked for.
    n_clusters: int | None
    # Whether the "features" look like the distances among the objects, which only some can read.
    holds_distances: bool = False
    # Only the scores heed these two. The weights are in the order of the features.
    weights: Floats | None = None
    ignore_label: Hashable = None
    # For saved partitions whose algorithm does not say.
    align: str | None = None
    # The number of classes, among which the ignored label is not.
    n_classes: int | None = None
    # What the weights and the ignored label do to the scores, in words.
    weighing: str = ""

    def counted(self) -> Case:
        """The reference against itself, on the objects that the scores count."""
        door = Door(self.reference, "position", self.weights, self.ignore_label)
        return door.admit(self.reference)


def load_dataset(name: str | None = None, **keys: Any) -> tuple[Floats, Any]:
    """Return the features and the reference partition of a data set, as a study would use them.

    The partition is None for a data set without labels. It holds all objects, even those that
    ``sample_weight`` or ``ignore_label`` would leave out of the scores.

    Parameters
    ----------
    name
        "iris", "wine", "breast_cancer", "digits", "blobs" or "butterfly".
    **keys
        The other keys of ``[[datasets]]``, such as ``path``, ``label``, ``scale`` and ``pca``.

    Examples
    --------
    >>> X, classes = load_dataset("wine", scale="standard", pca=2)
    >>> X.shape, classes
    ((178, 2), <HardPartition: 178 objects, 3 clusters>)
    """
    dataset = read_dataset({"name": name, **keys}, Path())
    return dataset.features, dataset.reference if dataset.has_labels else None


def read_dataset(entry: object, folder: Path) -> Dataset:
    """Load one entry. A relative path starts at ``folder``."""
    fields = Fields(entry, _KEYS)
    source = fields.one_of(*_SOURCES)
    if source != "X":
        fields.refuse(["y"], "a data set without X")
    if source == "X":
        name, steps, table = fields.name("data"), ["arrays"], fields.get("X")
        data, classes, rows = _from_arrays(fields)
    elif source == "path":
        fields.refuse(["params"], "a file")
        path = Path(fields.get("path", "a path"))
        name, steps = fields.name(path.stem), [path.name]
        with reading(path) as place:
            found = read_table(folder / path, fields, place)
            data, classes, rows = from_table(found, fields, steps)
        table = found.table
    elif source == "openml":
        fields.refuse(["params", *FILE_KEYS], "OpenML")
        number = check_count("openml", fields.get("openml", "a whole number"), 1)
        name, steps = fields.name(f"openml-{number}"), [f"OpenML {number}"]
        table, label = fetch_table(number, fields.get("label", "text"))
        data, classes, rows = from_table(DataTable(table, label, Source()), fields, steps)
    else:
        builtin = fields.get(source or "name", "text")
        values, classes, origin = _built_in(builtin, fields)
        name, steps, data = fields.name(builtin), [origin], Data(values)
        table, rows = None, Rows(len(values))
    data = _transformed(data, fields, steps)
    if isinstance(classes, HardPartition) and (n_outliers := (classes.labels < 0).sum()):
        steps.append(f"{n_outliers} outliers")
    n_clusters = None
    if "n_clusters" in fields:
        n_clusters = check_count("n_clusters", fields.get("n_clusters", "a whole number"))
        steps.append(f"n_clusters={n_clusters}")
    if classes is None:
        fields.refuse(["ignore_label"], "a data set without labels")
    weights, weights_origin = weights_of(fields, table, rows, data.ids, folder) or (None, None)
    one_class = HardPartition(np.zeros(len(data), dtype=int), ids=data.ids)
    dataset = Dataset(
        name=name,
        features=np.ascontiguousarray(data.values, dtype=float),
        reference=one_class if classes is None else classes,
        origin=", ".join(steps),
        has_labels=classes is not None,
        n_clusters=n_clusters,
        holds_distances=data.looks_like_distances,
        weights=weights,
        ignore_label=ignored_label(fields),
        align=fields.choice("align", ALIGNMENTS),
        n_classes=None if classes is None else classes.n_clusters,
    )
    if weights is not None or dataset.ignore_label is not None:
        dataset = _with_weighing(dataset, weights_origin)
    return replace(dataset, n_clusters=n_clusters or dataset.n_classes)


def _with_weighing(dataset: Dataset, weights_origin: str | None) -> Dataset:
    case, label = dataset.counted(), dataset.ignore_label
    effects = [] if weights_origin is None else [f"are weighted by {weights_origin}"]
    if label is not None or case.n_left_out:
        causes = [] if label is None else [f"the label {shown(label)}"]
        causes += [] if weights_origin is None else ["the weight 0"]
        count = f"{case.n_left_out:,} of {len(dataset.features):,} objects"
        effects.append(f"leave out {count}, which have {' or '.join(causes)}")
    n_classes = dataset.n_classes if label is None else case.pair.reference.n_real_clusters
    return replace(dataset, n_classes=n_classes, weighing=f"the scores {' and '.join(effects)}")


def read_features(entry: object) -> tuple[Data, list[str]]:
    """Load the features of a file, which need not hold classes, and say what was done to them."""
    fields = Fields(entry, ("path", *FILE_KEYS, *FEATURE_KEYS, "sample_weight", "scale", "pca"))
    path = Path(fields.get("path", "a path"))
    with reading(path) as source:
        found = read_table(path, fields, source)
        steps = [] if found.label is None else [f"without the classes {shown(found.label)}"]
        data, _, _ = from_table(found, fields, steps, wants_classes=False)
        return _transformed(data, fields, steps), steps


def _from_arrays(fields: Fields) -> tuple[Data, Partition | None, Rows]:
    others = [key for key in FEATURE_KEYS if key not in ("features", "missing")]
    fields.refuse(["params", *FILE_KEYS, *others], "arrays")
    X, classes = fields.get("X"), None
    if (column := weight_column(X, fields)) is not None:
        X = X[[name for name in X.columns if name != column]]
    data = as_data(as_features(X) if fields.choice("features", ["all"]) else X)
    check_count("the number of rows of X", len(data), 2)
    rows, given_ids = Rows(len(data)), data.ids
    if "y" in fields:
        fields.choice("missing", ("error", "any", "label"))
        options, by = label_options(fields), fields.choice("align", ALIGNMENTS)
        with blaming("y"):
            data, classes = matched_data(data, as_partition(fields.get("y"), **options), by)
        if by != "position" and given_ids is not None and data.ids is not None:
            rows = rows._replace(places=data.ids.places_in(given_ids))
        classes = classes if data.ids is None else classes._take(None, data.ids)
    else:
        fields.refuse([*LABEL_KEYS, "missing"], "arrays without labels")
    # The columns of distances follow the objects too.
    values = data.array({"metric": "precomputed"} if data.looks_like_distances else {})
    data = Data(values.copy(), data.ids, looks_like_distances=data.looks_like_distances)
    return data, classes, rows


def _built_in(name: str | None, fields: Fields) -> tuple[Floats, Partition, str]:
    if name not in (known := [*_SHIPPED, *_GENERATED]):
        problem = f"no built-in data set is named {shown(name)}" if name else "there is no name"
        raise InputError(f"{problem}, and path or openml is not given; {offer(name, known)}")
    fields.refuse([*FILE_KEYS, *TABLE_KEYS], "a built-in data set")
    if name in _SHIPPED:
        fields.refuse(["params"], name)
        features, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
        return features, HardPartition(labels), f"scikit-learn's {name}"
    params = fields.get("params", "a table", default={})
    check_options(name, params, _GENERATED[name], skip=0)
    features, reference = _GENERATED[name](**params)
    return features, reference, ", ".join([name, *(f"{k}={v}" for k, v in params.items())])


def _transformed(data: Data, fields: Fields, steps: list[str]) -> Data:
    if "pca" not in fields and fields.get("scale") in (None, "none"):
        return data
    data.check_features()  # scaled distances would pass for features
    return replace(data, values=_scaled_and_reduced(data.values, fields, steps))


def _scaled_and_reduced(features: Floats, fields: Fields, steps: list[str]) -> Floats:
    scale = fields.choice("scale", ("none", *_SCALERS), "none")
    if scale != "none":
        features = _SCALERS[scale]().fit_transform(features)
        steps.append(f"{scale} scaling")
    pca, most = fields.get("pca", "a number"), min(features.shape)
    if pca is None:
        return features
    if not (1 <= pca <= most if is_kind(pca, "a whole number") else 0 < pca < 1):
        problem = f"pca = {pca} must be a number of components from 1 to {most}"
        raise InputError(f"{problem}, or a share of the variance between 0 and 1")
    steps.append(f"PCA {pca}")
    # With more threads the last digits would differ, and stored fits would not be recognised.
    with threadpool_limits(1):
        return np.asarray(decomposition.PCA(pca, svd_solver="full").fit_transform(features))
