import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import laal_widgets as lw
from laal_widgets.export.exporting import refuse_own_files
from laal_widgets.learner.learner import engine_of
from laal_widgets.log import records
from laal_widgets.log.database import transact

FIXTURES = Path(__file__).parent.parent / "fixtures"
X = lw.datasets.xor(300)[0]
WORDS = ["card", "login", "refund", "late", "parcel", "password", "invoice", "crash"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "answers #1?.laal"


def tickets(n=60, seed=0):
    rng = np.random.default_rng(seed)
    bodies = [" ".join(rng.choice(WORDS, 7)) for _ in range(n)]
    return pd.DataFrame({"ticket_id": [f"T-{i}" for i in range(n)], "body": bodies})


def answers(learner, names=None):
    history = learner.history
    rows = history.row if names is None else np.asarray(names)[history.row]
    return dict(zip(rows, history.label, strict=True))


def reopen(frame, path, notice):
    with pytest.warns(UserWarning, match=notice):
        return lw.Learner(frame, text="body", store=path)


def test_opening_twenty_times_changes_nothing(path):
    options = {"classes": ["b", "a"], "labels": ["a", *[None] * 299], "store": path}
    first = lw.Learner(X, **options)
    first.tell(5, "b")
    first.skip(first.ask().row)
    stored = path.read_bytes()
    for _ in range(20):
        again = lw.Learner(X, **options)
    assert (answers(again), again.classes, again.ask()) == (
        {0: "a", 5: "b"},
        ["b", "a"],
        first.ask(),
    )
    assert path.read_bytes() == stored
    assert list(path.parent.iterdir()) == [path]


def test_a_cell_that_declares_the_renamed_classes_resumes(path):
    first = lw.Learner(X, classes=["a", "b"], store=path)
    first.tell(0, "a")
    first.rename_class("a", "c")
    for classes in (["a", "b"], ["c", "b"], None):
        again = lw.Learner(X, classes=classes, store=path)
        assert (again.classes, answers(again)) == (["c", "b"], {0: "c"})


@pytest.mark.parametrize("columns", [["ticket_id", "body"], ["body"]])
def test_answers_follow_a_file_that_is_sorted_grows_and_shrinks(path, columns):
    everything = tickets(80)[columns]
    lw.Learner(everything[:60], text="body", store=path).tell_many({3: "a", 10: "b", 59: "c"})
    expected = {everything.body[row]: label for row, label in {3: "a", 10: "b", 59: "c"}.items()}

    changed = everything.drop(10).sort_values("body", ignore_index=True)
    second = reopen(changed, path, "20 rows new, 1 row gone, rows in another order.*keeps 1 more")
    assert answers(second, changed.body) == {k: v for k, v in expected.items() if v != "b"}
    second.tell(int(np.flatnonzero(changed.body == everything.body[70])[0]), "d")

    third = reopen(everything, path, "1 row new")
    assert answers(third, everything.body) == expected | {everything.body[70]: "d"}


def test_known_labels_outlive_a_session_without_their_rows(path, tmp_path):
    lw.Learner(X, labels=["a", "b"] * 150, store=path)
    with pytest.warns(UserWarning, match="keeps 100 more"):
        part = lw.Learner(X[:200], classes=["a", "b", "c"], store=path)
    with pytest.warns(UserWarning, match=r"set aside \(100\) stay only in"):
        part.branch().save(tmp_path / "branch.laal")
    part.save(tmp_path / "copy.laal")
    with pytest.warns(UserWarning, match="100 rows new"):
        whole = lw.Learner(X, store=tmp_path / "copy.laal")
    assert (len(whole.history), whole.classes) == (300, ["a", "b", "c"])


@pytest.mark.parametrize("classes", [["a", "b"], None])
def test_a_second_kernel_follows_renames_and_exports_everything(path, classes):
    lw.Learner(X, classes=["a", "b"], store=path)
    one, two = (lw.Learner(X, classes=classes, store=path) for _ in range(2))
    one.rename_class("a", "c")
    one.rename_class("b", "a")
    two.tell_many({0: "a", 1: "b"})
    two.tell(2, "b")
    two.tell(3, "a")
    assert (answers(two), two.classes) == ({0: "c", 1: "a", 2: "a", 3: "a"}, ["c", "a"])
    assert one.export().source[0] == "answered"


def test_saving_elsewhere_takes_the_other_kernels_answers_along(path, tmp_path):
    one, two = lw.Learner(X, store=path), lw.Learner(X, store=path)
    one.tell(0, "a")
    two.tell(1, "b")
    one.save(tmp_path / "new.laal")
    one.tell(2, "c")
    assert answers(lw.Learner(X, store=tmp_path / "new.laal")) == {0: "a", 1: "b", 2: "c"}
    assert answers(lw.Learner(X, store=path)) == {0: "a", 1: "b"}


def test_an_event_has_one_identity_in_every_copy(tmp_path):
    def identities(store):
        learner = lw.Learner(FIXTURES / "version-1.csv", store=store)
        return [event.uid for event in engine_of(learner).state.log.events]

    first, second = (shutil.copy(FIXTURES / "version-1.laal", tmp_path / name) for name in "ab")
    old = identities(first)
    for store in (first, second):
        learner = lw.Learner(FIXTURES / "version-1.csv", store=store)
        learner.tell(1, "billing")
    learner.save(tmp_path / "c")
    assert identities(first)[:-1] == identities(second)[:-1] == old
    assert identities(tmp_path / "c") == identities(second) != identities(first)
    assert len(set(identities(first))) == len(old) + 1


def test_what_a_later_release_adds_is_passed_over_and_kept(path, tmp_path):
    lw.Learner(X, store=path).tell(0, "a")
    bodies = ['{"kind": "aim", "share": 0.9}', '{"kind": "skip", "rows": [1], "reason": "dull"}']
    entries = [records.Entry(3 + i, "", 1, body, f"u{i}", "A") for i, body in enumerate(bodies)]
    transact(path, lambda database: records.write(database, [], entries), writes=True)
    learner = lw.Learner(X, store=path)
    learner.save(tmp_path / "copy")
    assert engine_of(learner).state.skipped == {1}
    assert (learner.undo(), learner.undo()) == (True, False)  # the skip is someone else's
    assert transact(tmp_path / "copy", lambda d: records.read_entries(d, path, 2))[:2] == entries


def test_new_labels_use_the_classes_present_names(path):
    labels = ["low", "mid", *[None] * 298]
    first = lw.Learner(X, labels=labels, store=path)
    first.rename_class("mid", "high")
    first.rename_class("low", "mid")
    assert answers(lw.Learner(X, labels=labels, store=path)) == {0: "mid", 1: "high"}
    labels[2] = "mid"
    second = lw.Learner(X, labels=labels, store=path)
    assert (answers(second), second.classes) == ({0: "mid", 1: "high", 2: "mid"}, ["mid", "high"])
    assert set(second.history.phase) == {"given"}
    second.rename_class("mid", "medium")
    for given in (labels, None):
        again = lw.Learner(X, labels=given, store=path)
        assert answers(again) == answers(again.branch()) == {0: "medium", 1: "high", 2: "medium"}


def test_an_edited_row_is_followed_by_its_id(path):
    frame = tickets()
    lw.Learner(frame, text="body", store=path).tell(7, "a")
    frame.loc[7, "body"] = "a typo mended"
    frame = frame[::-1].reset_index(drop=True).assign(notes="a new column")
    assert answers(reopen(frame, path, "1 row edited.*id alone: 52"), frame.ticket_id) == {
        "T-7": "a"
    }


def test_renumbered_ids_are_not_followed(path):
    frame = tickets()
    lw.Learner(frame, text="body", store=path).tell_many({7: "a", 8: "b"})
    resorted = frame.assign(body=frame.body[::-1].to_numpy())
    assert answers(reopen(resorted, path, "another order")) == {52: "a", 51: "b"}


def test_rows_with_the_same_text_are_told_apart_by_their_other_columns(path):
    frame = tickets().assign(body=["hello there"] * 3 + list(tickets().body[3:]))
    lw.Learner(frame, text="body", store=path).tell(0, "a")
    frame = frame[::-1].reset_index(drop=True)
    assert answers(reopen(frame, path, "another order"), frame.ticket_id) == {"T-0": "a"}


def test_the_same_table_in_another_format_is_the_same_data(path, tmp_path):
    frame = pd.DataFrame({"x": X[:, 0], "y": X[:, 1], "count": np.arange(300) % 7})
    frame.to_csv(tmp_path / "t.csv", index=False)
    lw.Learner(tmp_path / "t.csv", store=path).tell(4, "a")
    grown = pd.concat([frame, frame[:1].assign(count=np.nan)])
    grown.to_excel(tmp_path / "t.xlsx", index=False)
    with pytest.warns(UserWarning, match="it: 1 row new\\."):
        assert answers(lw.Learner(tmp_path / "t.xlsx", store=path)) == {4: "a"}


def test_an_array_is_recognised_shuffled_or_sparse(path):
    lw.Learner(X, store=path).tell(0, "a")
    with pytest.warns(UserWarning, match="another order"):
        assert answers(lw.Learner(sparse.csr_array(X[::-1]), store=path)) == {299: "a"}


@pytest.mark.parametrize("other", [tickets(seed=1), tickets(seed=1)[["body"]], X])
def test_other_data_is_refused(path, other):
    lw.Learner(tickets(), text="body", store=path).tell(0, "a")
    stored = path.read_bytes()
    with pytest.raises(ValueError, match="other data"):
        lw.Learner(other, store=path)
    assert path.read_bytes() == stored


def run_sql(path, *statements):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        for statement in statements:
            database.execute(statement)


def foreign_database(path):
    path.unlink()
    run_sql(path, "PRAGMA journal_mode = WAL", "CREATE TABLE events (id)")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda p: p.write_text("a,b\n1,2\n"), "not a laal-widgets store"),
        (foreign_database, "not a laal-widgets store"),
        (lambda p: run_sql(p, "PRAGMA user_version = 4"), "newer.*upgrade"),
        (lambda p: p.write_bytes(p.read_bytes()[:6000]), "damaged"),
        (lambda p: p.write_bytes(p.read_bytes().replace(b"billing", b"killing")), "checksum"),
        (
            lambda p: run_sql(
                p, "DROP TRIGGER no_delete_events", "DELETE FROM events WHERE id = 1"
            ),
            "missing",
        ),
    ],
)
def test_a_corrupt_foreign_or_newer_file_is_refused_untouched(path, spoil, message):
    lw.Learner(X, store=path).tell(0, "billing")
    spoil(path)
    stored = path.read_bytes()
    with pytest.raises(ValueError, match=message):
        lw.Learner(X, store=path)
    assert path.read_bytes() == stored
    assert list(path.parent.iterdir()) == [path]


