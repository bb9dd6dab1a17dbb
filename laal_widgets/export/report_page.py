"""The report as a page of HTML, and as the rows of a worksheet."""

import math
import warnings
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from laal_widgets.data.read.exports import REPORT_TITLE
from laal_widgets.data.writing import write_file
from laal_widgets.export.report import Report
from laal_widgets.export.shares_sheet import share_cell
from laal_widgets.shares.table import COLUMNS, Shares

MOST_IN_A_COLUMN = 24
OPENING = '<!doctype html><html lang="en"><meta name="generator" content="laal-widgets report">'
STYLE = """
:root { color-scheme: light dark; --ink: light-dark(#1d2126, #e6e8eb);
  --faint: light-dark(#5c6570, #a0a8b2); --rule: light-dark(#dfe3e8, #363b42);
  --bar: light-dark(#2f6db5, #7db1ee); --verdict: light-dark(#a2500a, #f0a860) }
body { font: 14px/1.45 system-ui, sans-serif; color: var(--ink); max-width: 47rem;
  margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; print-color-adjust: exact }
h1 { font-size: 1em; font-weight: 500; color: var(--faint); margin: 0 }
h2 { font-size: 1.05em; margin: 1.3em 0 .3em }
p, ul { margin: .4em 0 } ul { padding-left: 1.2em }
.verdict { font-size: 1.45em; font-weight: 600; line-height: 1.25; margin: .5em 0 .8em;
  border-left: 5px solid var(--verdict); padding: .15em .7em }
.warning { color: var(--verdict); margin-bottom: .9em }
.proven { --verdict: light-dark(#1c7c4a, #5fcf94) }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .1em 1.2em; margin: 0 }
dt, th, .note { color: var(--faint); font-weight: 400 } dd { margin: 0 }
.tables { display: flex; gap: 1.5em; align-items: start }
.tables:has(table + table) { font-size: .75em; line-height: 1.2 }
.tables:has(table + table) .plot { display: none }
table { flex: 1; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .12em 0 .12em .9em; text-align: right; white-space: nowrap;
  border-bottom: 1px solid var(--rule) }
tr > :first-child { padding-left: 0; text-align: left; white-space: normal }
.groups table { width: 100%; table-layout: fixed; margin-bottom: 1em; break-inside: avoid }
.groups th:first-child { width: 27%; color: inherit; font-weight: 600 }
.groups th:nth-child(4) { width: 15% } .groups .plot { width: 34% }
.plot { width: 26% } svg { display: block; width: 100%; height: 10px; overflow: visible }
line { stroke: var(--bar); stroke-width: 3; opacity: .4 } circle { fill: var(--bar) }
@page { margin: 14mm } @media print { body { margin: 0 auto; font-size: 9.5pt } }
"""


def page(report: Report) -> bytes:
    """It is whole in itself, and has no script."""
    facts = (f"<dt>{name}</dt><dd>{escape(text)}</dd>" for name, text in report.facts.items())
    limits = "".join(f"<li>{limit}</li>" for limit in report.limits)
    parts = [
        f'<p class="verdict{" proven" * report.is_proven}">{escape(report.verdict)}</p>',
        f'<p class="warning">{escape(report.warning)}</p>' * bool(report.warning),
        f"<dl>{''.join(facts)}</dl><h2>How</h2><p>{report.method}</p>",
        "" if report.shares is None else _classes(report.shares),
        f'<p class="note">{report.about_shares}</p>' * bool(report.about_shares),
        _groups(report.by_group) if report.by_group else "",
        f"<h2>What it rests on</h2><ul>{limits}</ul>" * bool(limits),
    ]
    return _document("".join(parts))


