"""Actions that add to the log."""

import base64
from collections.abc import Callable
from typing import Any

import numpy as np

from laal_widgets.learner.labels import Label
from laal_widgets.learner.learner import Learner
from laal_widgets.widgets.cards import class_names
from laal_widgets.widgets.scene import Scene


def label_of(scene: Scene, choice: int | str) -> Label:
    """A class's number, or typed text. Among numbered classes, a typed number stays a number."""
    classes = scene.board.shown().state.classes
    if isinstance(choice, int):
        return classes[choice]
    text, names = choice.strip(), class_names(classes)
    if text in names:
        return classes[names.index(text)]
    numbered = classes and all(type(label) is int for label in classes)
    return int(text) if numbered and text.removeprefix("-").isdecimal() else text


def unanswered_rows(scene: Scene, mask: str) -> list[int]:
    """The rows of a base64 bit mask, without those that have an answer."""
    run = scene.board.shown()
    bits = np.frombuffer(base64.b64decode(mask), dtype=np.uint8)
    chosen = np.unpackbits(bits, count=run.setting.space.n, bitorder="little")
    chosen[run.problem.rows] = 0
    return [int(row) for row in np.flatnonzero(chosen)]


def answer(scene: Scene, answers: list[tuple[int, int | str]]) -> None:
    scene.refuse_silent_branch()
    scene.board.tell({row: label_of(scene, choice) for row, choice in answers})


def answer_region(scene: Scene, mask: str, choice: int | str) -> None:
    scene.refuse_silent_branch()
    scene.board.tell(dict.fromkeys(unanswered_rows(scene, mask), label_of(scene, choice)))


def simulate(scene: Scene, row: int | None = None) -> bool:
    _in_present(scene)
    return scene.board.simulate(row)


def skip(scene: Scene, row: int) -> None:
    _for_each(scene, lambda learner: learner.skip(row))


def retract(scene: Scene, row: int) -> None:
    """Logged even by a racer that never had this answer, so that undo keeps them all in step."""
    _for_each(scene, lambda one: one._record("retract", rows=(row,), before=one._run.measures()))


def undo(scene: Scene) -> None:
    _for_each(scene, Learner.undo)


def redo(scene: Scene) -> None:
    _for_each(scene, Learner.redo)


def add_class(scene: Scene, name: str) -> None:
    label = label_of(scene, name)
    _for_each(scene, lambda learner: learner.add_class(label))


def rename_class(scene: Scene, number: int, name: str) -> None:
    old, new = label_of(scene, number), label_of(scene, name)
    _for_each(scene, lambda learner: learner.rename_class(old, new))


def start_audit(scene: Scene, size: int) -> None:
    _require_one(scene).start_audit(size)


def end_audit(scene: Scene) -> None:
    _require_one(scene).end_audit()


def save(scene: Scene, path: str) -> None:
    scene.board.learners_told[0].save(path)


def _for_each(scene: Scene, action: Callable[[Learner], object]) -> None:
    _in_present(scene)
    for learner in scene.board.learners_told:
        action(learner)


def _require_one(scene: Scene) -> Learner:
    _in_present(scene)
    if len(scene.board.learners_told) > 1:
        raise ValueError("An audit judges one learner. Open it alone, with lw.explore(learner).")
    return scene.board.lead.learner


def _in_present(scene: Scene) -> None:
    if scene.board.in_past:
        raise ValueError("The past can't be changed. Go to the last step, or branch from here.")


ACTIONS: dict[str, Callable[..., Any]] = {
    action.__name__: action
    for action in (
        *(answer, answer_region, simulate, skip, retract, undo, redo),
        *(add_class, rename_class, start_audit, end_audit, save),
    )
}
