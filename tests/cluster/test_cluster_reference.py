"""The results of other implementations, from fixed starts."""

import json
import warnings
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.datasets import load_iris, load_wine
from sklearn.preprocessing import minmax_scale, scale

from softeval import cluster
from softeval.cluster.points import Points

CASES = json.loads((Path(__file__).parent.parent / "data" / "clusterers.json").read_text())
IRIS, WINE = load_iris().data, load_wine().data
DATA = {
    "iris": IRIS,
    "iris_minmax": minmax_scale(IRIS),
    "wine_standardised": scale(WINE),
    "wine_minmax": minmax_scale(WINE),
}
MODELS = {
    "FCM": cluster.FuzzyCMeans,
    "noise": cluster.NoiseClustering,
    "PCM": cluster.PossibilisticCMeans,
    "PFCM": cluster.PossibilisticFuzzyCMeans,
    "RKM": cluster.RoughKMeans,
    "PRKM": cluster.PiRoughKMeans,
    "RGKM": cluster.RoughGaussianKMeans,
    "RDCM": cluster.DecisionTheoreticRoughCMeans,
    "TWCM": cluster.ThreeWayCMeans,
    "TWKM": cluster.ThreeWayKMedoids,
    "shadowed": cluster.ShadowedCMeans,
    "TWCK": cluster.CE3,
    "TWCS": lambda: cluster.CE3(clusterer="spectral"),
    "ECM": cluster.EvidentialCMeans,
    "EVCLUS": cluster.EVCLUS,
    "EK-NNclus": lambda: cluster.EKNNClus(shuffle=False),
    "3W-DBSCAN": cluster.ThreeWayDBSCAN,
}


def codes(sets):
    return sets @ (1 << np.arange(sets.shape[1]))


def digits(values):
    return "".join(str(int(value)) for value in values)


def upper(model):
    p = model.partition_
    return p.upper if p.kind == "rough" else p.core | p.fringe


def masses(model):
    """Objects x sets and the sets' codes, with the empty set whether it is used or not."""
    p = model.partition_
    used = codes(p.focal.toarray()).astype(int)
    listed = np.union1d(used, [0])
    return p.mass @ (used[:, None] == listed), listed


def typicalities(model):
    return model.typicalities_ if model.partition_.kind == "fuzzy" else model.partition_.degrees


SUMMARIES = {
    "objective": lambda m: m.objective_,
    "delta": lambda m: m.delta_,
    "gamma": lambda m: m.gamma_,
    "d0": lambda m: m.d0_,
    "n_sweeps": lambda m: m.n_iter_,
    "n_clusters": lambda m: m.n_clusters_,
    "medoids": lambda m: m.medoid_indices_,
    "labels": lambda m: digits(m.labels_),
    "membership_sums": lambda m: m.partition_.memberships()[:, : m.n_clusters].sum(axis=0),
    "typicality_sums": lambda m: typicalities(m).sum(axis=0),
    "lower_sizes": lambda m: m.partition_.lower.sum(axis=0),
    "upper_sizes": lambda m: m.partition_.upper.sum(axis=0),
    "core_sizes": lambda m: m.partition_.core.sum(axis=0),
    "fringe_sizes": lambda m: m.partition_.fringe.sum(axis=0),
    "sets": lambda m: digits(codes(upper(m))),
    "core": lambda m: digits(m.partition_.core.any(axis=1)),
    "focal_sets": lambda m: masses(m)[1],
    "mass_sums": lambda m: masses(m)[0].sum(axis=0),
    "first_row": lambda m: masses(m)[0][0],
}


def start(case, X):
    """The parameters that stand for the case's ``init``."""
    init = case["init"] or {}
    if "centers" in init:
        centres = np.array(init["centers"])
        is_rescaled = case["algorithm"] == "RDCM"
        return {"init": X.min(axis=0) + np.ptp(X, axis=0) * centres if is_rescaled else centres}
    if "center_rows" in init:
        return {"init": X[init["center_rows"]]}
    if rows := init.get("medoids") or init.get("embedding_rows"):
        return {"init": rows}
    if "labels" not in init:
        return {}
    settings = {"init": 0.1 + 0.5 * np.eye(5)[[1 + int(label) for label in init["labels"]]]}
    if "partners" in init:
        settings["partners"] = (np.arange(len(X))[:, None] + 7 * np.arange(1, 21)) % len(X)
    return settings


def initial_statuses(model, X):
    """The shadowed cases count the statuses before the one round that they run."""
    state = model._assign_in_fit(Points(X), model.init)
    return {
        "initial_core_sizes": state.core.sum(axis=1),
        "initial_shadow_sizes": (~state.core & ~state.excluded).sum(axis=1),
    }


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['algorithm']}-{case['dataset']}")
def test_reference_case(case):
    X, model = DATA[case["dataset"]], MODELS[case["algorithm"]]()
    usual = {"n_clusters": 3, "tol": 1e-10, "max_iter": 5000}
    usual = {name: value for name, value in usual.items() if name in model.get_params()}
    model.set_params(**usual | case["params"] | start(case, X))
    with warnings.catch_warnings():
        if case["params"].get("max_iter", 5000) <= 20:
            warnings.filterwarnings("ignore", ".* did not converge in")
        if case["centers"] is not None and pdist(case["centers"]).min() < 0.1:
            warnings.filterwarnings("ignore", ".* nearly coincide")
        model.fit(X)
    if case["centers"] is not None:
        centres = model.cluster_centers_
        if case["algorithm"] == "RDCM":
            centres = (centres - X.min(axis=0)) / np.ptp(X, axis=0)
        assert centres == pytest.approx(np.array(case["centers"]), abs=case["tolerance"]["centers"])
    tolerance = case["tolerance"]["summary"]
    for name, expected in case["summary"].items():
        found = SUMMARIES[name](model) if name in SUMMARIES else initial_statuses(model, X)[name]
        if not isinstance(expected, str):
            expected = pytest.approx(expected, rel=tolerance, abs=tolerance)
        assert found == expected, name


def test_the_cases_cover_every_clusterer():
    covered = {type(MODELS[case["algorithm"]]()).__name__ for case in CASES}
    # test_cluster_peaks.py has the cases of the density peaks.
    assert covered == set(cluster.__all__) - {"ThreeWayDensityPeaks"}
