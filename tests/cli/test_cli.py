import csv
import io
import json
import os
import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from support import IRIS

import softeval as se
from softeval.cli import main
from softeval.cli.report import Table, cell_text


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    shutil.copytree(IRIS, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        assert main(arguments) == status
        return capsys.readouterr()

    return run


def test_a_collapsed_fit_is_scored_with_a_warning(run):
    out, err = run("compare", "species.csv", "possibilistic.csv", "-m", "pair_correlation")
    assert "possibilistic.csv  possibilistic" in out
    assert err.startswith("softeval: warning: 'possibilistic.csv' looks like a collapsed fit")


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
    assert [line.split()[1] for line in out.splitlines()[3:6]] == ["possibilistic", "hard", "rough"]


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
        ("compare species.csv rough.csv -m nmj", "unknown measure"),
        ("compare species.csv rough.csv -m rand_index:region=core", "hardened, lower, upper"),
        ("compare species.csv rough.csv -m xie_beni", "--data"),
        ("validate measurements.csv rough.csv -m rand_index", "needs a reference"),
        ("validate species.csv rough.csv", "species.csv: the columns 'label' are not numbers"),
        ("validate measurements.csv:colour=red rough.csv", "unknown key 'colour'"),
        ("pairwise fuzzy.csv rough.csv -m xie_beni", "use validate"),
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


def rows_of(out):
    """The lines of the first table, split at runs of spaces."""
    return [re.split(r"  +", line) for line in out.split("\n\n")[1].splitlines()]


def test_directions_and_best_values_are_marked_for_people_only(run):
    files = "species.csv", "fuzzy.csv", "rough.csv", "three_way.csv"
    command = "compare", *files, "-m", "rand_index", "-m", "transport.d0", "-m", "pair_counts.a"
    out = run(*command).out
    header, *rows = rows_of(out)
    assert header[2:] == ["rand_index ↑", "transport.d0 ↓", "pair_counts.a"]
    starred = [(row[0], header[i]) for row in rows for i, c in enumerate(row) if c.endswith("*")]
    assert starred == [("rough.csv", "rand_index ↑")]  # d0 only describes
    assert "--chance" in out
    assert "rand_index: agreement on all pairs." in out
    assert "| **0.8676** |" in run(*command, "--format", "markdown").out
    latex = run(*command, "--format", "latex").out
    assert r"rand\_index $\uparrow$ &" in latex
    assert r"\textbf{0.8676}" in latex
    assert run(*command, "--format", "csv").out.splitlines()[0] == (
        "candidate,kind,rand_index,transport.d0,transport.d0_low,transport.d0_high,pair_counts.a,"
        "reference_kind"
    )


@pytest.mark.parametrize(
    ("scores", "best"),
    [
        ([float("nan"), 0.2, 0.1], [1]),
        ([0.3, 0.30001, 0.1], [0, 1]),
        ([0.3, 0.3], []),
        ([se.Estimate(value=0.29, low=0.28, high=0.31, confidence=0.95), 0.3, 0.1], [0, 1]),
        ([float("-inf"), float("nan")], []),
    ],
)
def test_which_scores_count_as_best(scores, best):
    table = Table(
        ["score"], [[score] for score in scores], directions={"score": True}, contests=["score"]
    )
    assert table.best_cells() == {(row, 0) for row in best}


@pytest.mark.parametrize("measure", ["rand_index:region=lower", "lower_rand", "silhouette"])
def test_a_score_on_the_lower_region_comes_with_its_coverage(measure, run):
    is_sure = se.read("rough.csv").lower.any(axis=1)
    share, files = f"{is_sure.mean():.4f}", ("species.csv", "rough.csv")
    command = "compare", *files, "--data", "measurements.csv", "-m", measure
    for style in ("table", "markdown", "latex"):
        assert run(*command, "--chance", "--shuffles", "2", "--format", style).out.count(share) == 2
    assert run(*command, "-m", "coverage").out.count(share) == 1
    assert list(json.loads(run(*command, "--format", "json").out)["rough.csv"]) == [measure]
    if measure != "silhouette":
        assert rows_of(run("pairwise", *files, "-m", measure).out)[-1] == [
            "coverage",
            "1.0000",
            share,
        ]


def test_tables_count_the_outliers_of_a_hard_partition(run, tmp_path):
    noisy = se.HardPartition([-1, -1, 0, 0, 1, 1], outlier_label=-1)
    clean, X = [0, 0, 0, 1, 1, 1], [[0], [1], [2], [7], [8], [9]]
    se.write(noisy, "noisy.csv"), se.write(clean, "clean.csv")
    (tmp_path / "x.csv").write_text("x\n0.5\n1\n2\n7\n8\n9\n")
    files, said = ("noisy.csv", "clean.csv"), "hard with 2 outliers"
    assert run("compare", "noisy.csv", *files).out.count(said) == 2
    for command in (("validate", "x.csv"), ("pairwise",), ("consensus",)):
        assert run(*command, *files).out.count(said) == 1
    rows = csv.DictReader(io.StringIO(run("compare", "noisy.csv", *files, "--format", "csv").out))
    assert [(r["outliers"], r["reference_outliers"]) for r in rows] == [("2", "2"), ("0", "2")]
    both = {"noisy": noisy, "clean": clean}
    tables = se.compare(noisy, both), se.validate(X, both), se.pairwise(both, "pair_correlation")
    assert [table.attrs["outliers"] for table in tables] == [{"noisy": 2}] * 3
    assert tables[0].attrs["reference_outliers"] == 2
    assert tables[2].loc["clean"].tolist() == pytest.approx([se.pair_correlation(clean, noisy), 1])


def test_the_list_is_grouped_by_family(run):
    sections = run("list").out.split("measures: ")[1:]
    families = {section.partition("\n")[0]: section for section in sections}
    assert "\njaccard_index " in families["pair counting"]
    assert re.search(r"\nxie_beni +the data ", families["validity"])
    assert "other" not in families


@pytest.mark.parametrize("style", ["table", "csv", "json", "markdown", "latex"])
def test_validate_matches_the_data_by_id(style, run):
    from sklearn.metrics import silhouette_score

    table = pd.read_csv("measurements.csv").join(pd.read_csv("species.csv"))
    table.insert(0, "id", [f"f{i}" for i in range(150)])
    table.sample(frac=1, random_state=0).assign(note=3).to_csv("data.csv", index=False)
    table[["id", "label"]].to_csv("labels.csv", index=False)
    X = table.iloc[:, 1:5]
    expected = silhouette_score((X - X.mean()) / X.std(), table["label"])
    data = "data.csv:label=label,drop=note,scale=standard"
    out = run("validate", data, "labels.csv", "-m", "silhouette", "--format", style).out
    found = [float(number) for number in re.findall(r"0\.\d+", out)]
    assert found == [pytest.approx(expected, abs=5e-5)]


def test_random_labels_get_no_star_for_being_hard(run):
    pd.DataFrame({"label": [0, 1, 2] * 50}).to_csv("random.csv", index=False)
    lines = run("validate", "measurements.csv", "fuzzy.csv", "random.csv").out.splitlines()
    stars = {line.split()[0]: line.count("*") for line in lines if line}
    assert (stars["fuzzy.csv"], stars["random.csv"]) == (2, 0)


def test_a_column_of_classes_does_not_silently_become_a_feature(run):
    table = pd.read_csv("measurements.csv").assign(**{"class": [0, 1, 2] * 50})
    table.to_csv("data.csv", index=False)
    advice = run("validate", "data.csv", "fuzzy.csv", status=2).err
    assert "set label = 'class' or drop = 'class'" in advice

    def score(data):
        return run("validate", data, "fuzzy.csv", "--format", "json").out

    plain = score("measurements.csv")
    assert score("data.csv:label = 'class'") == score("data.csv:drop = 'class'") == plain
    assert score('data.csv:features = "all"') != plain
    table.iloc[7, 1] = None
    table.to_csv("data.csv", index=False)
    assert "'sepal_width' (rows 7" in run("validate", "data.csv", "fuzzy.csv", status=2).err


def test_an_output_without_arrows_gets_ascii(run, monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    monkeypatch.setattr(sys, "stdout", stream)
    run("compare", "species.csv", "rough.csv", "-m", "rand_index")
    assert b"rand_index ^" in stream.buffer.getvalue()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a full device")
@pytest.mark.parametrize("arguments", [["list", "--format", "json"], ["--version"]])
def test_a_full_output_is_one_line(arguments):
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONUNBUFFERED"}
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "softeval", *arguments]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, env=environment)
    assert done.returncode == 1
    assert done.stderr == b"softeval: error: cannot write the output: No space left on device\n"
