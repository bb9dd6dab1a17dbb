"""Stores that release 0.1.0 wrote. They are never made again: every release must open them."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import laal_widgets as lw
from laal_widgets.learner.learner import engine_of

FIXTURES = Path(__file__).parent.parent / "fixtures"
REREAD = FIXTURES / "version-1-reread"
USUAL = {"one", "two", "five", "twelve"}

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def query(store, statement):
    with closing(sqlite3.connect(store)) as database:
        return database.execute(statement).fetchall()


def answered(learner):
    """Each label is a word of its own row, so a label on another row shows."""
    item = engine_of(learner).task.dataset.item
    pairs = list(zip(learner.history.row, learner.history.label, strict=True))
    assert all(str(label) in str(item(row)) for row, label in pairs if label in USUAL)
    return {label for _, label in pairs}


@pytest.mark.parametrize(
    ("name", "kept", "aside"),
    [
        ("question.csv", USUAL - {"one"}, ["no row"]),
        ("lines.txt", USUAL, []),
        ("chinese.txt", USUAL - {"one"}, []),
        ("quotes.tsv", USUAL - {"five"}, ["five+six+seven"]),
        ("survey.csv", USUAL - {"one"}, ["no row"]),
        ("survey-numbers.csv", USUAL - {"one"}, ["no row"]),
        ("units.csv", USUAL - {"one"}, ["no row"]),
        ("tasks.json", USUAL, []),
        ("export.csv", USUAL, []),
        ("edited.csv", USUAL - {"one"}, ["one"]),
    ],
)
def test_the_store_of_a_file_that_is_now_read_differently_opens_whole(tmp_path, name, kept, aside):
    store = shutil.copy((REREAD / name).with_suffix(".laal"), tmp_path)
    for _ in ("as it is", "migrated"):
        learner = lw.Learner(REREAD / name, store=store)
        assert (answered(learner), list(learner.set_aside().label)) == (kept, aside)
        learner.skip(2)


def test_a_class_that_was_read_as_a_number_stays_one_class(tmp_path):
    store = shutil.copy(REREAD / "codes.laal", tmp_path)
    learner = lw.Learner(REREAD / "codes.csv", labels="code", store=store)
    assert answered(learner) == {*USUAL, "1.10", 2.5}


def test_the_first_write_migrates_and_rewrites_no_record(tmp_path):
    store = Path(shutil.copy(FIXTURES / "version-1.laal", tmp_path))
    records = "SELECT id, time, snapshot, body, checksum FROM events"
    before = query(store, records)
    learner = lw.Learner(FIXTURES / "version-1.csv", store=store)
    assert store.read_bytes() == (FIXTURES / "version-1.laal").read_bytes()
    learner.tell(1, "billing")
    assert query(store, "PRAGMA user_version") == [(3,)]
    assert query(store, records)[:-1] == before
    table = lw.read_table(FIXTURES / "version-1.csv")
    edited = lw.Learner(
        table.assign(body=table.body + "!", amount=0.5)[::-1], id="ticket_id", store=store
    )
    assert list(19 - edited.history.row) == list(learner.history.row)


DYING = """
import os, shutil, sqlite3, sys
import laal_widgets as lw

connect = sqlite3.connect
for count in range(1, 100):
    store = shutil.copy(sys.argv[1], f"{sys.argv[3]}/{count}.laal")
    learner, left = lw.Learner(sys.argv[2], store=store), iter(range(count - 1))
    if os.fork():
        if os.wait()[1] == 0:
            break
        continue

    def doomed(*args, **kwargs):
        link = connect(*args, **kwargs)
        link.execute("PRAGMA cache_size = 1")  # so that half a transaction reaches the file
        link.set_trace_callback(lambda _: next(left, None) is None and os._exit(1))
        return link

    sqlite3.connect = doomed
    learner.skip(0)
    os._exit(0)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_a_process_that_dies_at_any_statement_of_the_migration_damages_nothing(tmp_path):
    old, data = REREAD / "lines.laal", REREAD / "lines.txt"
    subprocess.run([sys.executable, "-W", "ignore", "-c", DYING, old, data, tmp_path], check=True)
    versions = set()
    for store in tmp_path.glob("*.laal"):
        learner = lw.Learner(data, store=store)
        assert answered(learner) == USUAL
        versions |= {*query(store, "PRAGMA user_version")}
        learner.skip(3)
    assert versions == {(1,), (3,)}
