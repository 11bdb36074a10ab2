"""What is reused, what never is, and what a failure leaves."""

import json
from unittest.mock import ANY

import pandas as pd
import pytest
from sklearn.mixture import GaussianMixture
from study_support import MEASURES, assert_same, blobs, n_lines, probe, small, write_study

import softeval as se
from softeval import study

pytestmark = pytest.mark.usefixtures("without_page")


def test_a_second_run_and_a_new_measure_fit_nothing(tmp_path):
    keys = small(probe("p", log=str(tmp_path / "log")), seeds=2)
    first = study.run(keys, tmp_path / "out")
    assert_same(study.run(keys, tmp_path / "out"), first)
    keys["measures"] = ["soft_nmi", *MEASURES]
    more = study.run(keys, tmp_path / "out")
    assert n_lines(tmp_path / "log") == 2
    assert more.attrs == {"fitted": 0, "reused": 2, "verdict": ANY}
    assert_same(more, study.run(keys, tmp_path / "fresh"))


def test_an_object_among_the_parameters_is_not_fitted_itself(tmp_path):
    steps = [("gm", GaussianMixture(3, warm_start=True))]
    keys = small({"estimator": "sklearn.pipeline.Pipeline", "params": {"steps": steps}})
    study.run(keys, tmp_path)
    assert not hasattr(steps[0][1], "means_")
    assert study.run(keys, tmp_path).attrs["reused"] == 1


def test_additions_change_no_other_row(tmp_path):
    unseeded = {"estimator": "study_estimators.Unseeded"}
    before = study.run(small(probe("p"), unseeded, seeds=2), tmp_path / "before")
    vandal = probe("vandal", trouble="scribble")
    keys = small(vandal, unseeded, probe("p"), seeds=3, datasets=[blobs("b", seed=1), blobs("a")])
    after = study.run(keys, tmp_path / "after")
    assert len(before.merge(after)) == len(before)
    assert after.query("measure == 'rough_rand' and algorithm == 'p'")["value"].is_unique


@pytest.mark.parametrize(
    ("change", "n_fitted"),
    [
        ({"algorithms": [probe("p", power=3)]}, 1),
        ({"algorithms": [probe("p") | {"options": {"kind": "possibilistic"}}]}, 1),
        ({"algorithms": [probe("p") | {"harden": True}]}, 0),
        ({"datasets": [blobs("a", seed=1)]}, 1),
        ({"datasets": [blobs("a") | {"scale": "minmax"}]}, 1),
    ],
)
def test_changed_settings_are_never_served_stale(change, n_fitted, tmp_path):
    keys = small(probe("p"))
    before = study.run(keys, tmp_path / "out")
    after = study.run(keys | change, tmp_path / "out")
    assert after.attrs["fitted"] == n_fitted
    assert (after["value"] != before["value"]).all()
    assert_same(after, study.run(keys | change, tmp_path / "fresh"))


def test_changed_files_are_never_served_stale(tmp_path):
    (tmp_path / "d.csv").write_text("x,class\n1,a\n2,a\n3,b\n5,b\n")
    (tmp_path / "own_setting.py").write_text("CUT = 2\n")
    (tmp_path / "own_model.py").write_text(
        "class Cut:\n"
        "    def fit_predict(self, X):\n"
        "        from own_setting import CUT\n"
        "        return (X[:, 0] > CUT).astype(int)\n"
    )
    datasets = [{"path": "d.csv", "label": "class"}]
    keys = small({"estimator": "own_model.Cut"}, datasets=datasets, measures=["soft_purity"])
    file = write_study(keys, tmp_path)
    assert study.run(file, tmp_path / "out")["value"].item() == 1
    for name, old, new, purity, n_fitted in [
        ("d.csv", "2,a", "2,b", 0.75, 0),
        ("d.csv", "2,b", "4,b", 1, 1),
        ("own_setting.py", "2", "4.5", 0.75, 1),
        ("own_model.py", "CUT)", "CUT - 3)", 1, 1),
    ]:
        (tmp_path / name).write_text((tmp_path / name).read_text().replace(old, new))
        scores = study.run(file, tmp_path / "out")
        assert (scores["value"].item(), scores.attrs["fitted"]) == (purity, n_fitted)


@pytest.mark.usefixtures("with_page")
def test_failures_are_rows_and_the_others_go_on(tmp_path):
    (gate := tmp_path / "gate").touch()
    keys = small(
        probe("raises", trouble="raise", gate=str(gate)),
        probe("exits", trouble="exit"),
        {"estimator": "study_estimators.Short"},
        {"estimator": "study_estimators.Undecided"},
        probe("warns", trouble="warn"),
        measures=["lower_rand"],
    )
    with pytest.warns(se.SoftevalWarning, match="3 of 5 runs failed"):
        scores = study.run(keys, tmp_path / "out")
    assert list(scores["status"]) == ["failed", "failed", "failed", "undefined", "ok"]
    assert list(scores["value"].notna()) == [False] * 4 + [True]
    assert scores["message"][0] == "RuntimeError: no <b>luck</b> today"
    assert "2 objects and the data 30" in scores["message"][2]
    assert pd.read_csv(tmp_path / "out" / "fits.csv")["message"][4] == "shaky"
    gate.unlink()
    with pytest.warns(se.SoftevalWarning, match="2 of 5 runs failed"):
        assert study.run(keys, tmp_path / "out")["status"][0] == "ok"


