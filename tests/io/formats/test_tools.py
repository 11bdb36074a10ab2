"""Files as other tools save them, with the values that the definitions give."""

import json
import shutil

import pytest
from support import ROOT

import softeval as se

TOOLS = ROOT / "tests" / "data" / "tools"
MANIFEST = json.loads((TOOLS / "manifest.json").read_text())
every_file = pytest.mark.parametrize("entry", MANIFEST, ids=lambda entry: entry["file"])


@every_file
def test_the_listed_kind_and_values(entry):
    p, truth = se.read(TOOLS / entry["file"], **entry["options"]), se.read(TOOLS / entry["truth"])
    assert p.kind == entry["kind"]
    assert se.rand_index(truth, p) == pytest.approx(entry["rand_index"], abs=1e-6)
    assert se.credal_rand(truth, p) == pytest.approx(entry["credal_rand"], abs=1e-6)


@pytest.mark.parametrize(
    "name", ["evclust_ecm.rds", "matlab_fcm.mat", "fcm_with_species.xlsx", "threeway_ce3.npy"]
)
def test_the_content_tells_the_format(name, tmp_path):
    expected = se.read(TOOLS / name).memberships()
    assert (se.read(shutil.copy(TOOLS / name, tmp_path / "p.csv")).memberships() == expected).all()


def test_a_workspace_with_several_partitions():
    with pytest.raises(
        se.InputError, match=r"several.*'fkm', 'rough', 'ecm_fit', 'species'.*name="
    ):
        se.read(TOOLS / "workspace.RData")
    kinds = {"fkm": "fuzzy", "rough": "rough", "species": "hard", "ecm_fit$y.pl": "hard"}
    assert {name: se.read(TOOLS / "workspace.RData", name=name).kind for name in kinds} == kinds


@pytest.mark.parametrize("name", ["species", "Species", "FCM/species"])
def test_labels_beside_memberships(name):
    labels = se.read(TOOLS / "fcm_with_species.xlsx", name=name)
    assert se.rand_index(se.read(TOOLS / "truth_ids.csv"), labels) == 1


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("fclust_fkm_noise_U.csv", "noise=True"),
        ("softclustering_pcm.csv", 'kind="possibilistic"'),
        ("fcm_long.csv", "normalize=True"),
    ],
)
def test_a_file_without_its_option_names_it(name, message):
    with pytest.raises(se.InputError, match=message):
        se.read(TOOLS / name)
