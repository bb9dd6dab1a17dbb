"""A store among several accounts, and in a folder that a service syncs."""

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

import laal_widgets as lw

pytestmark = pytest.mark.filterwarnings("error")

X, _ = lw.datasets.xor(60)
GROUP, FIRST, SECOND = 60_000, 60_001, 60_002


@contextmanager
def umask(mask):
    before = os.umask(mask)
    try:
        yield
    finally:
        os.umask(before)


@contextmanager
def account(user):
    """The kernel then checks each file against this user and group, as it would a colleague's."""
    groups = os.getgroups()
    os.setgroups([])
    os.setresgid(GROUP, GROUP, 0)
    os.setresuid(user, user, 0)
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)
        os.setresgid(0, 0, 0)
        os.setgroups(groups)


@pytest.fixture
def shared(tmp_path):
    if not hasattr(os, "setresuid") or os.getuid():
        pytest.skip("only root on Linux can act as two accounts")
    lw.Learner(X, store=tmp_path / "own.laal", annotator="Root").tell(0, "a")  # for the imports
    with tempfile.TemporaryDirectory() as folder:
        os.chown(folder, 0, GROUP)
        Path(folder).chmod(0o2770)
        yield Path(folder) / "job.laal"


@pytest.mark.skipif(os.name != "posix", reason="Windows has no umask")
@pytest.mark.parametrize("mask", [0o002, 0o022, 0o077])
def test_a_new_store_follows_the_umask(tmp_path, mask):
    with umask(mask):
        lw.Learner(X, store=tmp_path / "a.laal").save(tmp_path / "b.laal")
    assert {path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {0o666 & ~mask}


def test_two_accounts_write_to_one_store(shared):
    for row, user in enumerate([FIRST, SECOND, FIRST]):
        with account(user), umask(0o002):
            lw.Learner(X, store=shared, annotator=str(user)).tell(row, "a")
    assert shared.stat().st_uid == FIRST
    assert lw.Learner(X, store=shared).history.annotator.tolist() == ["60001", "60002", "60001"]


def test_an_account_that_may_not_write_is_told_the_remedy(shared):
    with account(FIRST), umask(0o022):
        lw.Learner(X, store=shared)
    with account(SECOND), pytest.raises(lw.StoreError, match=r"chmod g\+w"):
        lw.Learner(X, store=shared, annotator="South")


@pytest.mark.parametrize(
    "name",
    [
        "job (South's conflicted copy 2026-01-02)",
        "job.sync-conflict-20260102",
        "job-LAPTOP",
        "job 2",
    ],
)
def test_a_conflicted_copy_is_pointed_out_until_it_is_merged(tmp_path, name):
    store, copy = tmp_path / "job.laal", tmp_path / f"{name}.laal"
    lw.Learner(X, store=store, annotator="North").tell(0, "a")
    lw.Learner(X, store=tmp_path / "job on its own.laal").tell(1, "b")
    shutil.copy(store, copy)
    lw.Learner(X, store=store).tell(1, "a")
    lw.Learner(X, store=copy, annotator="South").tell(2, "b")
    with pytest.warns(UserWarning, match="is a copy of this store.*merge") as caught:
        learner = lw.Learner(X, store=store)
    assert str(caught[0].message).startswith(copy.name)
    assert learner.merge(copy) == 1
    assert len(lw.Learner(X, store=store).history) == 3
