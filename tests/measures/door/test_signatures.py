"""Editors and type checkers see a measure's own options beside the door's."""

import inspect
import re

import pytest
from support import ROOT

import softeval as se

PROGRAM = """
import softeval as se

@se.register_measure("mine", bounds=(0, 1), greater_is_better=True)
def mine(reference: se.CredalPartition, candidate: se.CredalPartition, *, power: int = 1) -> float:
    return 0.0

r, X = [0, 0, 1], [[0.0], [1.0], [5.0]]
value: float = se.nmi(r, r, average="max", region="lower", sample_weight=r, ignore_label=255)
value = se.nmi(reference=r, candidate=r, align="position")
value = se.xie_beni(X, r, m=2, sample_weight=r) + se.coverage(r, ignore_label=-1)
value = mine(r, r, power=2, sample_weight=r) + se.transport(r, r, base="rand").d1
se.nmi(r, r, averge="max")  # wrong
se.nmi(r, r, sample_weights=r)  # wrong
se.nmi(r, r, average=1)  # wrong
se.nmi(r)  # wrong
se.xie_beni(X, r, fuzzifier=2)  # wrong
se.coverage(r, regoin="lower")  # wrong
mine(r, r, powr=2)  # wrong
se.transport(r, r).d2  # wrong
"""


@pytest.mark.parametrize("name", se.list_measures())
def test_every_measure_names_its_inputs_and_options(name):
    info = se.measure_info(name)
    parameters = inspect.signature(info.function).parameters
    assert list(parameters)[: info.n_inputs] in (
        ["reference", "candidate"],
        ["partition"],
        ["X", "partition"],
    )
    assert list(parameters)[-4:] == ["region", "align", "sample_weight", "ignore_label"]
    assert all(p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in parameters.values())


def test_mypy_rejects_the_wrong_lines_and_no_others(tmp_path, monkeypatch):
    api = pytest.importorskip("mypy.api")
    monkeypatch.chdir(ROOT)  # to share the cache of the lint
    (program := tmp_path / "program.py").write_text(PROGRAM)
    report, _, _ = api.run([str(program)])
    rejected = {int(number) for number in re.findall(r"program\.py:(\d+): error", report)}
    lines = enumerate(PROGRAM.splitlines(), start=1)
    assert rejected == {number for number, line in lines if line.endswith("# wrong")}, report
