"""The chart of docs/performance.md shows what that page's tables say."""

from xml.etree import ElementTree

import pytest

from .chart import FASTER, INK, PAGE, SLOWER, cases_by_section, chart

SAMPLE = """\
## Targets

| Target | Bound |
|---|---|
| Against CuPy | At least 4 |

## Sums

| Case | gpuarr | CuPy | PyTorch | torch.compile |
|---|---:|---:|---:|---:|
| `a` | 10 | 5000 (500*) | 10.2 (1.02*) | 5 (0.50*) |
| `b` | 10 | 30 | | |

### Solvers

The brackets are for CuPy and
PyTorch. More follows.

| Routine | small | large |
|---|---:|---:|
| `inv` | 7 (0.90*, 2.00*) | |
""".replace("*", "\N{MULTIPLICATION SIGN}")


def test_the_chart_is_current():
    advice = "run: python -m tests.benchmarks.chart > docs/performance.svg"
    assert PAGE.with_suffix(".svg").read_text() == chart(PAGE.read_text()), advice


def test_reads_each_kind_of_table():
    assert cases_by_section(SAMPLE) == {
        "Sums": [{"CuPy": 500, "PyTorch": 1.02, "torch.compile": 0.5}, {"CuPy": 3}],
        "Solvers": [{"CuPy": 0.9, "PyTorch": 2}],
    }


def test_refuses_a_ratio_to_nobody():
    with pytest.raises(ValueError, match="whose ratios"):
        cases_by_section(SAMPLE.replace("The brackets are for", "Beside"))


def test_draws_wins_ties_and_losses():
    dots = ElementTree.fromstring(chart(SAMPLE)).findall("{*}circle")
    cupy, pytorch, fastest = [FASTER, FASTER, SLOWER], [INK, FASTER], [FASTER, SLOWER, SLOWER]
    legend = [SLOWER, INK, FASTER]
    assert [dot.get("fill") for dot in dots] == [*cupy, *pytorch, *fastest, *legend]
