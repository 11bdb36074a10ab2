"""The registry, an installed plugin, and the conformance checks."""

import json
import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from support import KINDS, ROOT

import softeval as se
from softeval.testing import check_kind, check_measure


@pytest.mark.parametrize("name", se.list_measures())
def test_claims_hold(name):
    check_measure(name)


@pytest.mark.parametrize(
    ("measure", "properties"),
    [
        ("soft_nmi:method=shannon", ["symmetric", "extends_nmi"]),
        ("transport:base=partition", ["triangle:d1", "extends_partition_distance"]),
        ("transport:base=jaccard", ["triangle:d1", "extends_jaccard"]),
        ("transport:base=vi", ["triangle:d1", "symmetric"]),
    ],
)
def test_claims_hold_with_options(measure, properties):
    check_measure(measure, properties=properties)


def test_sami_reads_the_sets_view():
    check_measure("soft_nmi:method=sami", view="sets")


@pytest.mark.parametrize("name", KINDS)
def test_kinds_conform(name):
    check_kind(name)


@pytest.mark.parametrize(
    ("function", "record", "message"),
    [
        (lambda r, c: 2.0, {}, "leaves its bounds"),
        (lambda r, c: np.nan, {}, "NaN on every input"),
        (lambda r, c: c.memberships()[:, 0].mean(), {}, "names of the clusters"),
        (lambda r, c: c.memberships()[0].max(), {}, "order of the objects"),
        (lambda r, c, sample_weight=None: c.memberships().max(axis=1).mean(), {}, "and copies"),
        (se.rand_alpha, {"view": "memberships"}, "reads more than its view"),
        (se.rand_index, {"view": "sets"}, "reads more than its view"),
        (se.soft_purity, {"properties": {"symmetric"}}, "'symmetric', which does not hold"),
        (se.soft_nmi, {"properties": {"reflexive"}}, "'reflexive', which does not hold"),
        (lambda r, c: 1 - (1 - se.rand_index(r, c)) ** 4, {"properties": {"triangle"}}, "triangle"),
        (se.dice_index, {"properties": {"extends_jaccard"}}, "does not hold"),
        (se.rand_index, {"properties": {"symetric"}}, "none of: symmetric"),
        (se.rand_index, {"properties": {"symmetric:d1"}}, "no part"),
    ],
)
def test_a_false_claim_is_caught(function, record, message, scratch_registry):
    se.register_measure("flawed", bounds=(0, 1), greater_is_better=True, **record)(function)
    with pytest.raises(AssertionError, match=message):
        check_measure("flawed")


@pytest.mark.parametrize(
    ("convert", "message"),
    [
        (lambda u: se.FuzzyPartition(u).to_credal(), "keeps the caller's array"),
        (lambda u: se.FuzzyPartition(u), "does not return a CredalPartition"),
        (lambda u: se.FuzzyPartition(u[1:]).to_credal(), "an object for each row"),
        (lambda u: se.as_partition(u + u[0], normalize=True).to_credal(), "in another order"),
    ],
)
def test_a_flawed_kind_is_caught(convert, message, scratch_registry, rng):
    @se.register_kind("flawed")
    class Flawed(se.Partition):
        def __init__(self, data):
            self.data = data

        def to_credal(self):
            return convert(self.data)

    with pytest.raises(AssertionError, match=message):
        check_kind("flawed", [rng.dirichlet(np.ones(3), 12)])


def test_a_kind_that_knows_no_ids_is_still_aligned(scratch_registry):
    @se.register_kind("signs")
    class Signs(se.Partition):
        def __init__(self, values):
            self.labels = np.sign(values)

        def to_credal(self):
            return se.HardPartition(self.labels).to_credal()

    p = se.as_partition(pd.Series([-2, 5, -3], index=list("acb")), "signs")
    assert (p.kind, p.n_clusters) == ("signs", 2)
    assert se.rand_index({"a": 0, "b": 0, "c": 1}, p) == 1
    shuffled = pd.Series([-2, 5, -3], index=[2, 0, 1])
    assert se.rand_index(shuffled < 0, se.as_partition(shuffled, "signs")) == 1


def test_a_record_survives_pickling():
    info = pickle.loads(pickle.dumps(se.measure_info("rand_index")))
    assert (info.function, info.family) == (se.rand_index, "pair counting")


def test_names_cannot_be_replaced():
    with pytest.raises(se.InputError, match="exists already"):
        se.register_measure("rand_index", bounds=(0, 1), greater_is_better=True)(lambda r, c: 0)
    with pytest.raises(se.InputError, match="exists already"):
        se.register_format("text")(lambda file: [0, 1, 2])
    with pytest.raises(se.InputError, match="exists already"):
        se.register_kind("evidential")(se.CredalPartition)
    assert se.CredalPartition.kind == "credal"


