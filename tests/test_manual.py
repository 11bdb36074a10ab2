"""The manual's commands and the example scripts. Its Python examples run as doctests."""

import doctest
import re
import runpy
import shlex
import shutil

import pytest
from support import IRIS, ROOT

from softeval.cli import main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
COMMANDS = [
    pytest.param(command, output, id=f"{page.stem}: {command}")
    for page in PAGES
    for block in re.findall(r"```console\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    for command, output in re.findall(r"^\$ softeval (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE)
]


@pytest.mark.parametrize(("command", "shown"), COMMANDS)
def test_a_command_prints_what_the_manual_shows(command, shown, capsys, monkeypatch, tmp_path):
    shutil.copytree(IRIS, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    assert main(shlex.split(command)) == 0
    printed = capsys.readouterr().out
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert doctest.OutputChecker().check_output(shown, printed, flags), printed


def test_the_table_of_measures_is_that_of_the_registry():
    script = runpy.run_path(str(ROOT / "docs" / "figures" / "measure_table.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"](), "run dev.py figures"


@pytest.mark.parametrize(
    ("name", "last_table"),
    [
        ("benchmark_rough", "Average ranks"),
        ("compare_credal", "What does each pay?"),
        ("research_code", "disagreement"),
    ],
)
@pytest.mark.filterwarnings("ignore:RoughKMeans did not converge")
def test_an_example_runs(name, last_table, capsys, monkeypatch):
    monkeypatch.setattr("sys.argv", [name])
    runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert last_table in printed
    assert "NaN" not in printed
