"""Read JSON: a record a line, a list of records, or the tasks that Label Studio exports."""

import json
import re
from typing import Any

import pandas as pd

from laal_widgets.data import limits
from laal_widgets.data.read.source import Reading, Source


def read_json(text: str, reading: Reading) -> Source:
    limits.require_rows(text.count("\n{"))
    records = _values(text)
    if not records:
        raise ValueError("The file is empty: it has no rows. Save or export it again.")
    if len(records) == 1 and _is_by_column(records[0]):
        columns = {n: c.values() if isinstance(c, dict) else c for n, c in records[0].items()}
        rows = zip(*columns.values(), strict=True)
        records = [dict(zip(columns, row, strict=True)) for row in rows]
    records = [{"text": record} if isinstance(record, str) else record for record in records]
    for number, record in enumerate(records, start=1):
        if not isinstance(record, dict):
            raise ValueError(f'Record {number} is not an object such as {{"text": "…"}}. Mend it.')
    own = {name for record in records for name in record}
    if is_tasks := all(isinstance(record.get("data"), dict) for record in records):
        records = [task | _choices(task) | task["data"] | task for task in records]
    names = list(dict.fromkeys(name for record in records for name in record))
    limits.require_table(len(records), len(names))
    values = {name: [record.get(name) for record in records] for name in names}
    frame = pd.DataFrame({name: _column(cells) for name, cells in values.items()})
    mixed = {n: pd.Series(c, dtype=object) for n, c in values.items() if _kinds(c) == {int, float}}
    is_export = is_tasks and "annotations" in own
    hidden = [n for n in names if is_tasks and (n == "data" or (is_export and n in own - {"id"}))]
    return Source(frame, frame.assign(**mixed), reading, bookkeeping=tuple(hidden))


def _choices(task: dict[str, Any]) -> dict[str, Any]:
    """What was chosen in a task's annotations, under each question's name."""
    chosen = {}
    for annotation in task.get("annotations") or []:
        is_done = isinstance(annotation, dict) and not annotation.get("was_cancelled")
        for result in annotation.get("result") or [] if is_done else []:
            if choices := result.get("value", {}).get("choices"):
                chosen[result.get("from_name", "label")] = choices if choices[1:] else choices[0]
    return chosen


def _values(text: str) -> list[Any]:
    """One JSON value a line, one list of them, or values laid out over several lines."""
    decoder, space = json.JSONDecoder(strict=False), re.compile(r"[\s,]*")
    records: list[Any] = []
    position = 0
    try:
        while (blank := space.match(text, position)) and blank.end() < len(text):
            record, position = decoder.raw_decode(text, blank.end())
            records.append(record)
            limits.require_rows(len(records))
    except json.JSONDecodeError as error:
        raise ValueError(f"Line {error.lineno} is not valid JSON ({error.msg}). Mend it.") from None
    return records[0] if len(records) == 1 and isinstance(records[0], list) else records


def _is_by_column(record: Any) -> bool:
    """Whether this is a whole table, a column under each name, as pandas' to_json writes one."""
    columns = list(record.values()) if isinstance(record, dict) else []
    is_nested = all(isinstance(column, list | dict) for column in columns)
    return is_nested and len(set(map(len, columns))) == 1


def _kinds(values: list[Any]) -> set[type]:
    return {type(value) for value in values if value is not None}


def _column(values: list[Any]) -> "pd.Series[Any]":
    kinds = _kinds(values)
    if kinds in ({int}, {bool}) and None in values:
        is_huge = any(abs(value or 0) >= 2**63 for value in values)
        return pd.Series(values, dtype=object) if is_huge else pd.Series(pd.array(values))
    if kinds == {str}:
        # Half an emoji, left where a text was cut short, can't be stored.
        values = [value and value.encode(errors="replace").decode() for value in values]
    return pd.Series(values)
