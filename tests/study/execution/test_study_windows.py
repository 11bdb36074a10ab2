"""Workers under what Windows does differently, as far as another system can imitate it."""

import errno
import io
import pickle
import subprocess
import sys
from pathlib import Path
from unittest.mock import MagicMock

import pytest

from softeval.study.execution import processes, serving


class Greeting:
    def load(self):
        pass

    def __call__(self):
        sys.stdout.write("Łódź")
        return "done"


class Unchanged:
    def adopt(self):
        pass


@pytest.fixture
def one_task(monkeypatch):
    """A pipe with a task for `serve`, which here must not watch the files of this process."""
    monkeypatch.setattr(serving, "LOG", MagicMock())
    parcel = serving.Parcel(pickle.dumps(Greeting()), Path.cwd(), [], None, ())
    return io.BytesIO(pickle.dumps((Unchanged(), parcel)))


def test_workers_get_a_process_group_that_ctrl_c_does_not_reach(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0x200, raising=False)
        patch.setattr(sys, "platform", "win32")
        options = processes._beyond_ctrl_c()
    assert options == {"creationflags": 0x200}


def test_a_fit_may_print_what_the_code_page_lacks(one_task, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    serving.serve(one_task, replies := io.BytesIO())
    replies.seek(0)
    assert [pickle.load(replies), pickle.load(replies)] == [serving.Reply.BEGUN, "done"]


def test_a_worker_whose_study_has_gone_ends_in_silence(one_task, capsys):
    class ClosedPipe(io.BytesIO):
        def write(self, data):
            raise OSError(errno.EINVAL, "Invalid argument")

    serving.serve(one_task, ClosedPipe())
    assert capsys.readouterr() == ("", "")