def test_a_fits_warning_is_recorded_and_not_raised(tmp_path):
    keys = small({"estimator": "softeval.cluster.CE3", "params": {"n_neighbors": 29}})
    keys["algorithms"].append(probe("flat", power=0))
    assert set(study.run(keys, tmp_path)["status"]) == {"ok"}
    messages = pd.read_csv(tmp_path / "fits.csv")["message"]
    assert "empty core" in messages[0]
    assert "collapsed fit" in messages[1]


@pytest.mark.usefixtures("scratch_registry")
@pytest.mark.usefixtures("with_page")
def test_a_failing_measure_spoils_no_other(tmp_path):
    @se.register_measure("broken", bounds=(0, 1), greater_is_better=True, view="memberships")
    def broken(reference, candidate):
        raise ZeroDivisionError("oops")

    with pytest.warns(se.SoftevalWarning, match="oops"):
        scores = study.run(small(probe("p"), measures=["broken", "rough_rand"]), tmp_path)
    assert list(scores["status"]) == ["failed", "ok"]


@pytest.mark.parametrize("pattern", ["*.npz", "*.json"])
def test_a_damaged_fit_is_made_again(pattern, tmp_path):
    keys = small(probe("p"), seeds=2)
    first = study.run(keys, tmp_path)
    victim = next((tmp_path / "fits").glob(pattern))
    victim.write_bytes(victim.read_bytes()[:100])
    second = study.run(keys, tmp_path)
    assert second.attrs == {"fitted": 1, "reused": 1, "verdict": ANY}
    assert_same(second, first)


def test_a_record_that_lacks_a_field_is_made_again(tmp_path):
    keys = small(probe("p"), measures=["rough_rand"])
    first = study.run(keys, tmp_path)
    (file,) = (tmp_path / "fits").glob("*.json")
    whole = json.loads(file.read_text())
    for field in whole.keys() - {"files"}:
        file.write_text(json.dumps({key: whole[key] for key in whole if key != field}))
        with pytest.raises(se.InputError, match="run the study again"):
            study.report(tmp_path)
        assert study.run(keys, tmp_path).attrs["fitted"] == 1
    for field in ("values", "value"):
        file.write_text(file.read_text().replace(f'"{field}"', '"lost"'))
        again = study.run(keys, tmp_path)
        assert again.attrs["fitted"] == 0
        assert_same(again, first)


def test_reuse_across_an_upgrade_is_mentioned(tmp_path):
    study.run(small(probe("p")), tmp_path)
    (file,) = (tmp_path / "fits").glob("*.json")
    file.write_text(file.read_text().replace('"scipy": "', '"scipy": "0.'))
    with pytest.warns(se.SoftevalWarning, match="fits made with scipy 0.1"):
        assert study.run(small(probe("p")), tmp_path).attrs["reused"] == 1


@pytest.mark.usefixtures("with_page")
def test_the_users_files_stay_and_an_earlier_studys_tables_go(tmp_path):
    (tmp_path / "scores.csv").write_text("mine")
    with pytest.raises(se.InputError, match="would be overwritten"):
        study.run(small(probe("p")), tmp_path)
    assert (tmp_path / "scores.csv").read_text() == "mine"
    study.run(small(probe("p")), tmp_path / "out")
    (tmp_path / "out" / "tables" / "notes.txt").touch()
    study.run(small(probe("p"), measures=["soft_purity"]), tmp_path / "out")
    stems = {path.name.partition(".")[0] for path in (tmp_path / "out" / "tables").iterdir()}
    assert stems == {"notes", "soft_purity", "summary"}


def test_a_run_never_returns_the_table_of_another(tmp_path):
    class Intruder:
        def fit_predict(self, X):
            study.run(small(probe("other")), tmp_path)
            return X[:, 0] > 0

    with pytest.raises(se.InputError, match="another study was run"):
        study.run(small({"estimator": Intruder}), tmp_path)


def test_a_later_format_is_refused_and_left_alone(tmp_path):
    (tmp_path / "study.json").write_text(json.dumps({"format": "softeval-study", "version": 2}))
    for call in (lambda: study.report(tmp_path), lambda: study.run(small(probe("p")), tmp_path)):
        with pytest.raises(se.InputError, match="upgrade softeval"):
            call()
    assert [path.name for path in tmp_path.iterdir()] == ["study.json"]
