"""Estimates from sampled pairs, progress, and stopping."""

import io
import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from support import draw

import softeval as se
from softeval import progress
from softeval.cli import main
from softeval.compute import jobs
from softeval.measures.pairs import estimating
from softeval.testing import random_partition

SAMPLED = [
    *(
        f"{name}_index{options}"
        for name in ("rand", "jaccard", "dice", "fowlkes_mallows", "adjusted_rand")
        for options in ("", ":method=campello")
    ),
    "rand_index:metric=l2",
    "jaccard_index:metric=chebyshev",
    "rand_index:method=campello,tnorm=product",
    "credal_rand",
    "credal_rand:distance=belief",
    "rand_alpha:alpha=0.2",
]


def exact(r, c, measure):
    return se.compare(r, {"c": c}, measure).iloc[0, 0]


@pytest.mark.parametrize("measure", SAMPLED)
def test_the_interval_holds_the_exact_value(measure, rng):
    r, c = draw(["credal", "possibilistic"], 1900, rng, 4)
    found = se.estimate(r, c, measure, error=0.02, rng=rng, confidence=0.999)
    assert found.low < exact(r, c, measure) < found.high
    assert found.value - 0.02 <= found.low < found.value < found.high <= found.value + 0.02
    assert found.confidence == 0.999


@pytest.mark.parametrize("measure", ["rand_index", "jaccard_index"])
def test_coverage_is_at_least_the_confidence(measure, rng):
    p, q = rng.dirichlet(np.full(2, 0.3), (2, 600))
    truth = exact(p, q, measure)
    found = [se.estimate(p, q, measure, 0.05, seed, confidence=0.8) for seed in range(40)]
    assert np.mean([each.low <= truth <= each.high for each in found]) >= 0.8
    spread = np.std([each.value for each in found])
    assert 0 < abs(np.mean([each.value for each in found]) - truth) < 4 * spread / np.sqrt(40)


def test_a_pair_count_and_a_function_as_metric(rng):
    p, q = rng.dirichlet(np.ones(3), (2, 700))
    count = se.estimate(p, q, "pair_counts.b", error=0.01, rng=rng)
    assert count.low < se.pair_counts(p, q).b < count.high < count.low + 0.02 * 700 * 699 / 2
    found = se.estimate(p, q, error=0.05, rng=rng, metric=lambda a, b: np.abs(a - b).max())
    assert found.low < se.rand_index(p, q, metric="chebyshev") < found.high


def test_the_number_of_pairs_drawn_does_not_grow_with_n(rng, monkeypatch):
    sizes, moments = [], estimating._moments
    monkeypatch.setattr(estimating, "_moments", lambda *a: sizes.append(a[2]) or moments(*a))
    totals = []
    for n in 2000, 200_000:
        se.estimate(*rng.dirichlet(np.ones(3), (2, n)), error=0.003, rng=rng)
        totals.append(sum(sizes))
        sizes.clear()
    assert totals[1] < 1.5 * totals[0]


@pytest.mark.parametrize(
    ("kind", "n", "measure"),
    [
        ("fuzzy", 100, "jaccard_index"),
        ("fuzzy", 400, "jaccard_index"),
        ("hard", 3000, "rand_index"),
        ("hard", 3000, "rand_alpha"),
        ("fuzzy", 3000, "dice_index:method=brouwer"),
        ("fuzzy", 3000, "credal_rand:distance=conflict"),
        ("fuzzy", 3000, "nonspecificity"),
    ],
)
def test_a_cheap_exact_value_is_given_as_such(kind, n, measure, rng):
    r, c = draw([kind, "credal"], n, rng)
    value = exact(r, c, measure)
    assert se.estimate(r, c, measure) == se.Estimate(
        value=value, low=value, high=value, confidence=1
    )


