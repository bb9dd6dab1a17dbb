"""Copies of a store that have exchanged their logs hold the same, whatever was done in each."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import laal_widgets as lw

pytestmark = pytest.mark.usefixtures("no_waiting_for_the_disk")

X = np.arange(24.0).reshape(12, 2)
FIXTURES = Path(__file__).parent.parent / "fixtures" / "version-2-team"


def holds(learner):
    frame = learner.to_frame()
    return {
        "answers": frame.label[frame.source == "answered"].to_dict(),
        "classes": {name: learner.describe_class(name) for name in learner.classes},
        "conflicts": {
            one.row: sorted(zip(map(str, one.annotators), one.labels, strict=True))
            for one in learner.conflicts().itertuples()
        },
    }


def copies(folder, names):
    """Row 0 is a cat and row 1 a dog."""
    first = lw.Learner(X, store=folder / "first.laal", labels=[*[None] * 11, "pup"])
    first.tell_many({0: "cat", 1: "dog"})
    stores = (shutil.copy(first.store, folder / f"{i}.laal") for i in range(len(names)))
    return [
        lw.Learner(X, store=store, annotator=name)
        for store, name in zip(stores, names, strict=True)
    ]


def exchanged(*people):
    for one in (people[0], *people[1:]):
        for other in people:
            one.merge(other.store)
    first, *others = map(holds, people)
    assert others == [first] * len(others)
    return first


@pytest.mark.parametrize("seed", range(6, 30))
def test_three_copies_converge(tmp_path, seed):
    rng = np.random.default_rng(seed)
    people = copies(tmp_path, ["ABC", ["A", "B", None], [None] * 3][seed % 3])
    for _ in range(45):
        one, other = (people[i] for i in rng.permutation(3)[:2])
        row = int(rng.choice([0, 1, 2, 3, 11]))
        old, new = map(str, (rng.choice(one.classes), rng.choice(["cat", "dog", "pup", "fox"])))
        action, *arguments = [
            *[(one.tell, row, new), (one.rename_class, old, new), (one.merge, other.store)] * 3,
            *[(one.undo,), (one.conflicts,)] * 2,
            (one.redo,),
            (one.tell_many, {row: old, 4: new}),
            (one.retract, row),
            (one.describe_class, old, str(rng.choice(["", "wild", "tame"]))),
            (one.add_class, new),
            (one.remove_class, old),
        ][rng.integers(19)]
        try:
            action(*arguments)
        except ValueError as refusal:
            assert action.__name__ in ("retract", "remove_class"), refusal
        if not one.classes:
            one.add_class(new)
    assert exchanged(*people) == holds(lw.Learner(X, store=people[0].store))


def test_an_answer_stays_in_its_class_when_its_name_passes_to_another(tmp_path):
    a, b = copies(tmp_path, "AB")
    a.rename_class("dog", "wolf")
    a.rename_class("cat", "dog")
    b.tell(5, "dog")
    assert exchanged(a, b)["answers"] == {0: "dog", 1: "wolf", 5: "wolf", 11: "pup"}


def test_merges_of_classes_add_up(tmp_path):
    a, b = copies(tmp_path, "AB")
    a.rename_class("cat", "pup")
    b.rename_class("pup", "dog")
    assert exchanged(a, b)["answers"] == {0: "dog", 1: "dog", 11: "dog"}
    b.undo()
    assert exchanged(a, b)["answers"] == {0: "pup", 1: "dog", 11: "pup"}
    a.rename_class("pup", "dog")
    b.rename_class("dog", "pup")
    assert len(exchanged(a, b)["classes"]) == 1


def test_a_settled_conflict_stays_settled_when_a_side_is_undone_and_redone(tmp_path):
    a, b = copies(tmp_path, "AB")
    a.tell(5, "cat")
    b.tell(5, "dog")
    assert list(exchanged(a, b)["conflicts"]) == [5]
    a.tell(5, "cat")
    assert (b.undo(), b.redo()) == (True, True)
    both = exchanged(a, b)
    assert (both["answers"][5], both["conflicts"]) == ("cat", {})


def test_of_two_definitions_one_stands_until_someone_who_has_seen_it_writes_another(tmp_path):
    a, b = copies(tmp_path, "AB")
    a.describe_class("cat", "It purrs.")
    b.describe_class("cat", "It mews.")
    assert exchanged(a, b)["classes"]["cat"] in ("It purrs.", "It mews.")
    b.describe_class("cat", "Both.")
    assert exchanged(a, b)["classes"]["cat"] == "Both."


def test_a_removed_class_keeps_answers_that_its_remover_had_not_seen(tmp_path):
    a, b = copies(tmp_path, "AB")
    a.describe_class("fox", "Red.")
    exchanged(a, b)
    a.remove_class("fox")
    b.tell(5, "fox")
    assert exchanged(a, b)["answers"][5] == "fox"
    b.retract(5)
    assert "fox" not in exchanged(a, b)["classes"]
    a.rename_class("dog", "fox")
    assert exchanged(a, b)["classes"]["fox"] == ""


def test_copies_of_format_2_open_whole_and_converge(tmp_path):
    """North renamed dog to wolf and cat to dog. South answered by the first names.

    Both defined the class of row 0, and they differ on row 2.
    """
    north, south = (
        lw.Learner(X, store=shutil.copy(FIXTURES / f"{name}.laal", tmp_path), annotator=name)
        for name in ("north", "south")
    )
    assert holds(north) == {
        "answers": {0: "dog", 1: "wolf"},
        "classes": {"dog": "It purrs.", "wolf": ""},
        "conflicts": {2: [("north", "dog"), ("south", "wolf")]},
    }
    north.merge(south.store)
    assert south.store.read_bytes() == (FIXTURES / "south.laal").read_bytes()
    both = exchanged(north, south)
    assert (both["answers"], list(both["conflicts"])) == ({0: "dog", 1: "wolf", 5: "wolf"}, [2])
