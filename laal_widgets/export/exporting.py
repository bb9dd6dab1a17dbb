"""What a learner gives back: labels, probabilities, frames and files."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from laal_widgets.arrays import Floats
from laal_widgets.checking.probabilities import probabilities
from laal_widgets.data.writing import write_file
from laal_widgets.export import reopening, report_page, tables
from laal_widgets.export.new_rows import NewRows
from laal_widgets.export.report import Report, report_of
from laal_widgets.export.shares_sheet import shares_sheet
from laal_widgets.learner.engine import Engine
from laal_widgets.learner.learner import CoreLearner
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.learner.tables import named
from laal_widgets.log.database import is_store
from laal_widgets.log.journal import Journal


class Exporting(CoreLearner):
    def predict(self, new: Any = None) -> NDArray[np.object_]:
        """A label for each row, None where no label reaches.

        Here, in `predict_proba`, `to_frame` and `export`, `new` gives other rows in place of the
        data's, in any form that `data` takes.
        """
        if new is not None:
            return self._new_rows(new).labels()
        snapshot = self._final()
        return named(snapshot.state.classes, snapshot.predicted)

    def predict_proba(self, new: Any = None) -> Floats:
        """(n, classes) probabilities, calibrated on guesses that were made before their answers."""
        if new is not None:
            return self._new_rows(new).probabilities()
        return probabilities(self._final())

    def to_frame(self, new: Any = None) -> pd.DataFrame:
        """`label`, `source` and `score` (agreement from 0 to 1, no probability) for each row."""
        if new is not None:
            return self._new_rows(new).results()
        return tables.results(self._engine, self._final())

    def export(
        self,
        path: str | PathLike[str] | None = None,
        *,
        new: Any = None,
        verbatim: bool = False,
        by: Any = None,
    ) -> pd.DataFrame:
        """The original rows with `to_frame`'s columns, also written to `path` if one is given.

        In CSV, text that a spreadsheet would run as a formula gets a leading apostrophe, unless
        `verbatim` is set. With a target, its report goes on a second sheet of a workbook, and
        beside any other file as NAME-report.html. A path that ends in .html gets the report alone.
        `by` adds `shares(by)` to the report, with a chart.
        """
        engine = self._engine
        snapshot = newest_labels(engine)
        if path is not None:
            refuse_own_files(engine.journal, path)
        if new is not None:
            if by is not None:
                raise ValueError("New rows have no checks, so no shares. Leave out new= or by=.")
            rows = NewRows.of(snapshot, new)
            if path is not None:
                rows.write(path, verbatim)
            rows.warn(stacklevel=3)
            return rows.labelled_rows()
        if path is not None:
            report = report_of(snapshot, by)
            write_file(file_of(engine, snapshot, report, Path(path).suffix, verbatim), path)
            if Path(path).suffix.lower() not in (".html", ".xlsx"):
                report_page.write_beside(path, report)
        return tables.beside(engine.task.dataset.source, tables.results(engine, snapshot), False)

    def _final(self) -> Snapshot:
        return self._engine.final(self._current.snapshot())

    def _new_rows(self, new: Any) -> NewRows:
        rows = NewRows.of(self._current.snapshot(), new)
        rows.warn(stacklevel=4)
        return rows


def newest_labels(engine: Engine) -> Snapshot:
    """With every answer that the store holds, also those of other kernels."""
    engine.journal.newest()
    return engine.final(engine.snapshot())


def file_of(
    engine: Engine, snapshot: Snapshot, report: Report | None, suffix: str, verbatim: bool = False
) -> bytes:
    kind = suffix.lower().removeprefix(".")
    if kind == "html" and report:
        return report_page.page(report)
    results, sheet = tables.results(engine, snapshot), report_page.sheet(report) if report else ()
    reopening.remember_guesses(dataset := engine.task.dataset, dataset.frame, results)
    groups = report.by_group if report else None
    more = [shares_sheet(groups, report.about_shares)] if report and groups else []
    return tables.file(dataset.source, results, suffix, verbatim, sheet, more)


def refuse_own_files(journal: Journal, path: str | PathLike[str]) -> None:
    """Raise if writing to `path` would destroy the job's data, or any store."""
    target, files = Path(path).expanduser().resolve(), journal.task.dataset.files
    is_data = target.exists() and any(file.exists() and target.samefile(file) for file in files)
    if is_data or (journal.store and target == journal.store.path):
        raise ValueError(f"{path} is this learner's own data or store. Choose another name.")
    refuse_store(path)


def refuse_store(path: str | PathLike[str]) -> None:
    if is_store(Path(path).expanduser().resolve()):
        raise ValueError(f"{path} is a store of answers. Choose another name.")
