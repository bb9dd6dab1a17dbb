"""Label Studio's tasks: their fields, who chose what, and what its models predicted."""

from typing import Any

from laal_widgets.data.values import parsed

# What its CSV and JSON-MIN exports, which have a row for each annotation, add to the fields.
ANNOTATION_COLUMNS = ("annotator", "lead_time", "created_at", "updated_at")


def is_task(record: dict[str, Any]) -> bool:
    return isinstance(record.get("data"), dict) and not {"annotations", "predictions"}.isdisjoint(
        record
    )


def flattened(records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Tasks with a column for each question and each field. Other records as they are."""
    if not all(isinstance(record.get("data"), dict) for record in records):
        return records
    choices = [opinions(task.get("annotations")) for task in records]
    questions, flat = {question for chosen in choices for question in chosen}, []
    for task, chosen in zip(records, choices, strict=True):
        agreed = {question: consensus(people) for question, people in chosen.items()}
        fields = {field_name(name, questions): value for name, value in task["data"].items()}
        flat.append(task | agreed | fields | task)
    return flat


def field_name(name: str, questions: set[str]) -> str:
    return f"data.{name}" if name in questions else name


def opinions(annotations: Any) -> dict[str, dict[str, Any]]:
    """For each question, each person's last choice. One marked as ground truth stands alone."""
    done = [one for one in _objects(annotations) if not one.get("was_cancelled")]
    found: dict[str, dict[str, Any]] = {}
    for annotation in [one for one in done if one.get("ground_truth")] or done:
        for question, choice in _choices(annotation).items():
            people = found.setdefault(question, {})
            people[person(annotation.get("completed_by") or len(people) + 1)] = choice
    return found


def consensus(people: dict[str, Any]) -> Any:
    """None where they differ."""
    first, *others = people.values()
    return first if all(other == first for other in others) else None


def person(who: Any) -> str:
    """A user is given as an object, an e-mail address or a number."""
    name = str(who.get("email") or who.get("id") if isinstance(who, dict) else who)
    return f"annotator {name}" if name.isdecimal() else name


def predicted(predictions: Any) -> tuple[dict[str, Any], float | None]:
    """The choices in a task's last prediction, by question, and its score."""
    last: dict[str, Any] = next(
        (one for one in reversed(_objects(predictions)) if _choices(one)), {}
    )
    score = last.get("score")
    return _choices(last), score if isinstance(score, int | float) else None


def _choices(annotation: dict[str, Any]) -> dict[str, Any]:
    found = {}
    for result in _objects(annotation.get("result")):
        if choices := (result.get("value") or {}).get("choices"):
            found[result.get("from_name") or "label"] = choices if len(choices) > 1 else choices[0]
    return found


def _objects(cell: Any) -> list[dict[str, Any]]:
    values = parsed(cell)
    return [one for one in values if isinstance(one, dict)] if isinstance(values, list) else []
