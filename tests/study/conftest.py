import pytest


@pytest.fixture
def without_figures(monkeypatch):
    """Drawing takes most of the time of a small study."""
    monkeypatch.setattr("softeval.study.reporting.writing.sensitivity_figures", lambda *given: [])
    monkeypatch.setattr("softeval.study.reporting.writing.MAX_DIAGRAM_ALGORITHMS", 0)