def test_the_log_is_append_only(path):
    learner = lw.Learner(X, store=path)
    learner.tell(0, "a")
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        run_sql(path, "DELETE FROM events")


def test_two_learners_merge_and_each_undoes_its_own_answer(path):
    one, two = lw.Learner(X, store=path), lw.Learner(X, store=path)
    one.tell(0, "a")
    two.tell(1, "b")
    assert answers(two) == {0: "a", 1: "b"}
    one.undo()
    two.tell(2, "c")
    assert answers(two) == answers(lw.Learner(X, store=path)) == {1: "b", 2: "c"}
    one.redo()
    assert answers(one) == answers(lw.Learner(X, store=path)) == {0: "a", 1: "b", 2: "c"}
    np.testing.assert_array_equal(one.hypothesis, lw.Learner(X, store=path).hypothesis)


WRITER = """
import sys
import laal_widgets as lw
learner = lw.Learner(lw.datasets.xor(2000)[0], store=sys.argv[1], strategy=lw.LAAL(t=1))
for row in range(int(sys.argv[2]), int(sys.argv[2]) + 300):
    learner.tell(row, f"class {row % 3}")
    print(row, flush=True)
"""


def test_writers_killed_at_random_moments_lose_no_acknowledged_answer(path):
    rng, acknowledged = np.random.default_rng(0), set()
    for starts in ((0, 300), (600, 900), (1200, 1500)):
        writers = [
            subprocess.Popen(
                [sys.executable, "-c", WRITER, path, str(start)], stdout=subprocess.PIPE
            )
            for start in starts
        ]
        lines = [writer.stdout.readline() for writer in writers]
        for writer in writers:
            time.sleep(rng.uniform(0, 0.2))
            writer.kill()
            lines += writer.communicate()[0].split()
        acknowledged |= set(map(int, lines))
        found = answers(lw.Learner(lw.datasets.xor(2000)[0], store=path))
        assert {row: found.get(row) for row in acknowledged} == {
            row: f"class {row % 3}" for row in acknowledged
        }


