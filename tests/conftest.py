"""Settings for every test."""

import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep tests out of the user's cache. Numba's own is left alone: it saves minutes."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LAAL_WIDGETS_CACHE", os.fspath(tmp_path_factory.mktemp("cache")))
        yield


def pytest_collection_modifyitems(items):
    # Playwright keeps an event loop running, which would break asyncio.run in any later test.
    items.sort(key=lambda item: "browser" in item.fixturenames)
