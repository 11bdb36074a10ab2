"""Searches in several processes."""

import os
import subprocess
import sys
import threading

import numpy as np
import pytest

import softeval as se

X = np.c_[np.arange(3).repeat(6) * 10 + np.tile(np.arange(6), 3)]

SCRIPT = """
import softeval as se
from sklearn.cluster import KMeans
from sklearn.model_selection import GridSearchCV

@se.register_measure("gap", bounds=(0, 9), greater_is_better=False)
def gap(reference, candidate):
    return abs(reference.n_clusters - candidate.n_clusters)

X, y, rows = [[0], [1], [10], [11], [20], [21]], [0, 0, 1, 1, 2, 2], list(range(6))
grid, options = {"n_clusters": [2, 3, 4]}, {"cv": [(rows, rows)], "n_jobs": 2}
search = GridSearchCV(KMeans(), grid, scoring=se.make_scorer("gap"), **options).fit(X, y)
assert search.cv_results_["mean_test_score"].tolist() == [-1, 0, -1]
assert se.select(KMeans(), X, grid, "gap", y, n_jobs=2).table["gap"].tolist() == [1, 0, 1]
"""


def test_a_measure_of_the_script_reaches_the_workers(tmp_path):
    (tmp_path / "search.py").write_text(SCRIPT)
    subprocess.run([sys.executable, tmp_path / "search.py"], check=True)


def test_a_worker_that_dies_costs_its_own_setting():
    def cut(X, width):
        if width == 0:
            os._exit(1)
        return X[:, 0] // width

    with pytest.warns(se.SoftevalWarning, match="1 of 4 fits failed.*worker process died"):
        found = se.select(cut, X, {"width": [15, 0, 10, 5]}, "xie_beni", n_jobs=2)
    assert found.table["status"].tolist() == ["ok", "failed", "ok", "ok"]
    assert found.best == {"xie_beni": {"width": 10}}


def test_code_that_no_worker_can_load_is_refused():
    lock = threading.Lock()
    with pytest.raises(se.InputError, match=r"cannot be sent.*lock.*use n_jobs=1"):
        se.select(lambda X, width: lock and X[:, 0] // width, X, {"width": [5]}, n_jobs=2)
