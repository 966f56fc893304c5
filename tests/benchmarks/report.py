"""Prints results as they arrive, and keeps them as Markdown and JSON."""

import itertools
import json
import statistics
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .bandwidth import Bandwidth
from .case import describe_bytes
from .results import OURS, Row
from .tables import Table, case_table, sweep_table
from .targets import TARGETS

_WORST_CASES_NAMED = 8
# A broken CUDA context fails every later case, and the first few say all there is to say.
_MOST_PROBLEMS_NAMED = 12


class Report:
    """The output of one run. The files are rewritten after each group, so they outlast a crash."""

    def __init__(self, json_path: Path | None, markdown_path: Path | None) -> None:
        self.rows: list[Row] = []
        self._json_path = json_path
        self._markdown_path = markdown_path
        self._record: dict[str, Any] = {"groups": {}}
        self._markdown: list[str] = []

    def state(self, name: str, value: str) -> None:
        """Record a fact about the whole run."""
        self._record[name] = value
        self._say(f"{name}: {value}")

    def add_bandwidth(self, bandwidth: Bandwidth) -> None:
        self._record["bandwidth"] = asdict(bandwidth)
        for kind, rates in (("read", bandwidth.read), ("copy", bandwidth.copy)):
            ranked = sorted(rates, key=rates.__getitem__, reverse=True)
            figures = ", ".join(f"{name} {rates[name] / 1e9:.1f}" for name in ranked)
            self._say(f"{kind} {describe_bytes(bandwidth.probe_bytes)}, GB/s: {figures}")
        for name, reason in bandwidth.failures.items():
            self._say(f"{name} failed to measure the bandwidth: {reason}")
        if bandwidth.read.keys() == {OURS}:
            self._say("no other library measured the bandwidth, so the floors may be too lenient")

    def add_group(self, group: str, pending: Iterator[Row], rivals: Sequence[str]) -> None:
        """Measure a group by drawing its rows from `pending`. An empty group is left out."""
        start = time.perf_counter()
        rows = list(itertools.islice(pending, 1))
        if not rows:
            return

        def collect() -> Iterator[Row]:
            yield rows[0]
            for row in pending:
                rows.append(row)
                yield row

        table = sweep_table(collect()) if group == "sweep" else case_table(collect(), rivals)
        self._show_table(group, table)
        for line in (*_problems(rows), *_means(rows, rivals)):
            self._say(line)
        if group == "sweep":
            for line in _worst_cases(rows):
                self._say(line)
        verdicts = [target.judge(rows) for target in TARGETS[group]]
        for verdict in verdicts:
            self._say(f"target {verdict.text}")
        print(f"{group} took {time.perf_counter() - start:.1f} s", flush=True)

        self.rows += rows
        self._record["groups"][group] = {
            "rows": [asdict(row) for row in rows],
            "targets": [asdict(verdict) for verdict in verdicts],
        }
        self._save()

    def _show_table(self, group: str, table: Table) -> None:
        print(f"\n== {group} ==  {table.legend}\n{table.align(table.headings)}", flush=True)
        rule = ["---", *("---:" for _ in table.headings[1:])]
        self._markdown += ["", f"## {group}", "", table.legend, ""]
        self._markdown += [_markdown_line(table.headings), _markdown_line(rule)]
        for cells in table.lines:
            print(table.align(cells), flush=True)
            self._markdown.append(_markdown_line([f"`{cells[0]}`", *cells[1:]]))
        self._markdown.append("")

    def _say(self, line: str) -> None:
        print(line, flush=True)
        self._markdown.append("- " + line.replace("*", r"\*"))

    def _save(self) -> None:
        if self._json_path is not None:
            self._json_path.write_text(json.dumps(self._record, indent=1) + "\n")
        if self._markdown_path is not None:
            self._markdown_path.write_text("\n".join(self._markdown) + "\n")


def _markdown_line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _problems(rows: Sequence[Row]) -> Iterator[str]:
    problems = [f"WRONG {row.title}: {row.fault}" for row in rows if row.fault]
    failures = [(name, row) for row in rows for name in row.failures]
    failures.sort(key=lambda failure: failure[0] != OURS)
    problems += [f"{name} failed on {row.title}: {row.failures[name]}" for name, row in failures]
    yield from problems[:_MOST_PROBLEMS_NAMED]
    if len(problems) > _MOST_PROBLEMS_NAMED:
        yield f"and {len(problems) - _MOST_PROBLEMS_NAMED} more, which --json records"
    yield from (f"{row.title}: {row.remark}" for row in rows if row.remark)


def _means(rows: Sequence[Row], rivals: Sequence[str]) -> Iterator[str]:
    ratios = {"times the floor": [row.times_floor for row in rows]}
    ratios |= {f"times as fast as {name}": [row.speedup(name) for row in rows] for name in rivals}
    for unit, values in ratios.items():
        if measured := [value for value in values if value is not None]:
            mean = statistics.geometric_mean(measured)
            yield f"geometric mean of {len(measured)}: {mean:.2f} {unit}"


def _worst_cases(rows: Sequence[Row]) -> Iterator[str]:
    timed = sorted((row for row in rows if row.times_floor), key=lambda row: -row.times_floor)
    for row in timed[:_WORST_CASES_NAMED]:
        yield f"worst: {row.title}, {row.seconds[OURS] * 1e6:.1f} us, {row.times_floor:.2f} x floor"
