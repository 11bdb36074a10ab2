"""``softeval inspect`` and ``softeval convert``, and the options of a file."""

import csv
import io
import json
import shutil
import sys

import pytest
from support import ROOT

import softeval as se
from softeval.cli import main


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    shutil.copytree(ROOT / "tests" / "data" / "tools", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        assert main(arguments) == status
        return capsys.readouterr()

    return run


def test_inspect(run, tmp_path):
    (tmp_path / "p.csv").write_text("A title\nid;{a};{a,b};{}\nx;0,5;0,5;0\ny;0;0,75;0,25\n")
    assert json.loads(run("inspect", "p.csv", "--format", "json").out) == {
        "kind": "credal",
        "n_objects": 2,
        "n_clusters": 2,
        "n_focal_sets": 3,
        "ambiguity_share": 0.625,
        "outlier_share": 0.125,
        "has_ids": True,
        "clusters": [{"name": "a", "size": 1.125}, {"name": "b", "size": 0.625}],
        "collapse": [],
        "read": {
            "format": "text",
            "encoding": "utf-8",
            "separator": "semicolon",
            "header": "yes",
            "titles": "1 skipped",
            "ids": "'id'",
            "columns": "'{a}', '{a,b}', '{}'",
        },
    }


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("softclustering_pcm.csv:kind=possibilistic", "the clusters 't1', 't2' coincide"),
        ("matlab_fcm.mat", "the objects are in columns"),
        ("workspace.RData:ecm_fit", "ecm_fit/mass"),
        ("gmm_shuffled_ids.csv", "ignored 'cluster'"),
    ],
)
def test_inspect_says_how_a_file_was_read_and_what_is_amiss(file, words, run):
    assert words in " ".join(run("inspect", file).out.split())


def test_names_stay_text_in_every_format(run):
    names = ["=1+1", "\x1b[31mred\x9b", "<b>x</b>", r"\input{x}", "[a](b)|*c*", "[bold]x"]
    se.write(se.HardPartition(names, ids=names), "p.json")
    styles = ("table", "csv", "json", "markdown", "latex")
    out = {style: run("inspect", "p.json", "--format", style).out for style in styles}
    assert all(line.isprintable() for text in out.values() for line in text.split("\n"))
    assert "[bold]x" in out["table"]
    assert {cluster["name"] for cluster in json.loads(out["json"])["clusters"]} == set(names)
    assert not [c for row in csv.reader(io.StringIO(out["csv"])) for c in row if c[0] in "=+-@"]
    assert r"\<b\>x\</b\>" in out["markdown"]
    assert r"\[a\](b)\|\*c\*" in out["markdown"]
    assert r"\textbackslash{}input\{x\}" in out["latex"]
    assert r"\input" not in out["latex"]


@pytest.mark.parametrize("target", ["out.csv", "out.json", "out.npz", "out.xlsx"])
def test_a_converted_file_needs_no_options(target, run):
    source = "evclust_ecm_pairs_mass.csv:focal=evclust_ecm_pairs_F.csv"
    assert run("convert", source, target) == ("", "")
    out = run("compare", "truth.csv", target, "-m", "credal_rand", "--format", "json").out
    assert json.loads(out)[target]["credal_rand"] == pytest.approx(0.571093967, abs=1e-6)


def test_standard_input_with_options(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"0\n1\n1\n2\n")))
    found = json.loads(run("inspect", "--format", "json", "--", "-:outlier_label=0").out)
    assert (found["n_clusters"], found["outlier_share"]) == (2, 0.25)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["inspect", "workspace.RData"], "name=fkm"),
        (["inspect", "truth.csv:sep=two"], "one character"),
        (["inspect", "truth.csv:encoding=nonsense"], "'nonsense'"),
        (["inspect", "truth.csv:skip=-1"], "number of lines"),
        (["inspect", "truth.csv:missing=drop"], "error, any"),
        (["inspect", "truth.csv:nosie=true"], "no option 'nosie'"),
        (["inspect", "matlab_fcm.mat:skip=1"], "apply to text"),
        (["convert", "truth.csv", "out.mat"], "cannot write .mat"),
        (["convert", "truth.csv", "-"], "must be a file"),
    ],
)
def test_bad_input_is_one_line(arguments, message, run):
    out, err = run(*arguments, status=2)
    assert (out, err.count("\n"), message in err) == ("", 1, True)
