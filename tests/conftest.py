"""Settings for every test."""

import os
import sqlite3

import pytest


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep tests out of the user's cache. Numba's own is left alone: it saves minutes."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LAAL_WIDGETS_CACHE", os.fspath(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def no_waiting_for_the_disk(monkeypatch):
    class Unsynced(sqlite3.Connection):
        def execute(self, statement, *values):
            return super().execute(statement.replace("= EXTRA", "= OFF"), *values)

    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *a, **k: connect(*a, **k, factory=Unsynced))


def pytest_collection_modifyitems(items):
    # Playwright keeps an event loop running, which would break asyncio.run in any later test.
    items.sort(key=lambda item: "browser" in item.fixturenames)
