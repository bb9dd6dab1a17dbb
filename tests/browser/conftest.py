"""One browser and one JupyterLab for the whole run. Without Chromium these tests fail."""

import pytest
from lab import Lab, chromium, close_notebooks
from standin import StandIn


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def lab(browser, tmp_path_factory):
    with Lab(browser, tmp_path_factory.mktemp("lab")) as lab:
        yield lab


@pytest.fixture(scope="module", autouse=True)
def tidy_notebooks():
    """A module's tests may share pages, but its pages and kernels end with it."""
    yield
    close_notebooks()


@pytest.fixture
def show(browser):
    """Show widgets on a page of their own, without Jupyter. A script error fails the test."""
    views = []

    def open_page(*widgets, **options):
        views.append(StandIn(browser, *widgets, **options))
        return views[-1]

    yield open_page
    for view in views:
        view.page.close()
        view.widget.close()
    assert [error for view in views for error in view.errors] == []