def test_a_full_disk_is_an_error_and_the_answer_takes_no_effect(path, monkeypatch):
    learner = lw.Learner(X, store=path)
    learner.tell(0, "a")
    connect = sqlite3.connect

    def cramped(*args, **kwargs):
        database = connect(*args, **kwargs)
        database.execute("PRAGMA max_page_count = 1")
        return database

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", cramped)
        with pytest.raises(ValueError, match=r"full.*Nothing was saved"):
            learner.tell(1, "b" * 9000)
    assert (answers(learner), learner.classes) == ({0: "a"}, ["a"])
    learner.tell(2, "c")
    assert answers(lw.Learner(X, store=path)) == {0: "a", 2: "c"}


def test_a_read_only_store_opens_but_takes_no_answer(path, monkeypatch):
    lw.Learner(X, store=path).tell(0, "a")
    connect = sqlite3.connect  # root ignores permission bits, so SQLite is told instead

    def read_only(address, *args, **kwargs):
        return connect(address.split("?")[0] + "?mode=ro", *args, **kwargs)

    monkeypatch.setattr(sqlite3, "connect", read_only)
    learner = lw.Learner(X, store=path)
    with pytest.raises(ValueError, match="readonly"):
        learner.tell(1, "b")
    assert answers(learner) == {0: "a"}