def test_a_cell_that_runs_twice_replaces_its_own_measure(scratch_registry):
    register = se.register_measure("constant", bounds=(0, 9), greater_is_better=True)
    register(lambda r, c: 7)
    register(lambda r, c: 8)
    assert se.compare([0, 1], {"p": [0, 1]}, "constant").loc["p", "constant"] == 8
    with pytest.raises(se.InputError, match="exists already"):
        register(np.allclose)  # from another module


def test_a_plugin_has_a_sampler_and_several_intervals(scratch_registry):
    def sampler(reference, candidate, *, error, confidence, rng, scale):
        size = candidate.n_objects * scale
        near = se.Estimate(value=size, low=size - error, high=size + error, confidence=confidence)
        return None if size < 3 else {"size": near, "seed": rng}

    @se.register_measure("sizes", bounds=(0, 99), greater_is_better=True, sampler=sampler)
    def sizes(reference, candidate, scale=1):
        return {"size": se.Estimate(value=0, low=-1, high=1, confidence=1), "seed": -1}

    labels, rough = [0, 0, 1], [[1, 0], [1, 1], [0, 1]]
    found = se.estimate(labels, rough, "sizes.size:region=upper", 0.5, confidence=0.9, scale=2)
    assert found == se.Estimate(value=8, low=7.5, high=8.5, confidence=0.9)
    assert se.estimate(labels, rough, "sizes.seed", rng=5).value == 5
    assert se.estimate(labels, rough, "sizes.seed:region=lower").value == -1
    row = se.compare(labels, {"p": rough}, "sizes").loc["p"].to_dict()
    assert row == {"sizes.size": 0, "sizes.size_low": -1, "sizes.size_high": 1, "sizes.seed": -1}


@pytest.mark.parametrize(
    ("record", "message"),
    [({"needs_data": True}, "n_partitions=1"), ({"region": "core"}, "hardened, lower, upper")],
)
def test_a_bad_record_is_refused(record, message):
    with pytest.raises(se.InputError, match=message):
        se.register_measure("flawed", bounds=(0, 1), greater_is_better=True, **record)


@pytest.fixture(scope="module")
def python_with_plugins(tmp_path_factory):
    """Runs Python with the example plugin installed by pip, beside two that cannot load."""
    site = tmp_path_factory.mktemp("site")
    install = "pip install --quiet --no-deps --no-index --no-build-isolation --target"
    subprocess.run(
        [sys.executable, "-m", *install.split(), site, ROOT / "examples/plugin"], check=True
    )
    broken = site / "broken-1.dist-info"
    broken.mkdir()
    (broken / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (broken / "entry_points.txt").write_text(
        "[softeval.measures]\nlost = no_such_module:f\nold = older\n"
    )
    (site / "older.py").write_text(
        "import softeval as se\n"
        "se.register_measure('silhouette', bounds=(0, 9), greater_is_better=True)(lambda r, c: 7)"
    )

    def run(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(site)}
        done = subprocess.run(
            [sys.executable, *arguments], env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done

    return run


def test_an_installed_plugin_joins_the_command_line(python_with_plugins, tmp_path):
    (tmp_path / "truth.csv").write_text("y\n0\n1\n")
    (tmp_path / "votes.csv").write_text("a,b\n3,0\n0,3\n")
    files = tmp_path / "truth.csv", f"{tmp_path / 'votes.csv'}:kind=votes"
    options = ["-m", "cluster_cosine", "-m", "rand_index", "--format", "json"]
    done = python_with_plugins("-m", "softeval", "compare", *files, *options)
    # The memberships are (7/8, 1/8) and (1/8, 7/8), so the co-memberships are 50/64 and 14/64.
    expected = {"cluster_cosine": 50 / np.hypot(50, 14), "rand_index": 0.75}
    assert json.loads(done.stdout)[files[1]] == pytest.approx(expected)


def test_a_broken_plugin_warns_and_the_others_load(python_with_plugins):
    done = python_with_plugins("-m", "softeval", "list")
    assert "the plugin 'lost' (no_such_module:f) failed to load" in done.stderr
    assert "a measure named 'silhouette' exists already" in done.stderr
    assert "cluster_cosine" in done.stdout


def test_an_installed_plugin_conforms(python_with_plugins):
    script = (
        "import softeval as se, softeval.testing as t; t.check_kind('votes');"
        "t.check_measure('cluster_cosine'); print(se.list_kinds())"
    )
    assert "'votes'" in python_with_plugins("-c", script).stdout
