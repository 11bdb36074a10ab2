"""When kernels are compiled, and that it changes nothing but the time."""

import io
import os
import subprocess
import sys
import time

import numpy as np
import pytest
from support import ROOT, draw

import softeval as se
from softeval import progress
from softeval.cli import main
from softeval.compute import jit
from softeval.compute.pairs import packing

PAIR_LOOPS = [
    "jaccard_index",
    "jaccard_index:metric=l2",
    "jaccard_index:metric=chebyshev",
    "jaccard_index:method=campello",
    "jaccard_index:method=campello,tnorm=product",
    "adjusted_rand_index",
    "credal_rand",
    "credal_rand:distance=belief",
    "rand_alpha:alpha=0.3",
]


def run(script, cache, **variables):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(cache), **variables}
    command = [sys.executable, "-W", "error", "-c", script]
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize("measure", PAIR_LOOPS)
def test_the_compiled_loop_agrees_with_the_one_in_numpy(measure, rng, monkeypatch):
    """The tests of the definitions, whose inputs are small, cover the one in NumPy."""
    pairs = [draw(kinds, 70, rng, 6) for kinds in (["fuzzy", "credal"], ["rough", "possibilistic"])]

    def scores():
        return [se.compare(first, {"c": second}, [measure]).iloc[0, 0] for first, second in pairs]

    in_numpy = scores()
    monkeypatch.setattr(packing, "_FEW_OBJECTS", 0)
    assert scores() == pytest.approx(in_numpy, abs=1e-12)


def test_small_inputs_need_no_compiler(tmp_path):
    script = f"""
import sys, softeval as se
iris = {{name: se.read(f"examples/iris/{{name}}.csv") for name in ("fuzzy", "rough", "three_way")}}
se.compare(se.read("examples/iris/species.csv"), iris)
se.compare(iris["fuzzy"], iris, {[*PAIR_LOOPS, "soft_nmi", "logical_entropy"]})
print("numba" in sys.modules)
"""
    assert run(script, tmp_path) == "False\n"


def test_a_generic_processor_and_a_full_disk(tmp_path):
    """The vectors, their intrinsics and the prefetch, with a cache that can take no byte."""
    pytest.importorskip("resource")
    script = """
import resource, signal, numpy as np, softeval as se
from softeval.measures.pair_counting import adjusted
from softeval.compute.pairs import packing
from softeval.testing import random_partition
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
pair = [random_partition("credal", 50, 3, rng=seed) for seed in (0, 1)]
measures = se.adjusted_rand_index, se.credal_rand
in_numpy = [measure(*pair) for measure in measures]
packing._FEW_OBJECTS = adjusted.MOST_SORTED_PAIRS = 0
np.testing.assert_allclose([measure(*pair) for measure in measures], in_numpy, atol=1e-9)
"""
    run(script, tmp_path, NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="")
    assert not any(path.stat().st_size for path in tmp_path.rglob("*.nb?"))


def test_without_the_compiler_the_kernels_run_in_python(tmp_path):
    script = f"""
import numpy as np, softeval as se
from softeval.compute import jit
from softeval.measures.pair_counting import adjusted
from softeval.compute.pairs import packing
from softeval.testing import random_partition
pair = [random_partition("credal", 20, 3, rng=seed) for seed in (0, 1)]
def scores():
    return se.compare(pair[0], {{"c": pair[1]}}, {[*PAIR_LOOPS, "soft_nmi"]})
usual = scores()
packing._FEW_OBJECTS = adjusted.MOST_SORTED_PAIRS = jit._PATIENCE_SECONDS = 0
np.testing.assert_allclose(scores(), usual, atol=1e-9)
"""
    run(script, tmp_path, NUMBA_DISABLE_JIT="1")


def doubled(number):
    return 2 * number


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: b"\0" * 9])
def test_a_damaged_cache_is_passed_over_and_refilled(suffix, damage, monkeypatch, tmp_path):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    jit.kernel(doubled)(1)
    (path,) = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(damage(path.read_bytes()))
    kernels = [jit.kernel(doubled) for _ in range(3)]
    assert [kernel(21) for kernel in kernels] == [42] * 3
    assert kernels[-1]._compiled.stats.cache_hits


def counted_and_failed(calls):
    calls[0] += 1
    raise ZeroDivisionError


def test_a_kernel_s_own_error_is_raised_without_a_second_run(monkeypatch, tmp_path):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    with pytest.raises(ZeroDivisionError):
        jit.kernel(counted_and_failed)(calls := np.zeros(1))
    assert calls[0] == 1


@pytest.mark.parametrize(("is_terminal", "n_lines"), [(True, 1), (False, 0)])
def test_a_slow_compilation_says_so_on_a_terminal(is_terminal, n_lines, monkeypatch, tmp_path):
    screen = io.StringIO()
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(progress, "_is_watched", lambda: is_terminal)
    monkeypatch.setattr(jit, "_SLOW_COMPILATION_SECONDS", 0)
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    progress.announce.cache_clear()
    assert jit.kernel(doubled)(21) == 42
    assert screen.getvalue().count("softeval: compiling") == n_lines


def test_a_kernel_that_is_used_much_is_compiled_after_all(monkeypatch):
    kernel = jit.kernel_unless(lambda number: number < 10)(doubled)
    assert (kernel(4), kernel._compiled) == (8, None)
    monkeypatch.setattr(jit, "_PATIENCE_SECONDS", 0)
    assert kernel(4) == 8
    assert kernel._compiled.signatures


def test_a_long_job_foretells_its_length_whatever_its_first_piece_took(monkeypatch):
    clock = iter([100.0, 101.0, 103.0, 106.0])
    monkeypatch.setattr(time, "monotonic", lambda: next(clock))
    forecast = progress.Forecast(total=600, advice="sample")
    forecast.add(1)
    forecast.add(1)
    with pytest.warns(se.SoftevalWarning, match="about 15 min; sample"):
        forecast.add(1)
    forecast.add(1)


def test_the_loop_over_pairs_names_the_quick_ways(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_SECONDS_TO_JUDGE", 0)
    monkeypatch.setattr(progress, "_MINUTES_TO_WARN_OF", 0)
    monkeypatch.setattr("softeval.compute.pairs.loop._MOST_ROWS", 64)
    fuzzy = str(ROOT / "examples/iris/fuzzy.csv")
    assert main(["compare", fuzzy, fuzzy, "-m", "rand_index"]) == 0
    assert "estimate" in (notice := capsys.readouterr().err)
    assert "pair_correlation" in notice


def test_a_long_validation_says_so(monkeypatch, rng):
    monkeypatch.setattr(progress, "_SECONDS_TO_JUDGE", 0)
    monkeypatch.setattr(progress, "_MINUTES_TO_WARN_OF", 0)
    X = rng.random((1500, 2))
    with pytest.warns(progress.LongJobWarning, match="will take about.*--estimate"):
        se.validate(X, {"halves": X[:, 0] > 0.5})
