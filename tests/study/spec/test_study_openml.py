import gzip
import hashlib
import json
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from sklearn import datasets
from study_support import probe, small

import softeval as se
from softeval import study
from softeval.study import load_dataset


def openml_pages(number, layout, rows, **types):
    """The pages that OpenML's API has for a data set of two features and a class."""
    types = {"x": "numeric", "y": "numeric", "kind": "{low,high}"} | types
    head = "".join(f"@attribute {name} {kind}\n" for name, kind in types.items())
    arff = f"@relation toy\n{head}@data\n{rows}"
    description = {
        **{"id": number, "file_id": number, "name": "toy", "version": "1", "status": "active"},
        **{
            "format": layout,
            "description": "",
            "url": f"https://openml.invalid/data/v1/download/{number}",
        },
        "md5_checksum": hashlib.md5(arff.encode()).hexdigest(),
    }
    features = [
        {"index": str(index), "name": name, "is_ignore": "false", "is_row_identifier": "false"}
        | {
            "is_target": json.dumps(name == "kind"),
            "number_of_missing_values": str(rows.count("?") if name == "kind" else 0),
        }
        | (
            {"data_type": "numeric"}
            if types[name] == "numeric"
            else {"data_type": "nominal", "nominal_value": types[name][1:-1].split(",")}
        )
        for index, name in enumerate(types)
    ]
    api = "/api/v1/json/data"
    return {
        f"{api}/{number}": json.dumps({"data_set_description": description}),
        f"{api}/features/{number}": json.dumps({"data_features": {"feature": features}}),
        f"{api}/qualities/{number}": "{}",
        f"/data/v1/download/{number}": arff,
    }


@pytest.fixture
def openml(monkeypatch, tmp_path):
    """A stand-in on loopback, which gets every request of urllib. Gives the pages that it has."""
    pages = openml_pages(1, "ARFF", "0,1,low\n2,0,low\n8,1,high\n")
    pages |= openml_pages(2, "Sparse_ARFF", "{1 1,2 low}\n{0 2,2 low}\n{0 8,1 1,2 high}\n")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path in pages else 412)
            self.end_headers()
            self.wfile.write(pages.get(self.path, "").encode())

        def log_message(self, *arguments):
            pass

    class Diverting(urllib.request.BaseHandler):
        def default_open(self, request):
            local = f"http://127.0.0.1:{server.server_port}{urlsplit(request.full_url).path}"
            return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(local)

    opener = urllib.request.OpenerDirector()
    opener.add_handler(Diverting())
    monkeypatch.setattr(urllib.request, "_opener", opener)
    monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path / "cache"))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield pages
        server.shutdown()


@pytest.mark.parametrize("number", [1, 2], ids=["dense", "sparse"])
def test_openml_is_fetched_once(openml, number):
    for _ in range(2):
        X, classes = load_dataset(openml=number)
        assert X.tolist() == [[0, 1], [2, 0], [8, 1]]
        assert se.rand_index([0, 0, 1], classes) == 1
        openml.clear()


@pytest.mark.usefixtures("without_figures")
def test_openml_with_another_label_in_a_study(openml, tmp_path):
    X, classes = load_dataset(openml=1, label="y", categorical="drop")
    assert X.tolist() == [[0], [2], [8]]
    assert se.rand_index([1, 0, 1], classes) == 1
    scores = study.run(small(probe("p"), datasets=[{"openml": 1}]), tmp_path / "out")
    assert set(zip(scores["dataset"], scores["status"], strict=True)) == {("openml-1", "ok")}


def test_openml_without_that_data_set(openml):
    with pytest.raises(se.InputError, match=r"cannot fetch OpenML's data set 3: .*not found"):
        load_dataset(openml=3)


@pytest.mark.parametrize(
    "values",
    [("007", "7", "12"), ("true", "false", "TRUE"), ("1", "1.0", "2"), ("'a b'", "c", "1")],
)
@pytest.mark.parametrize("layout", ["ARFF", "Sparse_ARFF"])
def test_nominal_values_are_names_whatever_they_look_like(openml, layout, values):
    a, b, c = values
    nominal = "{" + ",".join(values) + "}"
    rows = f"1,{b},{b}\n2,{a},{a}\n3,{c},{c}\n4,{a},{a}\n5,{b},?\n"
    if layout == "Sparse_ARFF":  # which omits the first value of a nominal column
        rows = f"{{0 1,1 {b},2 {b}}}\n{{0 2}}\n{{0 3,1 {c},2 {c}}}\n{{0 4}}\n{{0 5,1 {b},2 ?}}\n"
    openml |= openml_pages(4, layout, rows, y=nominal, kind=nominal)
    with pytest.raises(se.InputError, match=r"columns 'y' .*categorical"):
        load_dataset(openml=4)
    with pytest.raises(se.InputError, match=r"missing in the column 'kind' \(row 4"):
        load_dataset(openml=4, categorical="onehot")
    X, classes = load_dataset(openml=4, categorical="onehot", missing="drop", ignore_case=False)
    assert [classes.clusters[i] for i in classes.labels] == [v.strip("'") for v in (b, a, c, a)]
    assert X[:, 0].tolist() == [1, 2, 3, 4]
    assert sorted(X[:, 1:].T.tolist()) == [[0, 0, 1, 0], [0, 1, 0, 1], [1, 0, 0, 0]]


def test_a_sparse_feature_of_0_and_1_is_a_number(openml):
    openml |= openml_pages(4, "Sparse_ARFF", "{1 1}\n{0 2}\n{0 8,2 high}\n", y="{0,1}")
    assert load_dataset(openml=4)[0].tolist() == [[0, 1], [2, 0], [8, 0]]


def test_a_label_that_is_no_column(openml):
    with pytest.raises(se.InputError, match="no column 'class'; found 'x', 'y', 'kind'"):
        load_dataset(openml=1, label="class")


def bundled_pages(number):
    """The real replies, cut short, that scikit-learn keeps for its own tests."""
    folder = Path(datasets.__file__).parent / "tests" / "data" / "openml" / f"id_{number}"

    def reply(pattern):
        return "".join(gzip.decompress(p.read_bytes()).decode() for p in folder.glob(pattern))

    description = json.loads(reply(f"*-jd-{number}.json.gz"))["data_set_description"]
    api = "/api/v1/json/data"
    return {
        f"{api}/{number}": reply(f"*-jd-{number}.json.gz"),
        f"{api}/features/{number}": reply(f"*-jdf-{number}.json.gz"),
        f"{api}/qualities/{number}": reply(f"*-jdq-{number}.json.gz"),
        urlsplit(description["url"]).path: reply("*.arff.gz"),
        f"/data/v1/download/{description['file_id']}": reply("*.arff.gz"),
    }


@pytest.mark.filterwarnings("ignore:Version 1 of dataset")
@pytest.mark.parametrize("number", [2, 61, 62, 292, 40945])
def test_real_replies_agree_with_another_parser(openml, number):
    openml |= bundled_pages(number)
    other = datasets.fetch_openml(data_id=number, parser="liac-arff")
    if number == 292:
        numbers, gaps = other.data.toarray(), []
    else:
        gaps = list(other.data.columns[other.data.isna().any()])
        numbers = other.data.drop(columns=gaps).select_dtypes("number").to_numpy(dtype=float)
    X, classes = load_dataset(openml=number, categorical="drop", drop=gaps, ids=False)
    assert pytest.approx(numbers) == X
    assert [classes.clusters[i] for i in classes.labels] == list(other.target)
