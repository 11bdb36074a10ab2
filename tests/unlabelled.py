"""The reference values for evaluation without labels."""

import json

import numpy as np
import support

import softeval as se

REFERENCE = json.loads((support.ROOT / "tests" / "data" / "without_labels.json").read_text())
DATA = {name: np.array(rows) for name, rows in REFERENCE["data"].items()}
INDICES = [name for name in se.list_measures() if se.measure_info(name).family == "validity"]


def stored(name):
    return support.stored(name, REFERENCE)


def score(name, X, partition, **options):
    info = se.measure_info(name)
    return info.function(*[X, partition][not info.needs_data :], **options)
