"""One browser and one JupyterLab for the whole run. Without Chromium these tests fail."""

import pytest
from lab import Lab, chromium, close_notebooks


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
