"""Ctrl-C at every call of an action leaves memory and the store in agreement."""

import shutil
import sys
from itertools import count
from pathlib import Path

import numpy as np
import pytest

import laal_widgets as lw
from laal_widgets.learner.learner import engine_of

X = np.arange(40).reshape(20, 2) / 3
PACKAGE = str(Path(lw.__file__).parent)
OLD_STORE = Path(__file__).parent.parent / "fixtures" / "version-1-array.laal"
ACTIONS = {
    "tell": lambda learner: learner.tell(5, "new"),
    "undo": lambda learner: learner.undo(),
    "merge": lambda learner: learner.rename_class("low", "high"),
    "attach": lambda learner: learner.attach(0, 7),
    "save": lambda learner: learner.save(learner.store.with_suffix(".copy")),
}

pytestmark = [
    pytest.mark.filterwarnings("ignore:The data changed"),
    pytest.mark.usefixtures("no_waiting_for_the_disk"),
]


def interrupted(action, learner, moment):
    """The exception, which keeps its frames alive as a notebook does. None if none came."""
    calls = count()

    def watch(frame, event, _):
        frames = (frame, frame.f_back)
        is_ours = any(one and one.f_code.co_filename.startswith(PACKAGE) for one in frames)
        # Python notices a signal as a function starts, and after a built-in one returns.
        if is_ours and event in ("call", "c_return") and next(calls) == moment:
            raise KeyboardInterrupt

    sys.setprofile(watch)
    try:
        action(learner)
    except KeyboardInterrupt as interrupt:
        return interrupt
    finally:
        sys.setprofile(None)
    return None if next(calls) <= moment else "swallowed by a finaliser"


def known(learner):
    state = engine_of(learner).state
    return state.classes, state.answers, state.aside, [*state.log.undone]


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("name", ACTIONS)
def test_an_interrupted_action_happens_in_both_or_in_neither(tmp_path, name):
    """For `tell` it is also the first write, which migrates the store and adds a snapshot."""
    model = shutil.copy(OLD_STORE, tmp_path / "model")
    data = X[1:] if name == "attach" else X
    if name != "tell":
        lw.Learner(data, store=model).tell(3, "low")
    dataset, outcomes = engine_of(lw.Learner(data)).task.dataset, []
    for moment in count():
        (tmp_path / "store.copy").unlink(missing_ok=True)
        learner = lw.Learner(dataset, store=shutil.copy(model, tmp_path / "store"))
        interrupt = interrupted(ACTIONS[name], learner, moment)
        outcome = known(learner), learner.store
        outcomes += [outcome] * (outcome not in outcomes)
        learner.skip(9)
        reopened = lw.Learner(dataset, store=learner.store)
        assert known(learner)[:3] == outcome[0][:3] == known(reopened)[:3]
        if interrupt is None:
            break
    assert len(outcomes) == 2


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("name", ["tell", "undo", "merge"])
def test_in_memory_an_interrupted_action_happens_whole_or_not_at_all(name):
    first, outcomes = lw.Learner(X), []
    first.tell_many({0: "low", 1: "high", 2: "low"})
    for moment in count():
        interrupt = interrupted(ACTIONS[name], learner := first.branch(), moment)
        outcomes += [known(learner)] * (known(learner) not in outcomes)
        if interrupt is None:
            break
    assert len(outcomes) == 2
