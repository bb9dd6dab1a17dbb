"""`Learner`: the core with its features. A new feature adds its methods and its hooks here."""

import warnings
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any

from laal_widgets.arrays import Metric
from laal_widgets.causes.diagnosis import Diagnosing
from laal_widgets.checking import goals
from laal_widgets.checking.checking import Checking
from laal_widgets.checking.hooks import Checks
from laal_widgets.checking.rechecks import Rechecks
from laal_widgets.checks import require_choice, require_count
from laal_widgets.data.loading import load
from laal_widgets.export import reopening
from laal_widgets.export.exporting import Exporting
from laal_widgets.graph.space import Space
from laal_widgets.learner import added, given, guessing, opening
from laal_widgets.learner.added import AddedRows
from laal_widgets.learner.engine import Engine
from laal_widgets.learner.learner import DataChangedWarning, notices_are_shown
from laal_widgets.learner.readable import ReadableRows
from laal_widgets.log import settings
from laal_widgets.log.events import Event
from laal_widgets.log.task import Task
from laal_widgets.seeking import seeking
from laal_widgets.seeking.seeking import LikeliestFirst, Seeking
from laal_widgets.shares.apportioning import Apportioning, MissedClasses
from laal_widgets.strategies.registry import StrategyLike, resolve
from laal_widgets.team import copies, importing
from laal_widgets.team.teamwork import Colleagues, Teamwork, checked_name, checked_overlap

# Their hooks are called in this order.
FEATURES = (LikeliestFirst, AddedRows, ReadableRows, Rechecks, Checks, MissedClasses, Colleagues)


class Learner(Checking, Seeking, Apportioning, Teamwork, Exporting, Diagnosing):
    """Ask which row to label, tell it the label, and get a label for every other row.

    Args:
        data: An array or sparse matrix (used as given), a data frame, a list of texts, or the
            path of a file or of a folder of images.
        strategy: A name such as "laal", "ams-loo" or "auto", a strategy object, or a function
            of `(problem, belief)` that scores each row. The highest score is asked first.
        classes: The only labels allowed, as a list or as `{name: definition}`. If None, a new
            label adds a class.
        labels: Answers known in advance: a column's name, or an entry a row with None for gaps.
        truth: The same, for the simulated oracle and the accuracy curve. No strategy sees it.
        guesses: Labels that nobody has checked, such as a model's: a column's name, an entry a
            row, or a frame of probabilities with a column a class. True makes them from the
            definitions in `classes`, which needs `embed`.
        guess_confidence: A column or an array, from 0 to 1. Only its order counts, as a hint.
        recheck: Ask once more, blind, for an answer that the model firmly doubts.
        graph: Your own sparse weight matrix W, in place of the kNN graph.
        store: A file that keeps every answer. If it exists, the learner resumes from it.
        seed: The same seed and answers give the same run.
        pool: The rows that may be asked, as positions or as a boolean for each row.
        id: The column that identifies the rows, in place of the guess. The store follows it.
        target: The share of all rows whose label must be right. `ask` then mixes in blind checks,
            and returns None once `certificate` proves it. The store keeps it.
        confidence: How sure that proof must be: 0.95, unless the store has another.
        seek: The class to find. Its likeliest rows are asked first, and `target` is the share of
            that class which must be among the answers. The store keeps it.
        add: Later rows to join below the data: one input, or a list of files. The store remembers
            files. Rows that are unlike all before them are asked first.
        annotator: Who answers. People who share a store get different questions.
        overlap: The share of a colleague's questions that this person gets too.
        text, images, columns, features, embed, metric: How a table becomes features; see
            docs/reference/data.md.
    """

    def __init__(
        self,
        data: Any,
        *,
        strategy: StrategyLike = "laal",
        classes: Iterable[Any] | None = None,
        labels: Any = None,
        truth: Any = None,
        guesses: Any = None,
        guess_confidence: Any = None,
        recheck: bool = False,
        graph: Any = None,
        store: str | PathLike[str] | None = None,
        seed: int = 0,
        pool: Any = None,
        id: Any = None,
        target: float | None = None,
        confidence: float | None = None,
        seek: Any = None,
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
        method, goal = resolve(strategy), goals.checked_goal(target, confidence)
        sought = None if seek is None else seeking.checked_class(seek)
        require_count("seed", seed, least=0)
        person, shared = checked_name(annotator), checked_overlap(overlap)
        require_choice("recheck", recheck, (True, False))
        names = {"labels": labels, "truth": truth}
        names |= {"guesses": guesses, "guess_confidence": guess_confidence}
        reserved = [name for name in names.values() if given.is_column_name(name)]
        add = settings.added_files(data, store) if add is None else add
        how: dict[str, Any] = {"id": id, "text": text, "images": images, "columns": columns}
        how |= {"features": features, "embed": embed, "metric": metric}
        dataset = load(data, reserved=reserved, add=add, **how)
        added.warn_of_repeats(dataset)
        how |= {keyword: name for keyword, name in names.items() if given.is_column_name(name)}
        how |= {"guesses": guesses, "guess_confidence": guess_confidence}
        known = given.label_column("labels", labels, dataset)
        if known and classes is None:
            given.warn_of_minus_one(known)
        known, opinions = importing.named_apart(known, labels, dataset)
        space = Space(dataset.features, dataset.metric, graph, int(seed))
        true = given.label_column("truth", truth, dataset)
        in_file = reopening.answers_in(dataset, labels, truth)
        start = opening.start_event(classes, known or in_file, true)
        codebook = dict.fromkeys(start.classes, "") | dict(start.definitions)
        how |= {"classes": codebook} if guesses is True else {}
        task = Task(
            dataset=dataset,
            space=space,
            truth=true,
            pool=given.pool_mask(pool, dataset),
            seed=int(seed),
            closed_classes=classes is not None,
            settings=settings.described(**how, graph=graph, seed=seed),
            annotator=person,
            overlap=shared,
            guesses=guessing.read(guesses, guess_confidence, codebook, dataset, space),
            recheck=bool(recheck),
        )
        journal, change = opening.open_journal(store, task, start, known is not None, method)
        settings.remember_added(journal, dataset.path, add)
        importing.take_in(journal, opinions)
        self._engine = Engine(journal, method, FEATURES)

        typed, notices = reopening.news(in_file, journal) if in_file else ({}, [])
        self._tell(typed, Event("answer", imported=True))
        if classes is None and (brought := known or in_file):
            given.warn_of_spellings([*brought.values, *typed.values()], journal.state.classes)
        notices += copies.notices(journal)
        notices.append(seeking.seek_on_opening(journal, sought))
        notices.append(goals.aim_on_opening(journal, *goal))
        goals.warn_if_out_of_reach(journal.state)
        if known:
            goals.warn_of_assumed(journal.state)
        if change:
            fate = goals.fate_of_certificate(journal.state, change.rows_before)
            notices = [change.notice, fate, *notices]
        if notice := " ".join(filter(None, notices)):
            self._engine.opening_notices.append(notice)
            if not notices_are_shown.get():
                how_to = " See set_aside() and attach()." if change and journal.state.aside else ""
                warnings.warn(notice + how_to, DataChangedWarning, stacklevel=2)
        self._warn_of_news()


# Released programs find the methods with `vars(Learner)`, which doesn't see inherited ones.
for _part in Learner.__mro__[1:]:
    for _name, _member in vars(_part).items():
        if not _name.startswith("_") and _name not in vars(Learner):
            setattr(Learner, _name, _member)
