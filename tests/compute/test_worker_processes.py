"""Real worker processes that crash, hang, and lose their owner."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import partial

import psutil
import pytest

from softeval.compute.serving import NotSentError, limit_time
from softeval.compute.workers import LostTaskError, run_apart

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends signals")

SLEEPER = [sys.executable, "-I", "-S", "-c", "import time; time.sleep(600)"]

# It has no `if __name__ == "__main__"`. Its task hangs in C, holding the interpreter's lock.
OWNER = f"""
import os, subprocess, sys
from softeval.compute.workers import run_apart, side_by_side

def hang():
    print(os.getpid(), subprocess.Popen({SLEEPER}).pid, "Łódź", flush=True)
    sum(range(10**15))

def run(task, is_cancelled):
    return run_apart(task, is_cancelled, purpose="test")

print("once", flush=True)
try:
    list(side_by_side(run, [hang], 1))
except KeyboardInterrupt:
    sys.exit(130)
"""


def apart(task, is_cancelled=lambda: False, purpose="test"):
    return run_apart(task, is_cancelled, purpose=purpose)


def assert_gone(*pids):
    deadline = time.monotonic() + 30
    for pid in pids:
        with suppress(psutil.NoSuchProcess):
            while psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < deadline, "it is still running"
                time.sleep(0.02)


def test_a_worker_is_reused_in_new_surroundings_and_replaced_if_it_died(tmp_path, monkeypatch):
    first = apart(os.getpid)
    with pytest.raises(ZeroDivisionError):
        apart(lambda: 1 / 0)
    with pytest.raises(NotSentError, match="lock"):
        apart(threading.Lock)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLOUR", "red")
    assert apart(lambda: (os.getpid(), os.getcwd(), os.environ["COLOUR"])) == (
        (first, str(tmp_path), "red")
    )
    (tmp_path / "random.py").write_text("raise SystemExit('this must not be imported')")
    os.kill(first, signal.SIGKILL)
    assert_gone(first)
    assert apart(os.getpid) not in (first, os.getpid())


def test_a_worker_that_has_grown_is_kept():
    def grow():
        sys.ballast = b"x" * 350_000_000
        time.sleep(1.1)  # loky looks once a second
        return os.getpid()

    assert apart(grow) == apart(lambda: delattr(sys, "ballast") or os.getpid())


def test_a_task_may_start_processes_of_its_own():
    def task():
        process = multiprocessing.Process(target=os._exit, args=[7])
        process.start()
        process.join()
        return process.exitcode

    assert apart(task) == 7


@pytest.mark.parametrize(
    ("end", "message"),
    [
        (lambda: os.kill(os.getpid(), signal.SIGKILL), r"died \(signal 9\)"),
        (lambda: (limit_time(0.2), sum(range(10**15))), r"time_limit = 0\.2 s"),
    ],
)
def test_a_crash_or_a_hang_ends_the_worker_and_its_programs(end, message, tmp_path):
    def task(end, program):
        (tmp_path / "pids").write_text(f"{os.getpid()} {subprocess.Popen(program).pid}")
        end()

    with pytest.raises(LostTaskError, match=message):
        apart(partial(task, end, SLEEPER))
    assert_gone(*(tmp_path / "pids").read_text().split())


def test_a_task_is_cancelled_before_its_worker_has_started():
    threads = set(threading.enumerate())
    with pytest.raises(LostTaskError, match="cancelled"):
        apart(partial(len, bytes(10**7)), lambda: True, purpose="a worker that is yet to start")
    for thread in set(threading.enumerate()) - threads:
        thread.join(30)
        assert not thread.is_alive()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_its_owner(how, tmp_path):
    (tmp_path / "owner.py").write_text(OWNER, "utf-8")
    with subprocess.Popen(
        [sys.executable, tmp_path / "owner.py"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        start_new_session=True,
        # A shell leaves Ctrl-C ignored in what it runs in the background.
        preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL),
    ) as owner:
        printed = owner.stderr.readline()
        # A terminal sends Ctrl-C to the whole group.
        (os.killpg if how == signal.SIGINT else os.kill)(owner.pid, how)
        worker, program, word = printed.split()
        assert_gone(worker, program)
        output, errors = owner.communicate(timeout=30)
    assert output == "once\n"
    assert "Traceback" not in errors
    assert word == r"\u0141\xf3d\u017a"
    assert owner.returncode == {signal.SIGINT: 130, signal.SIGKILL: -9}[how]
