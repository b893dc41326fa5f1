import pytest

from ..helpers import evaluate


@pytest.fixture(scope="session")
def template(small_zip):
    """One real result, from which the tests make up others without any training."""
    return evaluate("prior", small_zip, split="stratified", debug=True)[0]


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing takes most of a report's time."""
    monkeypatch.setattr("harness.report.paper.draw_foremost", lambda figures, formats: 0)