def test_an_error_out_of_reach_draws_a_warning(rng, monkeypatch):
    monkeypatch.setattr(estimating, "MOST_PAIRS", 20_000)
    p, q = rng.dirichlet(np.ones(3), (2, 3000))
    with pytest.warns(se.SoftevalWarning, match="20,000 pairs, the most"):
        found = se.estimate(p, q, error=1e-6, rng=rng)
    assert found.low < se.rand_index(p, q) < found.high


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"measure": "transport"}, "needs one number; use one of: transport.d0"),
        ({"measure": "pair_counts"}, "needs one number; use one of: pair_counts.a"),
        ({"error": 0}, "error=0 must be a number strictly between"),
        ({"confidence": 95}, "confidence=95"),
        ({"measure": "rand_alpha:alpha=2"}, "alpha=2"),
        ({"measure": "rand_index:metric=l2", "metric": "l1"}, "given twice"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(se.InputError, match=message):
        se.estimate([0, 0, 1], [0, 1, 1], **arguments)


def test_estimates_on_the_command_line(rng, tmp_path, capsys):
    r, c = (random_partition("fuzzy", 1500, rng=rng) for _ in range(2))
    files = [str(tmp_path / name) for name in ("r.csv", "c.csv")]
    se.write(r, files[0]), se.write(c, files[1])
    command = ["compare", *files, "-m", "rand_index", "-m", "soft_purity", "--estimate"]
    assert main([*command, "--error", "0.01", "--format", "json"]) == 0
    row = json.loads(capsys.readouterr().out)[files[1]]
    assert row["rand_index_low"] < se.rand_index(r, c) < row["rand_index_high"]
    assert list(row)[3:] == ["soft_purity"]
    assert main(["pairwise", *files, "--estimate", "--error", "0.01"]) == 0
    assert "is an estimate, with bounds at 95% confidence" in capsys.readouterr().out
    assert main([*command[:-1], "--error", "0.01"]) == 2


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "setting", "is_drawn"),
    [(Terminal, "", True), (Terminal, "0", False), (io.StringIO, "", False)],
)
def test_progress_is_drawn_only_on_a_terminal(stream, setting, is_drawn, monkeypatch):
    clock = iter([0, 0, 60, 60, 60])
    monkeypatch.setattr(progress, "time", type("Clock", (), {"monotonic": lambda: next(clock)}))
    monkeypatch.setattr(sys, "stderr", stream())
    monkeypatch.setenv("SOFTEVAL_PROGRESS", setting)
    monkeypatch.setenv("TERM", "xterm")
    with progress.tracking("[red]pairs", 4) as advance, progress.tracking("inner", 1, 0) as inner:
        advance()
        inner()
    shown = sys.stderr.getvalue()
    assert ("[red]pairs" in shown and "0:03:00 left" in shown) if is_drawn else not shown
    assert "inner" not in shown


def test_an_interruption_cancels_the_jobs_that_wait(monkeypatch):
    def interrupt(result):
        raise KeyboardInterrupt

    monkeypatch.setenv("SOFTEVAL_NUM_THREADS", "2")
    begun = []
    with pytest.raises(KeyboardInterrupt):
        jobs.run_jobs((jobs.Job(lambda: begun.append(1)) for _ in range(999)), interrupt, "", 999)
    assert 1 <= len(begun) <= 4


@pytest.mark.skipif(os.name == "nt", reason="no signals between processes")
def test_ctrl_c_stops_a_run_of_an_hour():
    program = (
        "import numpy as np, signal, softeval as se\n"
        "from softeval.compute.pairs import kernel\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "visitor = kernel.visitor\n"
        "kernel.visitor = lambda task: lambda *a: (visitor(task)(*a), print(flush=True))\n"
        "se.rand_index(*np.random.default_rng(0).dirichlet([1, 1], (2, 3_000_000)))"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as process:
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in process.communicate(timeout=120)[1]
        finally:
            process.kill()


def test_ctrl_c_inside_a_kernel_stays_an_interruption(scratch_registry):
    @se.register_measure("interrupted", bounds=(0, 1), greater_is_better=True)
    def interrupted(reference, candidate):
        raise SystemError("returned a result with an exception set") from KeyboardInterrupt()

    with pytest.raises(KeyboardInterrupt):
        interrupted([0, 1], [0, 1])


def test_any_cheap_value_is_returned_exactly_after_alignment():
    reference, candidate = {"a": 0, "b": 0, "c": 1, "d": 1}, {"c": 5, "b": 5, "a": 5}
    with pytest.warns(se.SoftevalWarning, match="common objects"):
        found = se.estimate(reference, candidate, "soft_purity", align="common")
    assert (found.low, found.high, found.confidence) == pytest.approx((2 / 3, 2 / 3, 1))


def test_bounds_wider_than_the_error_are_pointed_out(scratch_registry):
    @se.register_measure("wide", bounds=(0, 1), greater_is_better=True)
    def wide(reference, candidate, confidence=0.5):
        return se.Estimate(value=0.5, low=0.4, high=0.6, confidence=confidence)

    with pytest.warns(se.SoftevalWarning, match="an error of 0.1 only"):
        assert se.estimate([0, 1], [0, 1], "wide", confidence=0.99).confidence == 0.99
