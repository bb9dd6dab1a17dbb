"""`Learner`: the engine behind the widgets, usable without a browser."""

import copy
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from laal_widgets.arrays import Floats, Matrix, Metric, Sparse, read_only
from laal_widgets.checks import require_count
from laal_widgets.data.identity.hashes import Hasher
from laal_widgets.data.loading import load
from laal_widgets.data.read.source import Reading
from laal_widgets.data.writing import table_bytes, write_file
from laal_widgets.graph.space import Space
from laal_widgets.learner import added, aside, exported, given, opening, settings, tables
from laal_widgets.learner.audit import Audit, assess, draw_sample
from laal_widgets.learner.database import StoreError, is_store
from laal_widgets.learner.events import Event, Kind
from laal_widgets.learner.labels import Label, plain_label
from laal_widgets.learner.new_rows import NewRows
from laal_widgets.learner.run import Run
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.learner.store import Store
from laal_widgets.learner.target import asking, checks, paper
from laal_widgets.learner.target.audit_size import suggested_size
from laal_widgets.learner.target.evidence import certified
from laal_widgets.learner.target.foresight import probabilities
from laal_widgets.learner.target.report import report_of
from laal_widgets.learner.target.targeting import Targeting, checked_goal
from laal_widgets.learner.task import Task
from laal_widgets.learner.team import disputes, teamwork
from laal_widgets.learner.team.teamwork import Teamwork
from laal_widgets.strategies.protocol import Belief, Query, Strategy
from laal_widgets.strategies.registry import StrategyLike, resolve, title_of


class DataChangedWarning(UserWarning):
    """A widget shows this notice itself, and so silences the warning."""


