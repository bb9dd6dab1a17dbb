"""The classes: which there are, and what each is called and means.

The result depends on which changes are in force, but not on the order in which a copy of the log
received them. Only the order of the classes and their colours are each copy's own.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count

from laal_widgets.log.events import Event
from laal_widgets.log.labels import ClassId, Label, LabelKey, class_id, first_name, key

CHANGE_KINDS = frozenset({"rename", "describe", "remove_class"})


class _Attributes:
    """What the changes say of each id. Of rival changes, the highest version wins, then uid."""

    def __init__(self, changes: Sequence[Event]) -> None:
        self.merged_into: dict[ClassId, ClassId] = {}
        self.names: dict[ClassId, Label] = {}
        self.definitions: dict[ClassId, str] = {}
        self.removed: set[ClassId] = set()
        for event in sorted(changes, key=lambda event: (event.version, event.origin)):
            for id in event.ids:
                if event.kind == "describe":
                    self.definitions[id] = event.text
                elif event.kind == "remove_class":
                    self.removed.add(id)
                elif not event.into:
                    self.names[id] = event.classes[1]
                elif id not in self.chain(event.into):  # two people may have merged both ways
                    self.merged_into[id] = event.into

    def chain(self, id: ClassId) -> Iterator[ClassId]:
        """The id, the one that it was merged into, and so on."""
        yield id
        while id in self.merged_into:
            yield (id := self.merged_into[id])

    def survivor(self, id: ClassId) -> ClassId:
        return [*self.chain(id)][-1]

    def name(self, id: ClassId) -> Label:
        return self.names.get(id := self.survivor(id), first_name(id))


@dataclass(frozen=True, eq=False)
class Classes:
    """A class is all the ids that have one name. Its *number* is its position in the lists."""

    ids: list[ClassId] = field(default_factory=list)
    """The one by which new events name each class."""
    names: list[Label] = field(default_factory=list)
    colours: list[int] = field(default_factory=list)
    """A palette slot for each, which survives the merging of others."""
    definitions: list[str] = field(default_factory=list)
    numbers: Mapping[ClassId, int] = field(default_factory=dict)
    """For every id, merged ones too, unless its class was removed."""
    merged: frozenset[ClassId] = frozenset()
    """The ids that were merged into others."""
    has_removed_in_use: bool = False
    """Whether a removed class is still here, because it has answers that its remover didn't see."""
    mentioned: tuple[ClassId, ...] = ()
    changes: tuple[Event, ...] = ()

    def number(self, name: Label) -> int | None:
        return self._numbers_by_name.get(key(name))

    def name_of(self, id: ClassId) -> Label | None:
        return self.names[self.numbers[id]] if id in self.numbers else None

    def current_name(self, name: Label) -> Label:
        """What the class first called `name` is called now: for following a column of truth."""
        now = self.name_of(self._renamed_from.get(key(name), ""))
        return name if now is None else now

    def is_reused(self, name: Label) -> bool:
        """Whether a class has this name today, and another had it first."""
        return self.number(name) is not None and key(self.current_name(name)) != key(name)

    def id_of(self, name: Label) -> ClassId:
        """That of the class with this name, or else the id that a new one would get."""
        if (number := self.number(name)) is not None:
            return self.ids[number]
        ids = (class_id(name, generation) for generation in count())
        return next(id for id in ids if id not in self._taken)

    def identified(self, event: Event) -> Event:
        """The event, with the ids of the classes that its names mean here."""
        if event.kind not in CHANGE_KINDS:
            names = (*event.classes, *event.labels)
            ids = {known: self.id_of(known[1]) for known in set(map(key, names))}
            return replace(event, ids=tuple(ids[key(name)] for name in names))
        number, new = self.number(event.classes[0]), self.number(event.classes[-1])
        members = [id for id, its_number in self.numbers.items() if its_number == number]
        changed = [id for id in members if event.kind == "describe" or id not in self.merged]
        changed = changed or [self.id_of(event.classes[0])]
        rivals = (e for e in self.changes if e.kind == event.kind and {*e.ids} & {*changed})
        return replace(
            event,
            ids=tuple(changed),
            into="" if new is None or new == number else self.ids[new],
            version=1 + max((rival.version for rival in rivals), default=0),
        )

    def updated(
        self, ids: Sequence[ClassId], changes: Sequence[Event], in_use: Callable[[], set[ClassId]]
    ) -> "Classes":
        """With these further ids and changes. `in_use` gives the ids that have answers."""
        mentioned, changes = (*dict.fromkeys([*self.mentioned, *ids]),), (*self.changes, *changes)
        known = _Attributes(changes)
        merged, removed = frozenset(known.merged_into), known.removed - known.merged_into.keys()
        gone = removed - {known.survivor(id) for id in (in_use() if removed else ())}
        members: dict[LabelKey, set[ClassId]] = {}
        for id in (id for id in mentioned if known.survivor(id) not in gone):
            members.setdefault(key(known.name(id)), set()).update(known.chain(id))

        # A class keeps its place and colour. New ones follow, in the order of their first mention.
        kept = dict(zip(self.ids, self.colours, strict=True))
        chosen: dict[LabelKey, ClassId] = {}
        colours: list[int] = []
        for id in (*(id for id in kept if id not in merged), *map(known.survivor, mentioned)):
            if id in members.get(name := key(known.name(id)), ()) and name not in chosen:
                chosen[name] = id
                colours.append(kept[id] if id in kept else max(colours, default=-1) + 1)

        def definition(name: LabelKey) -> str:
            """A class without one of its own takes that of a class that was merged into it."""
            ids = sorted(members[name], key=lambda id: (id in merged, id))
            return next(filter(None, map(known.definitions.get, ids)), "")

        return Classes(
            ids=[*chosen.values()],
            names=[name for _, name in chosen],
            colours=colours,
            definitions=[*map(definition, chosen)],
            numbers={id: n for n, name in enumerate(chosen) for id in sorted(members[name])},
            merged=merged,
            has_removed_in_use=removed != gone,
            mentioned=mentioned,
            changes=changes,
        )

    @cached_property
    def listed_ids(self) -> set[ClassId]:
        """Those that have been mentioned and belong to a class. Any other needs `updated`."""
        return self.numbers.keys() & self.mentioned

    @cached_property
    def _numbers_by_name(self) -> dict[LabelKey, int]:
        return {key(name): number for number, name in enumerate(self.names)}

    @cached_property
    def _renamed_from(self) -> dict[LabelKey, ClassId]:
        """For each name that a class has given up, the first class that did."""
        return {key(e.classes[0]): e.ids[0] for e in reversed(self.changes) if e.kind == "rename"}

    @cached_property
    def _taken(self) -> set[ClassId]:
        return {*self.mentioned, *self.numbers, *(id for e in self.changes for id in e.ids)}
