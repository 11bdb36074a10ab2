"""``--weights`` and ``--ignore-label``."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from sklearn import metrics
from support import close

import softeval as se
from softeval.cli import main

CLASSES = np.array([0, 0, 0, 1, 1, 1, 2, 2, 2, 0, 1, 2])
FOUND = np.array([0, 0, 1, 1, 1, 2, 2, 2, 0, 1, 1, 2])
WEIGHTS = np.array([3, 1, 0, 2, 5, 1, 1, 0, 4, 2, 1, 7])
IS_VOID = WEIGHTS == 1
IDS = np.arange(12) * 7 + 100
SHUFFLED = np.random.default_rng(0).permutation(12)


def rand(weights):
    return close(metrics.rand_score(np.repeat(CLASSES, weights), np.repeat(FOUND, weights)))


def save(name, header, *columns, sep=",", order=slice(None)):
    rows = [sep.join(map(str, row)) for row in np.array(columns, dtype=object).T[order]]
    with open(name, "w") as file:
        file.write("\n".join([header, *rows] if header else rows) + "\n")


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    save("r.csv", "id,label", IDS, CLASSES)
    save("c.csv", "id,label", IDS, FOUND, order=slice(None, None, -1))
    save("w.csv", "weight", WEIGHTS)

    def run(command, status=0):
        assert main(command.split()) == status
        return capsys.readouterr()

    return run


def score(run, files):
    (row,) = json.loads(run(f"compare {files} -m rand_index --format json").out).values()
    return row["rand_index"]


@pytest.mark.parametrize(
    ("header", "columns", "sep", "options"),
    [
        ("", [WEIGHTS], ",", ""),
        ("area", [WEIGHTS * 1.0], ",", ""),
        ("id,w", [IDS, WEIGHTS], ",", ""),
        ("", [IDS, WEIGHTS], "\t", ""),
        ("patient;w", [IDS, [f"{w},0" for w in WEIGHTS]], ";", ""),
        ("Sample Weight,ID,class", [WEIGHTS, IDS, CLASSES], ",", ""),
        ("patient,age,area", [IDS, CLASSES + 30, WEIGHTS], ",", ":name=area"),
        ("area,key", [WEIGHTS, IDS], ",", ":ids=key"),
    ],
)
def test_weights_in_text(run, header, columns, sep, options):
    save("x.txt", header, *columns, sep=sep, order=SHUFFLED if columns[1:] else slice(None))
    assert score(run, f"r.csv c.csv --weights x.txt{options}") == rand(WEIGHTS)


def test_weights_in_other_formats(run, tmp_path):
    by_id = pd.Series(WEIGHTS, IDS).iloc[SHUFFLED]
    by_id.to_json("by_id.json")
    by_id.rename("w").rename_axis("id").to_excel("w.xlsx")
    np.save("w.npy", WEIGHTS)
    np.savez("w.npz", classes=CLASSES, area=WEIGHTS)
    savemat("w.mat", {"w": WEIGHTS})
    (tmp_path / "row.csv").write_text(",".join(map(str, WEIGHTS)))
    for file in "by_id.json", "w.xlsx", "w.npy", "w.npz:area", "w.mat", "row.csv":
        assert score(run, f"r.csv c.csv --weights {file}") == rand(WEIGHTS), file
    save("commas.csv", "w", [f"{w},0" for w in WEIGHTS])
    assert score(run, "r.csv c.csv --weights commas.csv:sep=;") == rand(WEIGHTS)
    save("mask.csv", "keep", np.where(IS_VOID, "FALSE", "TRUE"))
    assert score(run, "r.csv c.csv --weights mask.csv") == rand(1 - IS_VOID)


def test_a_mask_has_the_shape_of_the_image(run):
    for name, values in ("r", CLASSES), ("c", FOUND), ("mask", ~IS_VOID):
        np.save(name, values.reshape(3, 4))
    np.save("turned", ~IS_VOID.reshape(3, 4).T)
    np.savetxt("area.txt", WEIGHTS.reshape(3, 4), fmt="%d")
    images = "r.npy:layout=image c.npy:layout=image --weights"
    assert score(run, f"{images} mask.npy") == rand(1 - IS_VOID)
    assert score(run, f"{images} area.txt:layout=image") == rand(WEIGHTS)
    assert "the shape (4, 3)" in run(f"compare {images} turned.npy", status=2).err


@pytest.mark.parametrize(
    ("header", "columns", "options", "message"),
    [
        ("w", [[0.5, 2, "2kg", *WEIGHTS[3:]]], "", "x.csv, line 4: sample_weight: row 2 is '2kg'"),
        ("id,w", [IDS, [1, "", *WEIGHTS[2:]]], "", "x.csv, line 3: sample_weight: row 1"),
        ("id,w", [IDS, ['"1,250"', *WEIGHTS[1:]]], "", "'1,250', which may be thousands"),
        ("id;w", [[f"{i};{w + 1}.250" for i, w in enumerate(WEIGHTS)]], "", "may be thousands"),
        ("", [[f"{w},5" for w in WEIGHTS]], "", "sep=; if the commas are decimal ones"),
        ("w", [WEIGHTS[1:]], "", "has 11 numbers and the reference has 12"),
        ("id,w", [IDS + 1, WEIGHTS], "", "the ids do not match"),
        ("a,b", [CLASSES, WEIGHTS], "", "pick one with name="),
        ("w", [WEIGHTS], ":kind=hard", "weights take no option kind"),
    ],
)
def test_bad_weights(run, header, columns, options, message):
    save("x.csv", header, *columns)
    assert message in run(f"compare r.csv c.csv --weights x.csv{options}", status=2).err


@pytest.mark.parametrize(
    ("cell", "typed"),
    [
        ("255", "255"),
        ("255.0", "255.0"),
        ("-1", "-1"),
        ("", "nan"),
        ("NA", "NaN"),
        ("NA", "NA"),
        ("?", "?"),
        ("void", "void"),
    ],
)
def test_an_ignored_label(run, cell, typed):
    save("void.csv", "id,label", IDS, np.where(IS_VOID, cell, CLASSES.astype(str)))
    assert score(run, f"void.csv c.csv --ignore-label {typed}") == rand(1 - IS_VOID)


def test_a_missing_label_offers_the_flag(run):
    save("void.csv", "id,label", IDS, np.where(IS_VOID, "", CLASSES.astype(str)))
    assert "--ignore-label nan" in run("compare void.csv c.csv", status=2).err


@pytest.mark.parametrize("ending", ["csv", "json", "npz"])
def test_the_outliers_of_a_written_partition_can_be_ignored(run, ending):
    se.write(se.as_partition(np.where(IS_VOID, -1, CLASSES), ids=IDS), f"own.{ending}")
    assert score(run, f"own.{ending} c.csv --ignore-label -1") == rand(1 - IS_VOID)


def test_a_table_says_what_was_weighted_and_left_out(run):
    command = "compare r.csv c.csv -m rand_index --weights w.csv --ignore-label 2"
    said = "weighted by w.csv; left out: 5 objects with the label 2 or the weight 0"
    assert said in run(command).out
    assert run(f"{command} --format csv").out.endswith(",5,15.0\n")
    assert "left out: 0 objects with the label 9" in run(f"{command[:33]} --ignore-label 9").out


def test_a_table_says_which_default_measure_refused_the_weights(run):
    save("rough.csv", "a,b", (FOUND < 2) * 1, (FOUND > 0) * 1)
    save("shares.csv", "", WEIGHTS / 10)
    command = "compare r.csv rough.csv c.csv --weights shares.csv"
    note = "Not scored for rough.csv: with these partitions and options, transport takes only whole"
    assert note in " ".join(run(command).out.split())
    out, err = run(f"{command} --format json")
    rows = json.loads(out)
    assert note in err
    assert rows["rough.csv"]["transport.d1"] is None
    assert rows["c.csv"]["transport.d1"] == close(1 - rows["c.csv"]["rand_index"])


def test_pairwise(run):
    by_id = "pairwise r.csv c.csv --weights by_id.csv"
    save("by_id.csv", "id,w", IDS, WEIGHTS, order=SHUFFLED)
    assert json.loads(run(f"{by_id} --format json").out)["c.csv"]["r.csv"] == rand(WEIGHTS)
    assert "weighted by by_id.csv; left out: 2 objects" in run(by_id).out
    assert "sample_weight has no ids" in run("pairwise r.csv c.csv --weights w.csv", status=2).err


def test_validate_and_explain(run):
    X = np.random.default_rng(0).normal(size=(12, 2))
    save("data.csv", "id,a,b,w", IDS, *X.T, WEIGHTS)
    command = "validate data.csv c.csv -m calinski_harabasz --weights data.csv:w --ignore-label 0"
    copies = np.repeat(np.arange(12), WEIGHTS * (FOUND > 0))
    expected = metrics.calinski_harabasz_score(X[copies], FOUND[copies])
    found = json.loads(run(f"{command} --format json").out)
    assert found == {"c.csv": {"calinski_harabasz": close(expected)}}
    command = "explain r.csv c.csv --weights w.csv --ignore-label 2"
    found, weights = json.loads(run(f"{command} --format json").out), WEIGHTS * (CLASSES < 2)
    assert found["rand_index"] == rand(weights)
    assert [row["object"] for row in found["objects"]] == [str(i) for i in IDS[weights > 0]]
    assert "left out: 5 objects" in run(f"{command} --plot sheet.png").out
