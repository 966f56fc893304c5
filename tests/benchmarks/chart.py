"""Prints docs/performance.svg, from the tables of docs/performance.md.

python -m tests.benchmarks.chart > docs/performance.svg
"""

import math
import re
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "performance.md"
RIVALS = ("CuPy", "PyTorch", "JAX", "torch.compile", "torch-memory-saver")
RATIO = re.compile(r"([\d.]+)\N{MULTIPLICATION SIGN}[,)]")
FASTEST = "The fastest rival"
PANELS = ("CuPy", "PyTorch", "JAX", FASTEST)

# Middle tones, which show on light and dark pages alike.
INK, FASTER, SLOWER = "#787e87", "#2f86de", "#e0641a"
TIE = 0.05
LEAST, MOST = 0.25, 100
TICKS = {0.5: "0.5", 1: "1", 3: "3", 10: "10", 30: "30", MOST: f"{MOST}+"}
LEFT, TOP, BOTTOM = 176, 56, 62
PANEL_WIDTH, GAP, ROW_HEIGHT = 150, 24, 22

# How many times as fast as each rival gpuarr is.
Ratios = dict[str, float]


def cases_by_section(page: str) -> dict[str, list[Ratios]]:
    """Read every comparison in the page's tables, under the heading that it follows."""
    found = {}
    for title, text in re.findall(r"^#+ (.+)\n((?:(?!#).*\n)*)", page, re.MULTILINE):
        sentence = re.search(r"brackets are for (.+?)\.(?:\s|$)", " ".join(text.split()))
        named = re.split(r", | and ", sentence[1]) if sentence else []
        cases = []
        for table in re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE):
            headings, _, *rows = (
                [cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()
            )
            for row in rows:
                cases += _cases_in(dict(zip(headings, row, strict=True)), named)
        if cases:
            found[title] = cases
    return found


def _cases_in(row: dict[str, str], named: Sequence[str]) -> Iterator[Ratios]:
    """A row is one case if rivals head its columns. Otherwise each cell with brackets is one."""
    by_column = {}
    for heading, cell in row.items():
        ratios = [float(ratio) for ratio in RATIO.findall(cell)]
        if heading in RIVALS and ratios:
            (by_column[heading],) = ratios
        elif heading in RIVALS and cell:
            by_column[heading] = float(cell) / float(row["gpuarr"])
        elif ratios:
            if len(ratios) != len(named) or not set(named) <= set(RIVALS):
                raise ValueError(f"say whose ratios {cell!r} has: 'The brackets are for CuPy.'")
            yield dict(zip(named, ratios, strict=True))
    if by_column:
        yield by_column


def _x(panel: int, ratio: float) -> float:
    share = math.log(min(max(ratio, LEAST), MOST) / LEAST, MOST / LEAST)
    return round(LEFT + panel * (PANEL_WIDTH + GAP) + share * PANEL_WIDTH, 1)


def _colour(ratio: float) -> str:
    return SLOWER if ratio < 1 - TIE else FASTER if ratio > 1 + TIE else INK


def _text(x: float, y: float, words: str, anchor: str = "middle", bold: bool = False) -> str:
    weight = ' font-weight="bold"' if bold else ""
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}"{weight}>{escape(words)}</text>'


def _dot(x: float, y: float, ratio: float) -> str:
    return f'<circle cx="{x}" cy="{y}" r="3" fill="{_colour(ratio)}" opacity=".8"/>'


def _panel(panel: int, rival: str, sections: dict[str, list[Ratios]], end: int) -> Iterator[str]:
    yield _text(_x(panel, math.sqrt(LEAST * MOST)), TOP - 10, rival, bold=True)
    for ratio, label in TICKS.items():
        x, opacity = _x(panel, ratio), 1 if ratio == 1 else 0.2
        yield f'<path d="M{x} {TOP}V{end}" stroke="{INK}" opacity="{opacity}"/>'
        yield _text(x, end + 16, label)
    for row, cases in enumerate(sections.values()):
        if rival == FASTEST:
            ratios = [min(case.values()) for case in cases]
        else:
            ratios = [case[rival] for case in cases if rival in case]
        # Neighbours take turns at three heights, and the losses are drawn on top.
        middle = TOP + row * ROW_HEIGHT + ROW_HEIGHT // 2
        yield "".join(
            _dot(_x(panel, ratio), middle + (0, -4, 4)[rank % 3], ratio)
            for rank, ratio in enumerate(sorted(ratios, reverse=True))
        )


def chart(page: str) -> str:
    sections = cases_by_section(page)
    width, end = LEFT + len(PANELS) * (PANEL_WIDTH + GAP), TOP + len(sections) * ROW_HEIGHT
    title = "How many times as fast gpuarr is: a dot for each case in the tables"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{end + BOTTOM}" '
        f'viewBox="0 0 {width} {end + BOTTOM}" font-family="sans-serif" font-size="12" '
        f'fill="{INK}">',
        f"<title>{title}</title>",
        _text(8, 18, title, "start", bold=True),
    ]
    for row, name in enumerate(sections):
        y = TOP + row * ROW_HEIGHT
        if row % 2 == 0:
            parts.append(f'<rect y="{y}" width="{width}" height="{ROW_HEIGHT}" opacity=".08"/>')
        parts.append(_text(8, y + 15, name, "start"))
    for panel, rival in enumerate(PANELS):
        parts += _panel(panel, rival, sections, end)
    for x, ratio, words in (
        (12, LEAST, "slower"),
        (82, 1, f"within {TIE:.0%}"),
        (172, MOST, "faster"),
    ):
        parts += [_dot(x, end + 42, ratio), _text(x + 8, end + 46, words, "start")]
    others = " and ".join(rival for rival in RIVALS if rival not in PANELS)
    parts.append(
        _text(
            width - 8,
            end + 46,
            f"The last panel also counts {others}. A blank was not measured.",
            "end",
        )
    )
    return "\n".join([*parts, "</svg>"]) + "\n"


if __name__ == "__main__":
    print(chart(PAGE.read_text()), end="")
