import os

import numpy as np
import pytest

from laal_widgets import cache

TENTH = {"values": np.zeros(100_000, dtype=np.uint8)}


@pytest.fixture(autouse=True)
def one_megabyte(monkeypatch, tmp_path):
    monkeypatch.setenv("LAAL_WIDGETS_CACHE", str(tmp_path))
    monkeypatch.setenv("LAAL_WIDGETS_CACHE_MB", "1")


def key(number):
    return cache.content_key("test", number)


def test_the_results_unused_the_longest_make_room(tmp_path):
    for number in range(9):
        cache.save(key(number), TENTH)
        os.utime(tmp_path / f"{key(number)}.npz", (number, number))
    cache.load(key(0))
    for number in range(9, 12):
        cache.save(key(number), TENTH)
    assert [n for n in range(12) if cache.load(key(n)) is None] == [1, 2, 3]


def test_many_small_results_stay_within_the_limit(tmp_path):
    for number in range(300):
        cache.save(key(number), {"values": TENTH["values"][:5000]})
        assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 1e6
    assert len(list(tmp_path.iterdir())) > 150


def test_a_result_larger_than_the_limit_evicts_nothing():
    cache.save(key(0), TENTH)
    assert cache.cached(key(1), lambda: {"values": np.ones(10**6)})["values"].all()
    assert cache.load(key(1)) is None
    assert cache.load(key(0)) is not None


def test_only_results_and_abandoned_drafts_are_deleted(tmp_path):
    own, abandoned, live = (
        tmp_path / name for name in ("mine.npz", "a" * 32 + ".draft.npz", "b" * 32 + ".draft.npz")
    )
    for path in (own, abandoned, live):
        path.write_bytes(bytes(2_000_000))
    for path in (own, abandoned):
        os.utime(path, (0, 0))
    cache.save(key(0), TENTH)
    assert set(tmp_path.iterdir()) == {own, live, tmp_path / f"{key(0)}.npz"}


def test_a_limit_that_is_no_number_is_named(monkeypatch):
    monkeypatch.setenv("LAAL_WIDGETS_CACHE_MB", "2GB")
    with pytest.raises(ValueError, match=r"LAAL_WIDGETS_CACHE_MB.*'2GB'"):
        cache.save(key(0), TENTH)