class Learner(Targeting, Teamwork):
    """Ask which row to label, tell it the label, and get a label for every other row.

    Args:
        data: An array or sparse matrix (used as given), a data frame, a list of texts, or the
            path of a file or of a folder of images.
        strategy: A name such as "laal", "ams-loo" or "auto", a strategy object, or a function
            of `(problem, belief)` that scores each row. The highest score is asked first.
        classes: The only labels allowed. If None, a new label adds a class.
        labels: Answers known in advance: a column's name, or an entry a row with None for gaps.
        truth: The same, for the simulated oracle and the accuracy curve. No strategy sees it.
        graph: Your own sparse weight matrix W, in place of the kNN graph.
        store: A file that keeps every answer. If it exists, the learner resumes from it.
        seed: The same seed and answers give the same run.
        pool: The rows that may be asked, as positions or as a boolean for each row.
        id: The column that identifies the rows, in place of the guess. The store follows it.
        target: The share of all rows whose label must be right. `ask` then mixes in blind checks,
            and returns None once `certificate` proves it. The store keeps it.
        confidence: How sure that proof must be: 0.95, unless the store has another.
        add: Later rows to join below the data: one input, or a list of files. The store remembers
            files. Rows that are unlike all before them are asked first.
        annotator: Who answers. People who share a store get different questions.
        overlap: The share of a colleague's questions that this person gets too.
        text, images, columns, features, embed, metric: How a table becomes features; see
            docs/data.md.
    """

    def __init__(
        self,
        data: Any,
        *,
        strategy: StrategyLike = "laal",
        classes: Iterable[Any] | None = None,
        labels: Any = None,
        truth: Any = None,
        graph: Any = None,
        store: str | PathLike[str] | None = None,
        seed: int = 0,
        pool: Any = None,
        id: Any = None,
        target: float | None = None,
        confidence: float | None = None,
        add: Any = None,
        annotator: str | None = None,
        overlap: float = 0.1,
        text: Any = None,
        images: Any = None,
        columns: Mapping[Any, Any] | None = None,
        features: Any = None,
        embed: Any = None,
        metric: Metric | None = None,
    ) -> None:
        method, goal = resolve(strategy), checked_goal(target, confidence)
        require_count("seed", seed, least=0)
        person = teamwork.checked_name(annotator), teamwork.checked_overlap(overlap)
        reserved = [name for name in (labels, truth) if given.is_column_name(name)]
        add = settings.added_files(data, store) if add is None else add
        how: dict[str, Any] = {"id": id, "text": text, "images": images, "columns": columns}
        how |= {"features": features, "embed": embed, "metric": metric}
        dataset = load(data, reserved=reserved, add=add, **how)
        added.warn_of_repeats(dataset)
        names = {"labels": labels, "truth": truth}
        how |= {keyword: name for keyword, name in names.items() if given.is_column_name(name)}
        known = given.label_column("labels", labels, dataset)
        if known and classes is None:
            given.warn_of_minus_one(known)
        task = Task(
            dataset=dataset,
            space=Space(dataset.features, dataset.metric, graph, int(seed)),
            truth=given.label_column("truth", truth, dataset),
            pool=given.pool_mask(pool, dataset),
            seed=int(seed),
            closed_classes=classes is not None,
            reserved=tuple(dataset.column(name).name for name in reserved),
            settings=settings.described(**how, graph=graph, seed=seed),
        )
        in_file = exported.answers_in(dataset, labels, truth)
        start = opening.start_event(classes, known or in_file, task.truth)
        journal, notice = opening.open_journal(store, task, start, known is not None, method)
        settings.remember_added(journal, dataset.path, add)
        self._run = Run(teamwork.joined(task, journal, *person), journal, method)
        typed, untaken = exported.news(in_file, journal) if in_file else ({}, [])
        self.tell_many(typed)
        self._run.notice = notice = " ".join(filter(None, [notice, *untaken])) or None
        self._aim_from_the_start(*goal)
        if notice:
            warnings.warn(notice, DataChangedWarning, stacklevel=2)

    def ask(self) -> Query | None:
        """The row to label next: the same until something changes, None when none is left."""
        return next(iter(self.ask_many(1)), None)

    def ask_many(self, b: int) -> list[Query]:
        """Up to `b` rows to label at once. With a built-in strategy, `ask()`'s is first."""
        require_count("b", b, least=0)
        run = self._current
        if notice := teamwork.outdated_notice(run):
            warnings.warn(notice, DataChangedWarning, stacklevel=2)
        return asking.queries(run, b)

    def tell(self, row: int, label: Any) -> None:
        """Answer any row, or correct it. With a store, this returns once the answer is on disk.

        It doesn't classify: the next call that needs the result does.
        """
        self.tell_many({row: label})

    def tell_many(self, answers: Mapping[int, Any]) -> None:
        """Answer several rows, given as `{row: label}`, as one step that `undo` takes back."""
        if not isinstance(answers, Mapping):
            raise TypeError("tell_many takes a dict of answers, {row: label}.")
        run = self._run
        rows = tuple(map(self._checked_row, answers))
        labels = tuple(map(plain_label, answers.values()))
        if not rows:
            return
        with run.changing():
            labels = run.journal.caught_up(labels)
            for label in labels if run.task.closed_classes else ():
                self._require_class(label)
            run.take_step(disputes.settling(run, checks.marked(Event("answer", rows, labels), run)))

    def skip(self, row: int) -> None:
        """Don't ask this row again. It still gets an inferred label, and can still be told."""
        self._record("skip", rows=(self._checked_row(row),))

    def retract(self, row: int) -> None:
        """Take back a row's answer, however old. Under a name, only one's own."""
        run, row = self._current, self._checked_row(row)
        with run.changing():
            run.take_step(disputes.retraction(run.state, run.task.annotator, row))

    def undo(self) -> bool:
        """Take back one's last action of any kind. False if there is none."""
        with self._run.changing():
            return self._run.journal.undo()

    def redo(self) -> bool:
        """Repeat the last undone action, unless another has come since. False if there is none."""
        with self._run.changing():
            return self._run.journal.redo()

    def add_class(self, label: Any) -> None:
        """Add a class, also where the classes were declared."""
        if self._run.state.number(plain_label(label)) is None:
            self._record("add_class", classes=(plain_label(label),))

    def rename_class(self, old: Any, new: Any) -> None:
        """Rename a class. If `new` is a class already, the two merge."""
        names = plain_label(old), plain_label(new)
        with self._run.changing():
            self._require_class(names[0])
            self._run.take_step(Event("rename", classes=names))

    def remove_class(self, label: Any) -> None:
        """Remove a class that has no answers."""
        run, label = self._run, plain_label(label)
        with run.changing():
            self._require_class(label)
            if used := run.state.count(label):
                raise ValueError(
                    f"The class {label!r} has answers ({used:,}). Retract them, or merge it into "
                    "another class."
                )
            run.journal.record(Event("remove_class", classes=(label,)))

    @property
    def strategy(self) -> Strategy:
        """Assign a name, a function or an object to switch strategy and keep the answers."""
        return self._run.strategy

    @strategy.setter
    def strategy(self, strategy: StrategyLike) -> None:
        with self._run.changing():
            self._run.use(resolve(strategy))

    @property
    def classes(self) -> list[Label]:
        """The labels, in the order of `hypothesis`'s columns."""
        with self._current.lock:
            return list(self._run.state.classes)

    @property
    def hypothesis(self) -> Floats:
        """(n, classes) one-against-all scores, all zero where no label reaches."""
        snapshot = self._current.snapshot()
        return np.array(snapshot.belief.scores[:, : len(snapshot.state.classes)], dtype=float)

    @property
    def belief(self) -> Belief:
        """The classifier's present output. It is read-only, and later answers leave it alone."""
        return self._current.snapshot().belief

    @property
    def features(self) -> Matrix:
        """The matrix that strategies see, a row for each row of the data. Read-only."""
        return read_only(self._run.task.space.features)

    @property
    def graph(self) -> Sparse:
        """The sparse weight matrix W that labels spread along. Read-only."""
        return read_only(self._run.snapshot().graph)

    @property
    def history(self) -> pd.DataFrame:
        """The answers in force: `row`, `label`, `phase`, `step`, and the traces after each."""
        run, moment = self._run, self._current.moment()
        try:
            run.note_all()
            snapshot = run.snapshot()
            moment, present = snapshot.moment, snapshot.measures
        except Exception as error:  # the answers must stay within reach of a broken strategy
            warnings.warn(f"Some phases and traces are missing: {error!r}", stacklevel=2)
            present = {}
        return tables.history(moment, run.notes(moment), present)

    @property
    def columns(self) -> pd.DataFrame:
        """What was done to each column of the table. Override it with `columns=`."""
        return self._run.task.dataset.report.copy()

    @property
    def reading(self) -> Reading:
        """What was read: `rows`, `columns`, `header` and `left_out`. `str()` makes a sentence."""
        return copy.deepcopy(self._run.task.dataset.reading)

    @property
    def reliance(self) -> "pd.Series[float]":
        """How much "auto" relies on each column or word: shares that sum to 1, largest first.

        It is empty until it has learned from answers of two classes.
        """
        offered = self._run.snapshot().offers.reliance
        if offered is None:
            raise ValueError(
                f"{title_of(self.strategy)} doesn't weigh the columns or words of this data. Use "
                'strategy="auto", on a table or on texts without embed=.'
            )
        return offered().copy()

    def predict(self, new: Any = None) -> NDArray[np.object_]:
        """A label for each row, None where no label reaches.

        Here, in `predict_proba`, `to_frame` and `export`, `new` gives other rows in place of the
        data's, in any form that `data` takes.
        """
        if new is not None:
            return self._new_rows(new).labels()
        snapshot = certified(self._current.snapshot())
        return tables.named(snapshot.state.classes, snapshot.predicted)

    def predict_proba(self, new: Any = None) -> Floats:
        """(n, classes) probabilities, calibrated on guesses that were made before their answers."""
        if new is not None:
            return self._new_rows(new).probabilities()
        return probabilities(certified(self._current.snapshot()))

    def to_frame(self, new: Any = None) -> pd.DataFrame:
        """`label`, `source` and `score` (agreement from 0 to 1, no probability) for each row."""
        if new is not None:
            return self._new_rows(new).results()
        return tables.results(certified(self._current.snapshot()))

    def export(
        self, path: str | PathLike[str] | None = None, *, new: Any = None, verbatim: bool = False
    ) -> pd.DataFrame:
        """The original rows with `to_frame`'s columns, also written to `path` if one is given.

        In CSV, text that a spreadsheet would run as a formula gets a leading apostrophe, unless
        `verbatim` is set. With a target, its report goes on a second sheet of a workbook, and
        beside any other file as NAME-report.html. A path that ends in .html gets the report alone.
        """
        snapshot = _for_export(self._run)
        if path is not None:
            refuse_own_files(self, path)
        if new is not None:
            rows = NewRows.of(snapshot, new)
            if path is not None:
                rows.write(path, verbatim)
            rows.warn(stacklevel=3)
            return rows.labelled_rows()
        if path is not None:
            write_file(_file_of(snapshot, Path(path).suffix, verbatim), path)
            if Path(path).suffix.lower() not in (".html", ".xlsx"):
                paper.write_beside(path, report_of(snapshot))
        return tables.labelled_rows(snapshot)

    def set_aside(self) -> pd.DataFrame:
        """The answers whose rows are gone, or can't be told for sure since the data changed.

        Indexed by the number that `attach` takes. `item`, `old_row` and `time` say what was
        answered, and `candidates` lists today's likeliest rows.
        """
        return aside.table(self._run.moment().state, self._run.journal.store)

    def attach(self, answer: int, row: int) -> None:
        """Give a row one of the answers in `set_aside()`. `undo` takes it back."""
        require_count("answer", answer, least=0)
        run, rows, lost = self._run, (self._checked_row(row),), aside.number_of(int(answer))
        with run.changing():
            run.journal.catch_up()
            if lost not in run.state.aside:
                raise ValueError(f"No answer {answer} is set aside: see the index of set_aside().")
            label = run.state.classes[run.state.aside[lost].number]
            run.take_step(Event("answer", rows, (label,), replaces=(lost,)))

    def mistakes(self) -> pd.DataFrame:
        """The answers that the others contradict, most doubtful first."""
        return tables.mistakes(self._current.snapshot())

    @property
    def audit(self) -> Audit | None:
        """The latest audit: the rows it still needs, and its estimate so far."""
        return assess(self._current.moment().state)

    def start_audit(self, size: int | None = 100) -> Audit:
        """Freeze the inferred labels and draw `size` of them. `tell` each of `audit.pending`.

        With None, the size is what it should take to show the target, or else a close estimate.
        """
        run = self._run
        size = suggested_size(run.snapshot()) if size is None else size
        require_count("size", size)
        while True:
            snapshot = run.snapshot()
            with run.changing():
                if snapshot.moment.is_same(run.moment()):  # or another thread has answered since
                    run.journal.record(draw_sample(snapshot, size, len(run.journal.events)))
                    audit = assess(run.state)
                    assert audit is not None
                    return audit

    def end_audit(self) -> None:
        """Drop the audit's pending rows, and keep the estimate from those answered."""
        self._record("end_audit")

    @property
    def store(self) -> Path | None:
        """The file that keeps the answers, or None while they are in memory only."""
        store = self._run.journal.store
        return store.path if store else None

    def save(self, path: str | PathLike[str]) -> None:
        """Write everything so far to a new store, and keep all later answers there."""
        run = self._run
        with run.changing():
            old = run.journal.store
            store = Store(path, old.today if old else Hasher(run.task.dataset))
            if store.length():
                if store.path != self.store:
                    raise StoreError(
                        f"{store.path} is in use. Choose a new name, or open it with store=."
                    )
                run.journal.catch_up()  # raises if it is no longer the file that we wrote
                return
            if old:
                with suppress(StoreError):  # this is also the way out of a lost store
                    run.journal.catch_up()
                old.copy_to(store)
            else:
                store.append(*run.journal.events)
                store.read()
            if run.state.aside and not old:
                warnings.warn(
                    f"The answers that are set aside ({len(run.state.aside):,}) stay only in the "
                    "store that this learner was branched from.",
                    stacklevel=2,
                )
            run.journal.store = store

    def branch(self, step: int | None = None, *, strategy: StrategyLike | None = None) -> "Learner":
        """A separate learner in memory, as this one was after `step` steps (by default, now)."""
        run = self._run
        with run.lock:
            last = len(run.state.steps)
            step = last if step is None else step
            require_count("step", step, least=0)
            if step > last:
                raise ValueError(f"There is no step {step}: this learner has taken {last}.")
            method = run.strategy_at(step) if strategy is None else resolve(strategy)
            return learner_of(run.branch(step, method), type(self))

    def __repr__(self) -> str:
        state, n = self._run.state, self._run.task.space.n
        kept = f"saved in {self.store.name}" if self.store else "in memory only"
        return (
            f"<Learner: {title_of(self.strategy)}, {n:,} rows, {len(state.classes)} classes, "
            f"{len(state.answers):,} answers {kept}>"
        )

    def _new_rows(self, new: Any) -> NewRows:
        rows = NewRows.of(self._current.snapshot(), new)
        rows.warn(stacklevel=4)
        return rows

    def _checked_row(self, row: Any) -> int:
        return given.checked_row(row, self._run.task.space.n)

    def _require_class(self, label: Label) -> None:
        if self._run.state.number(label) is None:
            raise opening.unknown_class(label, self.classes)

    def _record(self, kind: Kind, **fields: Any) -> None:
        with self._run.changing():
            self._run.journal.record(Event(kind, **fields))


