"""Values computed from the definitions; "confirmed_by" names a package that gave the same."""

import json
import math
from contextlib import nullcontext

import pytest
from support import ROOT, stored

import softeval as se

REFERENCE = json.loads((ROOT / "tests" / "data" / "regions_and_covers.json").read_text())


def name_of(case):
    parts = [case[key] for key in ("reference", "candidate", "measure")]
    return "-".join(map(str, [*parts, *case["options"].values(), case.get("field", "")]))


@pytest.mark.parametrize("case", REFERENCE["cases"], ids=name_of)
def test_reference_value(case):
    partitions = (stored(case[side], REFERENCE) for side in ("reference", "candidate"))
    is_undefined = case["value"] is None
    with pytest.warns(se.SoftevalWarning, match="NaN") if is_undefined else nullcontext():
        result = getattr(se, case["measure"])(*partitions, **case["options"])
    value = getattr(result, case["field"]) if "field" in case else result
    assert type(value) is float
    expected = math.nan if is_undefined else case["value"]
    assert value == pytest.approx(expected, rel=0, abs=1e-9, nan_ok=True)
