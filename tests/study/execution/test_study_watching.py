"""A fit is made again when a file that it reads has changed, and only then."""

import shutil
import sqlite3
from contextlib import closing
from functools import partial
from unittest.mock import ANY

import numpy as np
import pytest
from sklearn.metrics import rand_score
from study_support import small, write_study

from softeval import study

pytestmark = pytest.mark.usefixtures("without_page")

X, Y = np.arange(8.0)[:, None], np.repeat([0, 1], 4)
LINE = {"name": "line", "X": X.tolist(), "y": Y.tolist()}

MODELS = """
import functools, importlib, sqlite3, subprocess, sys, tempfile
from pathlib import Path

HERE = Path(__file__).parent

def cut(X, at): return (X[:, 0] > float(at)).astype(int)

def copied_by_a_program(source, target):
    code = "import shutil, sys; shutil.copyfile(*sys.argv[1:])"
    subprocess.run([sys.executable, "-I", "-S", "-c", code, source, target], check=True)
    return Path(target).read_text()

def named(X, path):
    with sqlite3.connect(path) as database:  # opened in C, where Python does not see it
        return cut(X, *database.execute("select at from cuts").fetchone())

def in_folder(X, folder): return named(X, Path(folder) / "cuts.db")

def passed(X): return cut(X, copied_by_a_program(HERE / "inputs" / "passed.txt", HERE / "copy.txt"))

@functools.cache
def remembered(): return (HERE / "inputs" / "at.txt").read_text()

def opened(X, random_state): return cut(X, remembered())

def opened_too(X): return cut(X, remembered())

def imported(X):
    sys.path.append(str(HERE / "inputs"))
    return cut(X, importlib.import_module("hidden").AT)

def writing(X, log):
    with open(log, "a") as file, tempfile.NamedTemporaryFile("w+") as scratch:
        print(file=file)
        print(3.5, file=scratch, flush=True)
        return cut(X, Path(scratch.name).read_text())
"""


def set_cut(folder, at):
    (folder / "inputs").mkdir(exist_ok=True)
    for name in "at.txt", "passed.txt":
        (folder / "inputs" / name).write_text(str(at))
    with closing(sqlite3.connect(folder / "inputs" / "cuts.db")) as database:
        database.executescript(f"drop table if exists cuts; create table cuts as select {at} at")
    (folder / "inputs" / "hidden.py").write_text(f"AT = {at}")


def mine(function, **entry):
    return {"estimator": f"watched_models.{function}", **entry}


def on_the_line(*algorithms):
    return small(*algorithms, datasets=[LINE], measures=["rough_rand"])


def written(folder, *algorithms, seeds=1):
    file = write_study(on_the_line(*algorithms) | {"seeds": seeds}, folder)
    (folder / "watched_models.py").write_text(MODELS)
    return file


def expected(at):
    return pytest.approx(rand_score(Y, X[:, 0] > at))


def test_files_that_are_named_opened_or_imported_are_watched(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    algorithms = [
        mine("named", params={"path": "inputs/cuts.db"}),
        mine("named", name="grid", grid={"path": [tmp_path / "inputs" / "cuts.db"]}),
        mine("in_folder", params={"folder": "inputs"}),
        *map(mine, ["passed", "opened", "opened_too", "imported"]),
        {"estimator": "softeval.cluster.FuzzyCMeans"},
    ]
    file = written(tmp_path, *algorithms, seeds=2)
    for at, is_new in (3.5, True), (1.25, True), (1.25, False):
        if is_new:
            set_cut(tmp_path, at)
        scores = study.run(file, tmp_path / "out")
        assert list(scores["value"][:14]) == [expected(at)] * 14
        assert scores.attrs["fitted"] == {3.5: 16, 1.25: 14}[at] * is_new


def test_what_a_fit_writes_and_what_another_reads_is_not_watched(tmp_path):
    def apart(X):
        return X[:, 0] > 3.5

    set_cut(tmp_path, 3.5)
    file = written(tmp_path, mine("writing", params={"log": tmp_path / "fits.log"}), seeds=2)
    assert [study.run(file, tmp_path / "out").attrs["fitted"] for _ in range(2)] == [2, 0]
    keys = on_the_line(mine("opened"), {"estimator": apart})
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path)
        study.run(keys, tmp_path / "out")
        set_cut(tmp_path, 1.25)
        assert study.run(keys, tmp_path / "out").attrs == {"fitted": 1, "reused": 1, "verdict": ANY}


def test_a_copied_study_watches_its_own_files(tmp_path):
    file = written(tmp_path / "first", mine("opened"))
    set_cut(file.parent, 3.5)
    study.run(file, file.parent / "out")
    copy = shutil.copytree(file.parent, tmp_path / "second")
    assert study.run(copy / file.name, copy / "out").attrs["fitted"] == 0
    set_cut(copy, 1.25)
    assert study.run(copy / file.name, copy / "out")["value"].item() == expected(1.25)


def test_functions_of_one_name_do_not_share_a_fit(tmp_path):
    def cut(X, at):
        return X[:, 0] > at

    algorithms = [{"name": str(at), "estimator": partial(cut, at=at)} for at in (3.5, 1.25)]
    scores = study.run(on_the_line(*algorithms), tmp_path)
    assert list(scores["value"]) == [expected(3.5), expected(1.25)]
