"""The guide, and the commands of the other pages. Their Python examples run as doctests."""

import runpy
import sys

import pytest
from support import ROOT

FIGURES = ROOT / "docs" / "figures"
guide = runpy.run_path(str(FIGURES / "guide.py"))
PAGES_WITH_COMMANDS = [
    page
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    if page not in guide["PAGES"] and guide["COMMAND"].search(page.read_text(encoding="utf-8"))
]


def blocks(page):
    return guide["BLOCK"].findall(page.read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", guide["PAGES"], ids=lambda page: page.stem)
def test_a_page_of_the_guide_does_what_it_shows(page, tmp_path):
    failures = guide["follow"](blocks(page), tmp_path)
    for script in tmp_path.glob("*.py"):
        sys.modules.pop(script.stem, None)
    assert not failures, failures

    pictures = guide["PICTURE"].findall(page.read_text(encoding="utf-8"))
    assert pictures
    for name in pictures:
        assert (tmp_path / name).exists(), "no example draws it"
        assert (FIGURES / name).exists(), "run dev.py figures"


@pytest.mark.parametrize("page", PAGES_WITH_COMMANDS, ids=lambda page: page.stem)
def test_the_commands_print_what_a_page_shows(page, tmp_path):
    failures = guide["follow"]([block for block in blocks(page) if block[0] == "console"], tmp_path)
    assert not failures, failures


@pytest.mark.parametrize(
    "block", [("pycon", ">>> 1 + 1\n3\n"), ("console", "$ softeval list\nnothing\n")]
)
def test_wrong_output_is_noticed(block, tmp_path):
    assert "Failed example" in guide["follow"]([block], tmp_path)


def test_the_table_of_measures_is_that_of_the_registry():
    script = runpy.run_path(str(FIGURES / "measure_table.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"](), "run dev.py figures"
