"""The text files of population genetics, topic models and community detection."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from support import ROOT

import softeval as se
from softeval.inputs.drafts import Source
from softeval.io.loading import load
from softeval.io.reading import parse_file, read_runs, read_with_notes
from softeval.registry import FORMATS

REPORTED = ROOT / "tests" / "data" / "reported"
SAMPLES = {
    "baps.txt": "baps",
    "bigclam_cmtyvv.txt": "bigclam",
    "clumpp_merged.txt": "clumpp",
    "infomap.clu": "infomap",
    "infomap.tree": "infomap",
    "keel.dat": "keel",
    "lfr_community.dat": "lfr",
    "mallet_pairs.txt": "mallet",
    "oslom_tp": "oslom",
    "structure_f": "structure",
    "tess.txt": "tess",
    "weka_clustered.arff": "arff",
}
SHARES = np.array([[0.2, 0.8], [0.7, 0.3]])
ANCESTRY = "Inferred ancestry of individuals:\n"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "result").write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / "result"

    return save


def members(partition):
    inside = partition.memberships().T > 0
    ids = np.array(list(partition.ids), dtype=object)
    return {name: set(ids[rows]) for name, rows in zip(partition.clusters, inside, strict=True)}


@pytest.mark.parametrize("name", SAMPLES)
def test_one_signature_fits(name):
    file = load(REPORTED / name, {})
    fitting = [f.name for f in FORMATS.entries() if callable(f.signature) and f.signature(file)]
    assert fitting == [SAMPLES[name]]


@pytest.mark.parametrize("name", SAMPLES)
def test_a_renamed_and_packed_copy_from_windows_reads_the_same(name, saved):
    text = (REPORTED / name).read_text().replace("\n", "\r\n")
    copy, original = (
        se.read(saved(gzip.compress(text.encode("utf-8-sig")))),
        se.read(REPORTED / name),
    )
    assert copy.ids == original.ids
    assert np.array_equal(copy.memberships(), original.memberships())


@pytest.mark.parametrize(
    ("name", "good", "bad", "line"),
    [
        ("baps.txt", "0.09  0.30  0.61", "0.09  0.30", 12),
        ("baps.txt", "9:    0.16  0.76  0.08:  0\n", "", 17),
        ("clumpp_merged.txt", "0.4649", "0.4x49", 3),
        ("infomap.clu", "7 2 0.0772194", "7", 10),
        ("infomap.tree", '"n7" 7', '"n7', 9),
        ("keel.dat", "3.3, 3.0, elm", "3.3, elm", 11),
        ("keel.dat", "3.3, 3.0, elm", "3.3, 3.0, fir", 11),
        ("lfr_community.dat", "4\t3 \n", "4\tx \n", 4),
        ("lfr_community.dat", "4\t3 \n", "3\t3 \n", 4),
        ("lfr_community.dat", "4\t3 \n", "#DIV/0!\t3 \n", 4),
        ("clumpp_merged.txt", "  3:", "#N/A", 3),
        ("infomap.clu", "7 2 0.0772194", "#N/A x 0.07", 10),
        ("mallet_pairs.txt", "1\tfile", "#REF!\tfile", 3),
        ("mallet_pairs.txt", "\t0.03404872", "", 2),
        ("mallet_pairs.txt", "1\t0.03404872", "2\t0.03404872", 2),
        ("oslom_tp", "11 15", "11", 4),
        ("structure_f", " 0.047 0.456", " 0.047", 28),
        ("structure_f", "  9      W35    (0)   :  0.464 0.240 0.296 \n", "", 33),
        ("tess.txt", "000004:", "x00004:", 6),
        ("weka_clustered.arff", "2.84,82", "2.84", 11),
        ("weka_clustered.arff", "2.84", "deep", 11),
    ],
)
def test_damage_is_told_with_its_line(name, good, bad, line, saved):
    with pytest.raises(se.InputError, match=f"line {line} "):
        se.read(saved((REPORTED / name).read_text().replace(good, bad)))


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        (ANCESTRY + " (%Miss) :\n 1  (0) : 0.200 0.800\n 2 (12) : 0.700 0.300\n", [1, 2]),
        (ANCESTRY + "Label (%Miss) Pop:\n1 007 (0) 4 : 0.2 0.8\n2 7 (0) 4 : 0.7 0.3", ["007", "7"]),
        (
            ANCESTRY
            + "1 a:1 (0) : 0.2 0.8  (0.1,0.3) (0.7,0.9)\n2 b (0) : 0.7 0.3  (0.6,0.8) (0,1)",
            ["a:1", "b"],
        ),
        (ANCESTRY + "(%Miss) : Ind's r\n1 (0) : 0.0123  0.2 0.8\n2 (0) : 0.5 0.7 0.3\n", [1, 2]),
        ("1 11 (0) 1 : 0.2 0.8\n2 12 (0) 1 : 0.7 0.3\n", [11, 12]),
        ("1: 0.2 0.8 25\n2: 0.7 0.3 4\n", [1, 2]),
        ("#doc source topic proportion ...\n0 a b.txt 1 0.8 0 0.2 \n1 c 0 0.7 1 0.3 \n", [0, 1]),
        (
            "#doc name topic proportion ...\n0\t5\t1\t0.8\t0\t0.2\t\n1\t6\t0\t0.7\t1\t3.0E-1\t",
            [0, 1],
        ),
        ("#doc name topic proportion ...\n0\t5\t0.2\t0.8\n1\t6\t0.7\t0.3\n", [0, 1]),
        ("0\ta\t1\t0.8\t0\t0.2\n1\tb\t0\t0.7\t1\t0.3\n", [0, 1]),
    ],
)
def test_the_forms_of_proportions(text, ids, saved):
    partition = se.read(saved(text))
    assert list(partition.ids) == ids
    assert partition.memberships() == pytest.approx(SHARES)


@pytest.mark.parametrize(
    "text",
    [
        ANCESTRY + "1 a (0) : 1.000\n2 b (0) : 1.000\n",
        "1: 1.0000 1\n2: 1.0000 1\n",
        "#doc name topic proportion ...\n0\ta\t0\t1.0\t\n1\tb\t0\t1.0\t\n",
        "#module 0 size: 2 bs: 0.1\n1 2 \n",
        '1:1 0.5 "a" 1\n1:2 0.5 "b" 2\n',
    ],
)
def test_one_cluster(text, saved):
    assert se.read(saved(text)).memberships().tolist() == [[1], [1]]


def test_structure_s_table_may_lie_deep(saved):
    text = (REPORTED / "structure_f").read_text().replace(ANCESTRY, "0.1 0.2\n" * 10**4 + ANCESTRY)
    assert se.read(saved(text)).memberships()[0] == pytest.approx([0.178, 0.41, 0.412])


def test_probabilities_of_migration_are_no_memberships(saved):
    with pytest.raises(se.InputError, match=r"line 2 .*USEPOPINFO"):
        se.read(saved(ANCESTRY + "1 a (0) 1 : 0.999 | Pop 2: 0.000 0.000 0.001 |\n"))


@pytest.mark.parametrize(
    "text",
    [
        ANCESTRY + "1 population_ (0) : 0.2 0.8\n2 population_ (0) : 0.7 0.3\n",
        "\n1 7 (0) 1 : 0.2 0.8\n2 7 (0) 1 : 0.7 0.3\n",
        "Estimated Clustering Probabilities\n01: 0.2 0.8 1\n001: 0.7 0.3 1\n",
        "RESULTS OF ADMIXTURE ANALYSIS\n1: 0.2 0.8: 1\n1: 0.7 0.3: 1\n",
    ],
)
def test_a_repeated_label_matches_no_individual(text, saved):
    for reader in (se.read, read_runs):
        with pytest.raises(se.InputError, match=r"line 3 repeats.*line 2.*ids=False"):
            reader(saved(text))
    for found in (se.read(saved(text), ids=False), read_runs(saved(text), ids=False)["run1"]):
        assert (found.ids, found.memberships().tolist()) == (None, SHARES.tolist())


def test_clumpp_s_individuals_are_matched_by_their_labels(saved):
    rows = [(1, 0.9), (2, 0.8), (3, 0.1), (4, 0.2), (5, 0.9), (6, 0.1)]

    def read(rows):
        lines = (f"{i} {label} (0) 1 : {a} {1 - a:.1f}" for i, (label, a) in enumerate(rows, 1))
        return se.read(saved("\n".join(lines)))

    assert se.rand_index(read(rows), read(rows[2:] + rows[:2])) == pytest.approx(1)


def test_every_topic_without_a_header_keeps_its_number():
    path = ROOT / "tests" / "data" / "faults" / "mallet_dense.txt"
    partition = se.read(path, ids="name")
    assert (partition.clusters, partition.ids[1]) == ((0, 1, 2, 3), "doc1.txt")
    assert partition.memberships() == pytest.approx(np.loadtxt(path, usecols=range(2, 6)))


def test_an_individual_that_baps_left_out_is_missing(saved):
    path = saved((REPORTED / "baps.txt").read_text().replace("0.09  0.30  0.61:  0", ""))
    with pytest.raises(se.InputError, match=r"line 12: .*missing"):
        se.read(path)


@pytest.mark.parametrize("numbers", [(1, 2, 1, 2), (1, 2, 3, 4)])
def test_stacked_runs(numbers, saved):
    rows = (
        "{} 1 (0) 1 : 0.5 0.5\n{} 2 (0) 1 : 0.1 0.9\n{} 1 (0) 1 : 0.2 0.8\n{} 2 (0) 1 : 0.7 0.3\n"
    )
    path = saved(rows.format(*numbers))
    assert se.read(path, name="run2").memberships() == pytest.approx(SHARES)
    with pytest.raises(se.InputError, match="run1 to run2"):
        se.read(path, name="run3")
    runs = parse_file(load(path, {"name": "*"}), Source())[0]
    assert list(runs) == ["run1", "run2"]
    assert runs["run2"].to_dict("index") == {1: {1: 0.2, 2: 0.8}, 2: {1: 0.7, 2: 0.3}}


def test_topics_that_are_left_out_need_rescaling(saved):
    path = saved("#doc name topic proportion ...\n0\ta\t4\t0.6\t0\t0.15\n1\tb\t0\t0.4\n")
    with pytest.raises(se.InputError, match=r"line 2: .*normalize=True"):
        se.read(path)
    partition = se.read(path, normalize=True, ids="name")
    assert (list(partition.ids), partition.clusters) == (["a", "b"], (0, 4))
    assert partition.memberships() == pytest.approx(np.array([[0.2, 0.8], [1, 0]]))


TREE = '# path flow name node_id\n1:1:1 0.3 "a "b" c" 5\n1:2:1 0.3 "d" 6\n2:1 4e-01 "e" 7\n'
STATES = "# state_id module flow node_id layer_id\n0 1 0.3 5 1\n1 2 0.3 5 2\n2 2 0.4 6 2\n"


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (TREE, {}, {1: {5, 6}, 2: {7}}),
        (TREE, {"name": "level2"}, {"1:1": {5}, "1:2": {6}, "2": {7}}),
        (TREE + "*Links directed\n*Links root 0 0 1 2\n1 2 0.1\n", {}, {1: {5, 6}, 2: {7}}),
        ('# Codelength = 3 bits.\n1:1 0.5 "a"\n2:1 0.5 "b"\n', {}, {1: {"a"}, 2: {"b"}}),
        ("# node cluster flow:\n5 1 0.5\n6 2 0.5\n", {}, {1: {5}, 2: {6}}),
        ("# node_id module flow\n5 1 0.5\n6 2 0.5\n", {"name": "module"}, {1: {5}, 2: {6}}),
        ("5 1\n6 2\n", {"format": "infomap"}, {1: {5}, 2: {6}}),
        (STATES, {}, {1: {5}, 2: {5, 6}}),
        (STATES, {"ids": "state_id"}, {1: {0}, 2: {1, 2}}),
        ("1\t2\n2\t2 3\n3\t3\n", {}, {2: {1, 2}, 3: {2, 3}}),
        ("```\n1,2\n2,2 3\n3,3\n```\n", {}, {2: {1, 2}, 3: {2, 3}}),
        ('"1.0";"2"\n"2.0";"2 3"\n"3E+00";"3"\n', {}, {2: {1, 2}, 3: {2, 3}}),
        ("1 2\n2 2 3\n3 3\n", {"format": "lfr"}, {2: {1, 2}, 3: {2, 3}}),
        ("5\t1\t9\t\n2\t9\t4\t\n", {}, {0: {1, 5, 9}, 1: {2, 4, 9}}),
        ("a b\tc\td\t\ne\td\t\n", {}, {0: {"a b", "c", "d"}, 1: {"d", "e"}}),
        ("a\tb\t\nc\tb\t\n", {"format": "bigclam"}, {0: {"a", "b"}, 1: {"b", "c"}}),
    ],
)
def test_the_forms_of_communities(text, options, expected, saved):
    assert members(se.read(saved(text), **options)) == expected


def test_an_overlap_far_down_is_found(saved):
    rows = "".join(f"{node}\t{node % 2 + 1} \n" for node in range(1, 20_000))
    partition = se.read(saved(rows + "20000\t1 2 \n"))
    assert partition.memberships()[-2:].tolist() == [[0, 1], [0.5, 0.5]]


def test_named_communities_do_not_pass_for_lfr(saved):
    path = saved("1\t5 6 7\n2\t8 9\n")
    with pytest.raises(se.InputError, match=r"transpose=False.*transpose=True"):
        se.read(path)
    assert members(se.read(path, transpose=True)) == {1: {5, 6, 7}, 2: {8, 9}}
    for options in ({"transpose": False}, {"format": "lfr"}):
        assert members(se.read(path, **options)) == {5: {1}, 6: {1}, 7: {1}, 8: {2}, 9: {2}}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("1\t2 \n2\t2 \n3\t1 \n4\t1 \n", {}),
        ("11\t2\t\n25\t3\t\n37\t1\t\n", {}),
        ("1\t0\t0\t\n0\t1\t1\t\n0\t0\t1\t\n", {}),
        ("id\tname\tlabel\t\ns1\tash\tx\t\ns2\telm\ty\t\ns3\toak\tx\t\n", {}),
        ("5\t1\t9\t\n2\t9\t4\t\n", {"normalize": True}),
        ("0\ta\t2\t0.9\n1\tb\t1\t0.8\n2\tc\t2\t0.7\n", {"name": 2}),
        ("0\t0.0\t0.3\t0.7\n1\t0.0\t0.6\t0.4\n2\t0.0\t0.5\t0.5\n", {}),
        ("id,cell\n1,1 2\n2,2 1\n3,1 2\n", {}),
        ("PAR1,x\nPAR2,y\nPAR3,x\n", {"header": False}),
    ],
)
def test_a_plain_table_stays_one(text, options, saved):
    assert read_with_notes(saved(text), **options)[1]["format"] == "text"


@pytest.mark.parametrize("name", ["p.csv", "p.tsv"])
def test_labels_that_we_wrote_are_no_communities(name, tmp_path):
    se.write(se.HardPartition(["1 2", "2 1", "1 2", "2 1"], ids=[1, 2, 3, 4]), tmp_path / name)
    assert se.read(tmp_path / name).clusters == ("1 2", "2 1")


def test_the_manual_lists_every_format():
    page = Path(ROOT, "docs", "reference", "files.md").read_text()
    assert [name for name in se.list_formats() if f"`{name}`" not in page] == []