def sheet(report: Report) -> list[list[Any]]:
    lines: list[list[Any]] = [[REPORT_TITLE], [report.verdict]]
    lines += [[report.warning]] * bool(report.warning)
    lines += [[], *map(list, report.facts.items()), [], [report.method], []]
    if report.shares is not None:
        lines.append(["class", "rows with this label", "share", "low", "high"])
        shares = report.shares.itertuples(index=False)
        lines += ([name, rows, *map(share_cell, rest)] for name, rows, *rest in shares)
        lines += [[report.about_shares], []]
    return lines + [[limit] for limit in report.limits]


def write_beside(export: str | PathLike[str], report: Report | None) -> None:
    _put_beside(export, page(report) if report else None)


def write_note_beside(export: str | PathLike[str], lines: list[str]) -> None:
    """For an export that no proof covers."""
    body = "".join(f'<p class="verdict">{escape(line)}</p>' for line in lines)
    _put_beside(export, _document(body) if lines else None)


def _put_beside(export: str | PathLike[str], report: bytes | None) -> None:
    """An earlier export's report never outlives it. Nobody else's file is written over."""
    export = Path(export).expanduser()
    path = export.with_name(f"{export.stem}-report.html")
    is_ours = path.is_file() and path.read_bytes().startswith(OPENING.encode())
    if report is None:
        if is_ours:
            write_file(_document('<p class="verdict">The latest export has no proof.</p>'), path)
    elif is_ours or not path.exists():
        write_file(report, path)
    else:
        warnings.warn(
            f"{path} is some other file, so the report was not written there. Export to a name "
            "that ends in .html to get it.",
            stacklevel=4,
        )


def _document(body: str) -> bytes:
    return (
        f'{OPENING}<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f"<title>{REPORT_TITLE}</title><style>{STYLE}</style><h1>{REPORT_TITLE}</h1>"
        f"{body.replace(' %', '&nbsp;%')}</html>"
    ).encode(errors="backslashreplace")


def _classes(shares: pd.DataFrame) -> str:
    height = max(MOST_IN_A_COLUMN, math.ceil(len(shares) / 2))
    parts = (shares[at : at + height] for at in range(0, len(shares), height))
    tables = (_table("class", "labelled", part, _widest(shares)) for part in parts)
    return f'<h2>The classes</h2><div class="tables">{"".join(tables)}</div>'


def _groups(shares: Shares) -> str:
    """A table for each class, all on one scale, so that its groups can be compared."""
    assert shares.groups is not None
    parts = [
        pd.DataFrame({"group": shares.groups.titles, "rows": shares.rows}).assign(
            **dict(zip(COLUMNS[1:], (part[:, number] for part in shares.shares), strict=True))
        )
        for number in shares.largest_first
    ]
    widest = max(map(_widest, parts), default=1)
    names = (shares.classes[number] for number in shares.largest_first)
    tables = (_table(name, "rows", part, widest) for name, part in zip(names, parts, strict=True))
    title = escape(str(shares.groups.name))
    return f'<h2>By {title}</h2><div class="groups">{"".join(tables)}</div>'


def _widest(shares: pd.DataFrame) -> float:
    return float(max([*shares["high"].fillna(shares["share"]), 1e-9]))


def _table(title: Any, counted: str, shares: pd.DataFrame, widest: float) -> str:
    lines = []
    for name, rows, share, low, high in shares.itertuples(index=False):
        has_range = not math.isnan(low)
        left, middle, right = (f"{100 * value / widest:.1f}%" for value in (low, share, high))
        lines += [
            f"<tr><td>{escape(str(name))}<td>{rows:,}<td><b>{100 * share:.1f} %</b><td>",
            f"{100 * low:.1f}–{100 * high:.1f} %" * has_range,
            '<td class="plot"><svg aria-hidden="true">',
            f'<line x1="{left}" x2="{right}" y1="5" y2="5"/>' * has_range,
            f'<circle cx="{middle}" cy="5" r="3.5"/></svg>',
        ]
    head = f'<tr><th>{escape(str(title))}<th>{counted}<th>share<th>range<th class="plot">'
    return f"<table>{head}{''.join(lines)}</table>"