def test_a_store_that_vanishes_is_noticed_and_can_be_saved_elsewhere(path, tmp_path):
    learner = lw.Learner(X, store=path)
    learner.tell(0, "a")
    path.unlink()
    with pytest.raises(ValueError, match="another path"):
        learner.tell(1, "b")
    lw.Learner(X, store=path)
    for action in (lambda: learner.tell(1, "b"), lambda: learner.save(path)):
        with pytest.raises(ValueError, match="replaced"):
            action()
    learner.save(tmp_path / "b.laal")
    learner.tell(1, "b")
    assert answers(lw.Learner(X, store=tmp_path / "b.laal")) == {0: "a", 1: "b"}


def test_nothing_overwrites_a_store_or_the_data(path, tmp_path):
    tickets().to_csv(tmp_path / "t.csv", index=False)
    learner = lw.Learner(tmp_path / "t.csv", text="body", store=path)
    learner.tell(0, "a")
    with pytest.raises(ValueError, match="in use"):
        learner.branch().save(path)
    for target in (path, tmp_path / "t.csv"):
        with pytest.raises(ValueError, match="own data or store"):
            learner.export(target)
    for name in ("other.laal", "other.csv"):
        lw.Learner(X, store=tmp_path / name)
        with pytest.raises(ValueError, match="is a store"):
            refuse_own_files(engine_of(learner).journal, tmp_path / name)
    refuse_own_files(engine_of(learner).journal, tmp_path / "new.html")


def test_a_version_1_store_opens_whole(tmp_path):
    """These files are never made again: every release must open them as they are."""
    store = shutil.copy(FIXTURES / "version-1.laal", tmp_path)
    learner = lw.Learner(FIXTURES / "version-1.csv", store=store)
    assert [(type(c), c) for c in learner.classes] == [
        *((str, "billing"), (str, "accès"), (int, -1), (bool, True), (float, 2.5), (str, "spare"))
    ]
    assert list(answers(learner).items()) == [
        *((19, "billing"), (18, "accès"), (17, -1), (16, True), (15, 2.5), (13, "billing")),
        (12, "billing"),
    ]
    assert list(learner.history.phase[:2]) == ["given", "refinement"]
    assert 11 not in [query.row for query in learner.ask_many(20)]
    assert (learner.audit.checked, learner.audit.pending) == (1, ())
    assert learner.redo()
    assert answers(learner)[0] == "spare"


def test_a_version_1_store_of_an_array_opens(tmp_path):
    store = shutil.copy(FIXTURES / "version-1-array.laal", tmp_path)
    grid = np.arange(40).reshape(20, 2) / 3
    assert answers(lw.Learner(grid, store=store)) == {0: "low", 19: "high"}


@pytest.mark.filterwarnings("ignore:The data changed")
@pytest.mark.parametrize("step", [1, -1])
def test_a_version_2_store_opens_whole(tmp_path, step):
    """It saw the table twice: reversed and with a row that has gone, then as it is."""
    store = shutil.copy(FIXTURES / "version-2.laal", tmp_path)
    table = lw.read_table(FIXTURES / "version-1.csv")[::step]
    learner = lw.Learner(table, store=store)
    labels = {table.index[row]: label for row, label in answers(learner).items()}
    assert labels == {19: "billing", 18: 2.5, 0: True}
    assert learner.classes == ["gone", "billing", 2.5, True]
    assert learner.set_aside()[["label", "item"]].to_numpy().tolist() == [
        ["gone", "A ticket that was deleted later"]
    ]
    assert learner.redo()
    assert "undone" in learner.classes
