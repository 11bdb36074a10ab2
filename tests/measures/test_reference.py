"""Values computed from the definitions; "confirmed_by" names a package that gave the same."""

import json

import pytest
from support import REFERENCE, ROOT, VERDICTS, close, stored

import softeval as se

CASES = [
    pytest.param(
        case["reference"],
        case["candidate"],
        expected,
        id="-".join(
            map(
                str,
                [
                    case["reference"],
                    case["candidate"],
                    expected["measure"],
                    *expected["options"].values(),
                ],
            )
        ),
    )
    for case in REFERENCE["cases"]
    for expected in case["expected"]
]


@pytest.mark.parametrize(("reference", "candidate", "expected"), CASES)
def test_reference_value(reference, candidate, expected):
    measure = expected["measure"]
    result = getattr(se, measure)(stored(reference), stored(candidate), **expected["options"])
    if measure == "transport":
        assert (result.exact, result.method, result.confidence) == (True, "exact", 1)
        result = [result.d0, result.d1]
    elif measure == "pair_counts":
        result = [result.a, result.b, result.c, result.d]
    else:
        assert type(result) is float
    assert result == pytest.approx(expected["value"], rel=0, abs=1e-9)


def test_worked_example_of_the_hrhs_paper():
    example = json.loads((ROOT / "tests" / "data" / "tables.json").read_text())["worked_example"]
    p = example["memberships"]
    counts = list(se.pair_counts(p, p, method="brouwer"))
    assert counts == pytest.approx(example["brouwer_counts"], abs=5e-5)
    for method in "brouwer", "frigui", "hrhs":
        expected = example[f"{method}_rand"]
        assert se.rand_index(p, p, method=method) == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize("measure", sorted({name for case in VERDICTS for name in case["values"]}))
def test_verdicts_with_and_without_weights(measure):
    cases = [case for case in VERDICTS if measure in case["values"]]
    for case in cases:
        pair = stored(case["reference"]), stored(case["candidate"])
        found = getattr(se, measure)(*pair, sample_weight=case["sample_weight"])
        assert type(found) is float
        assert found == close(case["values"][measure]), case
