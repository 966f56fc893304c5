"""Lays rows out as cells: a line for each case, or a line for each shape of the sweep."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from .reductions import SWEEP_FUNCTIONS, SWEEP_LAYOUTS, sweep_operation
from .results import OURS, Row


@dataclass(frozen=True)
class Table:
    """Cells that appear as their rows are measured, so the columns' widths are fixed ahead."""

    legend: str
    headings: Sequence[str]
    widths: Sequence[int]
    lines: Iterator[list[str]]

    def align(self, cells: Sequence[str]) -> str:
        first, *others = zip(cells, self.widths, strict=True)
        return " ".join(
            [str.ljust(*first), *(cell.rjust(width) for cell, width in others)]
        ).rstrip()


def case_table(rows: Iterable[Row], rivals: Sequence[str]) -> Table:
    legend = "Microseconds a call."
    if rivals:
        legend += " In brackets: how many times as fast gpuarr is."
    return Table(
        legend,
        ["case", OURS, "GB/s", "floor", "x floor", *rivals, "values"],
        [47, 13, 6, 7, 7, *(18 for _ in rivals), 9],
        (_case_cells(row, rivals) for row in rows),
    )


def sweep_table(rows: Iterable[Row]) -> Table:
    columns = [(function, *layout) for function in SWEEP_FUNCTIONS for layout in SWEEP_LAYOUTS]
    headings = [
        f"{function} {order}{axis}" if (order, axis) == SWEEP_LAYOUTS[0] else f"{order}{axis}"
        for function, order, axis in columns
    ]
    return Table(
        "Times the floor, by function, memory order and axis. A ! marks a wrong value.",
        ["shape", *headings],
        [11, *(10 if " " in heading else 5 for heading in headings)],
        _sweep_lines(rows, [sweep_operation(*column) for column in columns]),
    )


def _case_cells(row: Row, rivals: Sequence[str]) -> list[str]:
    if not row.available:
        return [row.title, "not available", "", "", "", *("" for _ in rivals), ""]
    ours = row.seconds.get(OURS)
    return [
        row.title,
        _time_cell(row, OURS),
        _figure(row.bytes_moved / ours / 1e9) if row.bytes_moved and ours else "-",
        _figure(row.floor * 1e6) if row.floor else "-",
        f"{row.times_floor:.2f}" if row.times_floor else "-",
        *(_rival_cell(row, rival) for rival in rivals),
        "WRONG" if row.fault else "ok" if row.checked else "unchecked",
    ]


def _time_cell(row: Row, library: str) -> str:
    if library in row.failures:
        return "failed"
    return _figure(row.seconds[library] * 1e6) if library in row.seconds else "-"


def _rival_cell(row: Row, rival: str) -> str:
    cell, speedup = _time_cell(row, rival), row.speedup(rival)
    return f"{cell} ({_figure(speedup)}x)" if speedup else cell


def _sweep_lines(rows: Iterable[Row], operations: Sequence[str]) -> Iterator[list[str]]:
    for shape, of_shape in itertools.groupby(rows, lambda row: row.title.rpartition(" ")[2]):
        cells = {row.operation: _sweep_cell(row) for row in of_shape}
        yield [shape, *(cells.get(operation, "") for operation in operations)]


def _sweep_cell(row: Row) -> str:
    if OURS in row.failures:
        return "error"
    return (_figure(row.times_floor) if row.times_floor else "-") + ("!" if row.fault else "")


def _figure(value: float) -> str:
    """Format to three digits or more, and never with an exponent."""
    return f"{value:.{0 if value >= 99.95 else 1 if value >= 9.995 else 2}f}"
