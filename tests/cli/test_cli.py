import csv
import io
import json
import re
import shutil
import subprocess
import sys

import pytest
from support import IRIS, ROOT

import softeval as se
from softeval.cli import main
from softeval.cli.report import cell_text


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    shutil.copytree(IRIS, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        assert main(arguments) == status
        return capsys.readouterr()

    return run


def test_the_readme_shows_what_the_demo_prints(run):
    kinds = ["fuzzy", "possibilistic", "rough", "three_way", "credal"]
    out, err = run("compare", "species.csv", *(f"{kind}.csv" for kind in kinds))
    readme = (ROOT / "README.md").read_text(encoding="utf-8")

    def without_estimates(text):  # their digits follow NumPy's random stream
        return re.sub(r"\S+ \[[\d., ]+\]", "~", text)

    assert without_estimates(out) in without_estimates(readme)
    assert err.startswith("softeval: warning: 'possibilistic.csv' looks like a collapsed fit")
    assert err in readme


def test_json_and_csv_carry_the_values_of_other_implementations(run):
    arguments = "compare", "species.csv", "fuzzy.csv", "rough.csv", "-m", "rand_index", "--format"
    found = json.loads(run(*arguments, "json").out)
    expected = {"fuzzy.csv": 0.81889736, "rough.csv": 0.867606264}
    assert found == {name: {"rand_index": pytest.approx(v)} for name, v in expected.items()}
    rows = list(csv.DictReader(io.StringIO(run(*arguments, "csv").out)))
    assert [(row["kind"], row["reference_kind"]) for row in rows] == [
        ("fuzzy", "hard"),
        ("rough", "hard"),
    ]
    assert float(rows[0]["rand_index"]) == found["fuzzy.csv"]["rand_index"]


@pytest.mark.parametrize("style", ["table", "csv", "json", "markdown", "latex"])
def test_every_command_in_every_format(style, run):
    files = "species.csv", "rough.csv"
    assert "0.8676" in run("compare", *files, "--format", style).out
    assert "0.8676" in run("pairwise", *files, "-m", "rand_index", "--format", style).out
    listing = run("list", "--format", style).out.replace("\\_", "_")
    assert all(name in listing for name in se.list_measures() + se.list_kinds())


def test_the_same_command_prints_the_same_numbers(run):
    arguments = "compare", "species.csv", "credal.csv", "-m", "transport:tol=0.1"
    assert run(*arguments).out == run(*arguments).out != run(*arguments, "--seed", "1").out


def test_an_estimate_never_looks_exact(run):
    estimate = se.Estimate(value=0.5, low=0.49999, high=0.50001, confidence=0.95)
    assert cell_text(estimate) == "0.5000 [0.4999, 0.5001]"
    arguments = "pairwise", "species.csv", "credal.csv", "-m", "transport.d0:tol=0.1", "--format"
    for style in ("table", "markdown", "latex"):
        assert "is an estimate, with bounds at 95" in run(*arguments, style).out.replace("{]}", "]")
    assert "some values are estimates" in run(*arguments, "csv").err


def test_options_belong_to_one_file_and_an_existing_path_wins(run, tmp_path):
    (tmp_path / "t.csv").write_text("y\n0\n1\n")
    (tmp_path / "p.csv").write_text("a,b\n1,0.25\n0,1\n")
    (tmp_path / "p.csv:kind=hard").write_text("a,b\n1,1\n0,1\n")
    out = run("compare", "t.csv", "p.csv:kind=possibilistic", "p.csv:a", "p.csv:kind=hard").out
    assert [line.split()[1] for line in out.splitlines()[3:]] == ["possibilistic", "hard", "rough"]


def test_names_stay_text(run):
    name = "=[red]*a_b*|<i>\\x%&\x1b[2J\n.csv"
    shutil.copy("rough.csv", name)

    def output(style):
        return run("compare", "species.csv", name, "-m", "rand_index", "--format", style).out

    assert r"=[red]*a_b*|<i>\x%&\x1b[2J\n.csv" in output("table")
    assert output("csv").splitlines()[1].startswith("'=")
    assert r"=\[red\]\*a_b\*\|\<i\>\\x%\&" in output("markdown")
    assert r"a\_b{*}\textbar{}\textless{}i\textgreater{}\textbackslash{}x\%\&" in output("latex")
    assert list(json.loads(output("json"))) == [name]


def test_undefined_values_are_null(run, scratch_registry):
    se.register_measure("void", bounds=(0, 1), greater_is_better=True)(lambda r, c: float("nan"))
    out = run("compare", "species.csv", "rough.csv", "-m", "void", "--format", "json").out
    assert json.loads(out) == {"rough.csv": {"void": None}}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "required"),
        ("compare species.csv", "CANDIDATE"),
        ("compare species.csv none.csv", "none.csv: cannot read"),
        ("compare species.csv rough.csv:colour=red", "no option 'colour'"),
        ("compare species.csv rough.csv:ids=3", "list of names"),
        ("compare species.csv rough.csv -m nmi", "unknown measure"),
        ("compare species.csv rough.csv --seed -1", "seed"),
        ("compare species.csv rough.csv --align id", "no ids"),
        ("compare fuzzy.csv credal.csv -m transport:method=exact", "too large"),
        ("pairwise fuzzy.csv -m rand_index -m soft_nmi", "one measure"),
    ],
)
def test_bad_input_is_one_line_and_status_2(arguments, message, run):
    out, err = run(*arguments.split(), status=2)
    assert (out, err.count("\n")) == ("", 1)
    assert message in err


@pytest.mark.parametrize("arguments", [["-c", "import softeval"], ["-m", "softeval", "--help"]])
def test_heavy_imports_wait(arguments):
    command = [sys.executable, "-X", "importtime", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert "softeval" in loaded
    assert not loaded & {"ot", "numba", "sklearn", "pandas", "rich"}
