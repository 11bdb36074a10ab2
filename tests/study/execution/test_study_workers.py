"""Real processes: workers, a Dask cluster on loopback, and kills."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from unittest.mock import ANY

import psutil
import pytest
from study_support import assert_same, n_lines, probe, small, wait_for, write_study

import softeval as se
from softeval import study
from softeval.study.execution import backends
from softeval.study.reporting import writing

pytestmark = [
    pytest.mark.skipif(os.name != "posix", reason="sends SIGKILL"),
    pytest.mark.usefixtures("without_page"),
]

VARIED = [
    {"estimator": "sklearn.cluster.KMeans"},
    {"estimator": "softeval.cluster.FuzzyCMeans"},
    {"estimator": "study_estimators.Unseeded"},
]


@pytest.fixture
def halting(tmp_path):
    """A study whose middle fits hang while the gate exists: its file, the gate, and their log."""
    gate, log = tmp_path / "gate", tmp_path / "log"
    hanging = probe("hangs", trouble="hang", gate=gate, log=log)
    # None of scikit-learn's, which would cost each new worker seconds.
    file = write_study(small(VARIED[-1], hanging, probe("last"), seeds=2), tmp_path)
    study.run(file, tmp_path / "plain")
    log.unlink()
    gate.touch()
    yield file, gate, log
    gate.unlink(missing_ok=True)


def assert_as_if_undisturbed(out):
    assert (out / "scores.csv").read_bytes() == (out.parent / "plain" / "scores.csv").read_bytes()


def is_running(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def test_jobs_change_nothing_and_a_crash_fails_only_its_fit(tmp_path):
    keys = small(*VARIED, datasets=[{"name": "digits", "pca": 5}])
    alone = study.run(write_study(keys, tmp_path), tmp_path / "alone")
    keys["algorithms"].insert(1, probe("dies", trouble="die"))
    with pytest.warns(se.SoftevalWarning, match="1 of 4 runs failed"):
        scores = study.run(write_study(keys, tmp_path), tmp_path / "two", jobs=2)
    died = scores["algorithm"] == "dies"
    assert scores["message"][died].str.contains("died (exit status 1)", regex=False).all()
    assert_same(scores[~died].reset_index(drop=True), alone)


def test_with_one_job_too_a_hang_is_a_failed_row(tmp_path):
    spinning = probe("spins", trouble="spin", log=str(tmp_path / "log"))
    keys = small(spinning, probe("fine"), measures=["rough_rand"])
    with pytest.warns(se.SoftevalWarning, match="1 of 2 runs failed"):
        scores = study.run(keys | {"time_limit": 1}, tmp_path / "out")
    assert list(scores["status"]) == ["failed", "ok"]
    assert "time limit" in scores["message"][0]
    assert not is_running(int((tmp_path / "log").read_text().split()[0]))


def test_a_killed_run_leaves_no_worker_and_is_finished_by_the_next(halting, tmp_path):
    file, gate, log = halting
    out = tmp_path / "out"
    command = [sys.executable, "-m", "softeval", "study", "run", file, "--out", out]
    with subprocess.Popen(command) as process:
        try:
            wait_for(lambda: n_lines(log) or process.poll() is not None)
        finally:
            process.kill()
    wait_for(lambda: not is_running(int(log.read_text().split()[0])), seconds=20)
    with pytest.raises(se.InputError, match="unfinished"):
        study.report(out)
    gate.unlink()
    assert study.run(file, out).attrs == {"fitted": 4, "reused": 2, "verdict": ANY}
    assert_as_if_undisturbed(out)


@pytest.mark.usefixtures("with_page")
def test_a_stop_at_any_write_loses_nothing(tmp_path, monkeypatch):
    """Files appear only by a rename, so these are all the states that a kill can leave."""
    keys, replace, states = small(probe("p"), seeds=2, measures=["rough_rand"]), os.replace, []

    def with_a_copy(draft, target):
        states.append(shutil.copytree(tmp_path / "plain", tmp_path / f"stop-{len(states)}"))
        return replace(draft, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", with_a_copy)
        study.run(keys, tmp_path / "plain")
    assert len(states) >= len(list((tmp_path / "plain").rglob("*.*")))
    for state in reversed(states):
        study.run(keys, state)
        assert_as_if_undisturbed(state)
        monkeypatch.setattr(writing, "_write_page", lambda *_: writing.Page(None, []))  # just once
    pages = [(out / "report.html").read_bytes() for out in (states[-1], tmp_path / "plain")]
    assert pages[0] == pages[1]


def test_dask_survives_a_killed_worker_a_hang_and_a_crash(halting, tmp_path):
    distributed = pytest.importorskip("distributed")
    file, gate, log = halting
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            protocol="tcp://",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            local_directory=str(tmp_path / "dask"),
        ) as cluster,
        ThreadPoolExecutor(1) as pool,
    ):
        workers = {nanny.pid for nanny in cluster.workers.values()}
        running = pool.submit(
            study.run, file, tmp_path / "out", scheduler=cluster.scheduler_address
        )
        try:
            wait_for(lambda: n_lines(log) or running.done())
            fitting, victim = map(int, log.read_text().split()[:2])
            assert victim in workers
            os.kill(victim, signal.SIGKILL)
            wait_for(lambda: not is_running(fitting), seconds=20)
        finally:
            gate.unlink()
        running.result(timeout=180)
        keys = small(probe("dies", trouble="die"), probe("spins", trouble="spin"), time_limit=1)
        file = write_study(keys | {"measures": ["rough_rand"]}, tmp_path)
        with pytest.warns(se.SoftevalWarning, match="2 of 2 runs failed"):
            scores = study.run(file, tmp_path / "troubled", scheduler=cluster.scheduler_address)
    assert "worker process died" in scores["message"][0]
    assert "time limit" in scores["message"][1]
    assert n_lines(log) >= 3  # two fits, one of them begun twice
    assert_as_if_undisturbed(tmp_path / "out")


def test_a_scheduler_that_does_not_answer(tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(backends, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(se.SoftevalError, match="cannot reach the Dask scheduler"):
            study.run(small(probe("p")), tmp_path / "out", scheduler=address)
    assert not (tmp_path / "out").exists()
