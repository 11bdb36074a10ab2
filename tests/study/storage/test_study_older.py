"""Folders of earlier releases. They stay as they are; a new format adds one beside them."""

import json
import shutil

import pandas as pd
import pytest
from study_support import Page, assert_same
from support import ROOT

import softeval as se
from softeval import study
from softeval.cli import main

pytestmark = pytest.mark.usefixtures("without_figures")

HERE = ROOT / "tests" / "study"


def files_of(folder):
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def reported(folder):
    with pytest.warns(se.SoftevalWarning, match="runs failed"):
        return study.report(folder)


@pytest.mark.parametrize(
    "tables", ["version_1", "stored_by_0.2.0/results", "stored_by_0.3.1/results"]
)
def test_every_stored_value_is_reported(tables, tmp_path):
    source = HERE / tables.partition("/")[0] / "results"
    out = shutil.copytree(source, tmp_path / "out", ignore=shutil.ignore_patterns("*.csv"))
    assert "gave each algorithm and setting other seeds" in Page(reported(out)).text
    for name in ("scores.csv", "fits.csv"):
        written = pd.read_csv(HERE / tables / name)
        assert_same(pd.read_csv(out / name)[written.columns], written)
    fits = pd.read_csv(out / "fits.csv").dropna(subset="file")
    assert [se.read(out / file).kind for file in fits["file"]] == list(fits["kind"])


def test_what_may_not_win_is_found_in_the_stored_partitions(tmp_path):
    out = shutil.copytree(HERE / "stored_by_0.3.1" / "results", tmp_path / "out")
    assert "12 clusters for 12 objects" in Page(reported(out)).text
    ranks = pd.read_csv(out / "tables" / "summary.ranks.csv", index_col=0)
    assert ranks["ACC_unsound"].to_dict() == {"RKM": 0, "singletons": 2, "too many": 2}
    assert "transport.d0" not in ranks


def test_a_new_run_says_first_that_it_fits_anew_and_keeps_all(tmp_path, capsys):
    folder = shutil.copytree(HERE / "stored_by_0.3.1", tmp_path / "study")
    out, before = folder / "results", files_of(folder / "results")
    with pytest.raises(se.SoftevalWarning, match="made anew"):  # as warnings are errors here
        study.run(folder / "study.toml", out)
    assert files_of(out) == before
    for said in (1, 0):
        assert main(["study", "run", str(folder / "study.toml"), "--out", str(out)]) == 0
        assert capsys.readouterr().err.count("made anew") == said
        assert files_of(out / "unpaired") == before
    assert list(pd.read_csv(out / "fits.csv")["random_state"]) == [0, 1] * 4
    reported(out / "unpaired")


def test_other_results_under_the_name_of_the_copy_are_not_overwritten(tmp_path):
    out = shutil.copytree(HERE / "stored_by_0.3.1" / "results", tmp_path / "out")
    shutil.copytree(HERE / "stored_by_0.2.0" / "results", out / "unpaired")
    with pytest.warns(se.SoftevalWarning), pytest.raises(se.InputError, match="other results"):
        study.run(HERE / "stored_by_0.3.1" / "study.toml", out)
    assert json.loads((out / "unpaired" / "study.json").read_text())["title"] == "Stored by 0.2.0"
