"""The shares by group as a worksheet, with a chart of bars and their intervals."""

import math
from functools import partial
from typing import Any

from laal_widgets.data.read.exports import REPORT_TITLE
from laal_widgets.data.writing import Share, Sheet
from laal_widgets.shares.table import Shares

MOST_CHARTED = 6
FIRST_ROW = 5


def share_cell(share: float) -> Share | None:
    return None if math.isnan(share) else Share(share)


def shares_sheet(shares: Shares, about: str) -> Sheet:
    """The title marks it as ours, so that it isn't read as data when the export is opened."""
    assert shares.groups is not None
    head = [str(shares.groups.name), "class", "share", "low", "high", "rows", "random checks"]
    lines: list[list[Any]] = [[REPORT_TITLE], [about], [], head]
    for number in shares.largest_first:
        for group, title in enumerate(shares.groups.titles):
            cells = (share_cell(part[group, number]) for part in shares.shares)
            sizes = shares.rows[group], shares.checks[group]
            lines.append([title, shares.classes[number], *cells, *sizes])
    return Sheet("shares", lines, partial(_add_chart, shares))


def _add_chart(shares: Shares, sheet: Any) -> None:
    """Of the largest classes. Each has a block of lines, with a line for each group."""
    from openpyxl.chart import BarChart, Reference, Series
    from openpyxl.chart.data_source import AxDataSource, NumData, NumDataSource, NumVal, StrRef
    from openpyxl.chart.error_bar import ErrorBars
    from openpyxl.chart.series import SeriesLabel

    def lengths(values: Any) -> Any:
        points = [NumVal(idx=place, v=float(value)) for place, value in enumerate(values)]
        return NumDataSource(numLit=NumData(ptCount=len(points), pt=points))

    chart, groups = BarChart(), len(shares.rows)
    for block, number in enumerate(shares.largest_first[:MOST_CHARTED]):
        first = FIRST_ROW + block * groups
        series = Series(Reference(sheet, 3, first, 3, first + groups - 1))
        series.tx = SeriesLabel(StrRef(str(Reference(sheet, 2, first, 2, first))))
        series.cat = AxDataSource(
            strRef=StrRef(str(Reference(sheet, 1, first, 1, first + groups - 1)))
        )
        if not shares.lacks_intervals:
            share, low, high = (part[:, number] for part in shares.shares)
            ends = {"plus": lengths(high - share), "minus": lengths(share - low)}
            series.errBars = ErrorBars(errBarType="both", errValType="cust", **ends)
        chart.series.append(series)
    chart.x_axis.delete = chart.y_axis.delete = False
    chart.y_axis.number_format, chart.y_axis.scaling.min = "0%", 0
    chart.width, chart.height = 24, 12
    if chart.series:
        sheet.add_chart(chart, "I4")
