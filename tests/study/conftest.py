import pytest

from softeval.study.reporting import writing

WRITE_PAGE = writing._write_page


@pytest.fixture
def without_figures(monkeypatch):
    """Drawing takes most of the time of a small study."""
    monkeypatch.setattr(writing, "sensitivity_figures", lambda *given: [])
    monkeypatch.setattr(writing, "MAX_DIAGRAM_ALGORITHMS", 0)


@pytest.fixture
def without_page(monkeypatch):
    """Only scores.csv and fits.csv. Even without figures, the page takes most of the time."""
    monkeypatch.setattr(writing, "_write_page", lambda *_: writing.Page(None, []))


@pytest.fixture
def with_page(without_page, without_figures, monkeypatch):
    """For one test of a module that goes without."""
    monkeypatch.setattr(writing, "_write_page", WRITE_PAGE)