def run_of(learner: Learner) -> Run:
    """The seam for the rest of the package. It is a function, to stay out of the user's way."""
    return learner._run


def learner_of(run: Run, kind: type[Learner] = Learner) -> Learner:
    learner = object.__new__(kind)
    learner._run = run
    return learner


def export_bytes(learner: Learner, suffix: str) -> bytes:
    """What `export` would write to a file with this suffix."""
    return _file_of(_for_export(learner._run), suffix, verbatim=False)


def refuse_own_files(learner: Learner, path: str | PathLike[str]) -> None:
    """Raise if writing to `path` would destroy the learner's data, or any store."""
    target, dataset = Path(path).expanduser().resolve(), learner._run.task.dataset
    is_data = target.exists() and any(
        file.exists() and target.samefile(file) for file in dataset.files
    )
    if is_data or target == learner.store:
        raise ValueError(f"{path} is this learner's own data or store. Choose another name.")
    if is_store(target):
        raise ValueError(f"{path} is a store of answers. Choose another name.")


def _for_export(run: Run) -> Snapshot:
    teamwork.take_in_others(run)
    return certified(run.snapshot())


def _file_of(snapshot: Snapshot, suffix: str, verbatim: bool) -> bytes:
    kind, report = suffix.lower().removeprefix("."), report_of(snapshot)
    if kind == "html" and report:
        return paper.page(report)
    rows = tables.labelled_rows(snapshot, as_text=kind in ("csv", "tsv"))
    return table_bytes(
        rows, suffix, verbatim=verbatim, report=paper.sheet(report) if report else ()
    )
