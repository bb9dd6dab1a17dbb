"""Read files of records: JSON in its usual layouts, and RIS."""

import json
import re
from typing import Any

import pandas as pd

from laal_widgets.data import label_studio, limits
from laal_widgets.data.names import listed
from laal_widgets.data.read.source import Reading, Source

RIS_START = re.compile(r"(?m)^TY  - ")


def read_json(text: str, is_lines: bool, reading: Reading) -> Source:
    limits.require_rows(text.count("\n{"))
    records = _values(text)
    if len(records) == 1 and isinstance(records[0], dict):
        records = _unwrapped(records[0], is_lines, reading)
    records = [{"text": record} if isinstance(record, str) else record for record in records]
    for number, record in enumerate(records, start=1):
        if not isinstance(record, dict):
            raise ValueError(f'Record {number} is not an object such as {{"text": "…"}}. Mend it.')
    return _table(label_studio.flattened(records), reading)


def read_ris(text: str, reading: Reading) -> Source:
    import rispy

    lines = "\n".join(filter(None, map(str.strip, text.splitlines())))
    unfolded = re.sub(r"\n(?![A-Z][A-Z\d]  -)", " ", lines)
    # The parser would run a record that has no end into the next one, or drop it.
    ended = RIS_START.sub("ER  -\nTY  - ", unfolded) + "\nER  -"
    records = rispy.loads(ended, enforce_list_tags=False)
    for record in records:
        record |= record.pop("unknown_tag", {})
        record |= {tag: "; ".join(v) for tag, v in record.items() if isinstance(v, list)}
    return _table(records, reading)


def _table(records: list[dict[str, Any]], reading: Reading) -> Source:
    if not records:
        raise ValueError("The file is empty: it has no rows. Save or export it again.")
    names = list(dict.fromkeys(name for record in records for name in record))
    limits.require_table(len(records), len(names))
    values = {name: [record.get(name) for record in records] for name in names}
    frame = pd.DataFrame({name: _column(cells) for name, cells in values.items()})
    mixed = {n: pd.Series(c, dtype=object) for n, c in values.items() if _kinds(c) == {int, float}}
    return Source(frame, frame.assign(**mixed), reading)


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


def _unwrapped(whole: dict[str, Any], is_lines: bool, reading: Reading) -> list[Any]:
    """The records in a file that is one object: a table as pandas writes it, or an API's reply."""
    parts = list(whole.values())
    if whole.keys() - {"index"} == {"columns", "data"}:
        return [dict(zip(map(str, whole["columns"]), row, strict=False)) for row in whole["data"]]
    if len(parts) > 1 and _kinds(parts) == {dict} and None not in parts and _is_by_row(whole):
        is_numbered = list(whole) == [*map(str, range(len(whole)))]
        return [row if is_numbered else {"index": key} | row for key, row in whole.items()]
    lists = {} if is_lines or label_studio.is_task(whole) else _lists_of_records(whole)
    are_columns = all(isinstance(p, list | dict) for p in parts) and len({*map(len, parts)}) == 1
    if are_columns and (len(parts) > 1 or not lists):
        columns = (part.values() if isinstance(part, dict) else part for part in parts)
        return [dict(zip(whole, row, strict=True)) for row in zip(*columns, strict=True)]
    *others, largest = sorted(lists, key=lambda name: len(str(lists[name]))) or [""]
    if others := [name for name in others if name != "schema.fields"]:
        reading.leave_out(f"the smaller list {listed(others)}, beside {largest!r}")
    return lists.get(largest, [whole])


def _is_by_row(table: dict[str, dict[str, Any]]) -> bool:
    """Whether each inner object is a row. Rows are numbered, or mix types, or are the many."""
    inner = {key for part in table.values() for key in part}
    if all(map(str.isdecimal, inner)) or all(map(str.isdecimal, table)):
        return not all(map(str.isdecimal, inner))
    mixes = (_kinds([*part.values()]) for part in table.values())
    return len(table) > len(inner) or all(str in kinds and len(kinds) > 1 for kinds in mixes)


def _lists_of_records(whole: dict[str, Any], path: str = "") -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {}
    for name, part in whole.items():
        if isinstance(part, dict):
            found |= _lists_of_records(part, f"{path}{name}.")
        elif isinstance(part, list) and _kinds(part) == {dict}:
            found[path + name] = part
    return found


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
