"""The examples, on the data that scikit-learn ships."""

import importlib
import json
import runpy
import tomllib
from argparse import Namespace

import pandas as pd
import pytest
from support import ROOT

from softeval.study import load_dataset, run
from softeval.study.spec.plan import make_plan

pytestmark = pytest.mark.usefixtures("without_figures")

PAPER = json.loads((ROOT / "tests" / "data" / "tables.json").read_text())


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples" / "papers")
    return importlib.import_module


def test_the_hrhs_paper_on_wine(example, tmp_path):
    example("hrhs").experiments(Namespace(data=None, out=tmp_path))
    for name in PAPER["average_ranks"]:
        taus = pd.read_csv(tmp_path / f"{name}.csv", index_col=0)
        assert list(taus) == PAPER["methods"]
        assert list(taus.loc["wine"]) == pytest.approx(PAPER[name]["wine"], abs=0.15)
    first_row = pd.read_csv(tmp_path / "table_1.csv", index_col=0).iloc[0]
    assert list(first_row) == pytest.approx([1, 0.732, 0.631, 0.61, 0.593, 0.577, 0.555], abs=0.05)
    assert (tmp_path / "figure_3.png").read_bytes().startswith(b"\x89PNG")


def test_the_slides_with_a_folder_of_tables(example, tmp_path):
    X, classes = load_dataset("blobs", params={"n_objects": 60})
    pd.DataFrame(X, columns=["x", "y"]).assign(kind=classes.labels).to_csv(tmp_path / "own.csv")
    out = tmp_path / "out"
    example("slides").experiments(Namespace(data=tmp_path, label="kind", out=out, seeds=1, jobs=1))
    kmeans = pd.read_csv(out / "kmeans.csv", header=[0, 1], index_col=0).xs("KM", axis=1, level=1)
    assert list(kmeans.index) == ["iris", "wine", "own"]
    assert list(kmeans["soft_nmi:method=sami"][:2]) == pytest.approx([0.86, 0.94], abs=0.035)
    assert list(kmeans["soft_purity"][:2]) == pytest.approx([0.84, 0.95], abs=0.035)
    means = pd.read_csv(out / "ten_means.csv", index_col=0)
    assert means.notna().to_numpy().sum() == 50
    assert list(means.index[means["coverage"] == 1]) == ["KM", "GM"]
    assert means.loc["GM", "rough_rand"] == pytest.approx(means.loc["GM", "lower_rand"])


@pytest.mark.parametrize(
    ("name", "n_runs"), [("study/study.toml", 6 * 7 * 3), ("papers/slides_density.toml", 2 * 46)]
)
def test_the_example_studies_have_no_mistake(name, n_runs):
    file = ROOT / "examples" / name
    assert len(make_plan(tomllib.loads(file.read_text()), file.parent).runs) == n_runs


def test_the_baselines_at_their_defaults(example, tmp_path, monkeypatch):
    defaults = example("defaults")
    names = ["RoughKMeans", "PossibilisticCMeans"]
    monkeypatch.setattr(defaults, "MODELS", {name: defaults.MODELS[name] for name in names})
    defaults.experiments(Namespace(data=None, out=tmp_path, seeds=1, scale="standard"))
    flaws = pd.read_csv(tmp_path / "defaults.csv", index_col=0).drop(columns=["ARI", "coverage"])
    assert flaws.to_numpy().tolist() == [[0, 0, 0], [0, 2, 0]]  # its centres merge on iris and wine


def test_the_paper_of_a_new_algorithm(tmp_path):
    keys = runpy.run_path(ROOT / "examples" / "new_algorithm" / "paper.py")["STUDY"]
    keys |= {"seeds": 1, "datasets": keys["datasets"][1:2], "algorithms": keys["algorithms"][:5]}
    assert set(run(keys, tmp_path)["status"]) == {"ok"}
    means = pd.read_csv(tmp_path / "tables" / "summary.means.csv", index_col=0)
    assert means.loc["Vote", "ACC_coverage"] < means.loc["KM", "ACC_coverage"] == 1
    assert means.loc["Vote", "ACC"] > means.loc["KM", "ACC"]
    ablation = pd.read_csv(tmp_path / "tables" / "summary.ablation.csv")
    assert set(ablation["algorithm"]) == {"Vote", "no tuning", "no fringe"}
    assert set(pd.read_csv(tmp_path / "tables" / "summary.gains.csv")["algorithm"]) == {
        "Vote",
        "KM",
    }
