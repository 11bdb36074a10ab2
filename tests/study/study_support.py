"""Small studies, as dicts and as files."""

import json
import os
import time
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd

ESTIMATORS = Path(__file__).with_name("study_estimators.py")
MEASURES = ["rough_rand", "soft_purity"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def blobs(name, **params):
    return {"name": name, "builtin": "blobs", "params": {"n_objects": 30, **params}}


def probe(name, **params):
    return {"name": name, "estimator": "study_estimators.Probe", "params": params}


def small(*algorithms, **keys):
    """One data set unless told otherwise, since a report without diagrams is quick."""
    return {"measures": MEASURES, "datasets": [blobs("a")], "algorithms": list(algorithms)} | keys


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {as_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_toml, value)) + "]"
    return json.dumps(value, default=os.fspath)


def write_study(study, folder):
    """A study file with the estimators beside it."""
    folder.mkdir(exist_ok=True)
    (folder / "beside.py").write_bytes(ESTIMATORS.read_bytes())
    text = "".join(f"{key} = {as_toml(value)}\n" for key, value in study.items())
    (folder / "study.toml").write_text(text.replace("study_estimators.", "beside."))
    return folder / "study.toml"


def assert_same(first, second):
    pd.testing.assert_frame_equal(first, second, check_exact=True)


def n_lines(path):
    return len(path.read_text().splitlines()) if path.exists() else 0


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
