"""From a new three-way algorithm to every table and figure of its paper.

python examples/new_algorithm/paper.py results
cd results && pdflatex tables-and-figures.tex
"""

import sys

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import make_moons
from sklearn.neighbors import kneighbors_graph

import softeval as se
from softeval import cluster, study


def neighbour_vote(X, n_clusters, random_state, agreement=0.8):
    """An object is core if enough of its ten neighbours share its k-means cluster."""
    labels = KMeans(n_clusters, n_init=5, random_state=random_state).fit_predict(X)
    own = np.eye(n_clusters, dtype=bool)[labels]
    votes = kneighbors_graph(X, 10) @ own.astype(int)
    is_core = (votes[own] >= 10 * agreement)[:, None]
    return se.ThreeWayPartition(core=own & is_core, fringe=(own | (votes > 0)) & ~is_core)


X, y = make_moons(300, noise=0.1, random_state=0)
DATASETS = [
    *({"name": name, "scale": "standard"} for name in ("iris", "wine", "breast_cancer")),
    {"name": "moons", "X": X, "y": y},
    *(
        {"name": f"blobs {k}", "builtin": "blobs", "params": {"n_clusters": k, "seed": k}}
        for k in range(2, 8)
    ),
]
STUDY = {
    "title": "Three-way clustering by a vote of neighbours",
    "seeds": 3,
    "time_limit": 60,
    "control": "Vote",
    "datasets": DATASETS,
    "measures": [
        {"measure": "accuracy:region=lower", "name": "ACC"},
        {"measure": "adjusted_rand_index:region=lower", "name": "ARI"},
        {"measure": "nmi:region=lower", "name": "NMI"},
        {"measure": "set_accuracy", "name": "u65"},
        {"measure": "rough_davies_bouldin", "name": "DB"},
        "coverage",
        "transport:tol=0.02",
    ],
    "algorithms": [
        {
            "name": "Vote",
            "estimator": neighbour_vote,
            "grid": {"agreement": [0.6, 0.7, 0.8, 0.9]},
            "select": "DB",  # an index without labels, so that the choice is fair
        },
        {"name": "KM", "estimator": KMeans, "params": {"n_init": 5}},
        {"name": "RKM", "estimator": cluster.RoughKMeans, "params": {"n_init": 5}},
        {"name": "TWCM", "estimator": cluster.ThreeWayCMeans, "params": {"n_init": 5}},
        {"name": "CE3", "estimator": cluster.CE3, "params": {"n_init": 5}},
    ],
}

if __name__ == "__main__":
    out = sys.argv[1] if len(sys.argv) > 1 else "results"
    study.run(STUDY, out, jobs=2)
    print(f"Open {out}/report.html. The tables and figures lie beside it.")
