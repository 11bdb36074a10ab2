"""The reference values for evaluation without labels."""

import json

import numpy as np
from support import ROOT

import softeval as se
from softeval.registry import KINDS

REFERENCE = json.loads((ROOT / "tests" / "data" / "without_labels.json").read_text())
DATA = {name: np.array(rows) for name, rows in REFERENCE["data"].items()}
INDICES = [name for name in se.list_measures() if se.measure_info(name).family == "validity"]


def stored(name):
    kind, *arrays = REFERENCE["partitions"][name].values()
    return KINDS.get(kind)(*arrays)


def score(name, X, partition, **options):
    info = se.measure_info(name)
    return info.function(*[X, partition][not info.needs_data :], **options)
