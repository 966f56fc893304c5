"""The benchmark program runs and tells right from wrong. Nothing here depends on a time."""

import functools
import json
import math
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

import gpuarr as ga

from . import WARM_SETTINGS, first_call, libraries, reductions, workloads
from .bandwidth import Bandwidth
from .case import Case, Scale
from .catalogue import cases_of
from .command import main
from .compute import is_available
from .reference import compute_answers, find_fault
from .results import Row
from .samples import Samples
from .targets import TARGETS
from .timing import Effort, seconds_per_call

SMALL = ["--scale", "small"]
SMALL_CASES = [
    *reductions.reduce_cases(Scale.SMALL),
    *workloads.elementwise_cases(Scale.SMALL),
    *workloads.expression_cases(Scale.SMALL),
    *workloads.order_cases(Scale.SMALL),
    *workloads.scan_cases(Scale.SMALL),
]


def test_every_group_runs(tmp_path):
    files = ["--json", tmp_path / "run.json", "--markdown", tmp_path / "run.md"]
    run = subprocess.run(
        [sys.executable, "-m", "tests.benchmarks", *SMALL, "--rivals", "none", *files],
        cwd=Path(__file__).parents[2],
        env={name: value for name, value in os.environ.items() if name not in WARM_SETTINGS},
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert run.stdout.endswith(" 0 wrong or failed\n")
    assert "settings: GPUARR_FUSE=1 GPUARR_JIT=wait\n" in run.stdout

    groups = json.loads((tmp_path / "run.json").read_text())["groups"]
    markdown = (tmp_path / "run.md").read_text()
    assert list(groups) == list(TARGETS)
    for name, group in groups.items():
        assert f"== {name} ==" in run.stdout
        assert f"## {name}" in markdown
        assert len(group["targets"]) == len(TARGETS[name])
        for row in group["rows"]:
            assert row["checked"] == row["available"] == ("gpuarr" in row["seconds"]), row
        operations = {row["operation"] for row in group["rows"]}
        assert all(operations >= {*target.only, *target.excluding} for target in TARGETS[name])
    assert all(row["floor"] > 0 for row in groups["reduce"]["rows"] + groups["sweep"]["rows"])


def test_a_wrong_value_fails_the_run_unless_checks_are_off(monkeypatch, capsys):
    monkeypatch.setattr(ga, "exp", ga.expm1)
    arguments = ["elementwise", "--only", "exp(a)", "--rivals", "none", *SMALL]
    assert main(arguments) == 1
    assert "WRONG exp(a)" in capsys.readouterr().out
    assert main([*arguments, "--no-check"]) == 0
    assert "values NOT CHECKED" in capsys.readouterr().out


def test_every_timed_call_is_computed_though_results_are_deferred(monkeypatch):
    monkeypatch.setattr(ga.config, "fuse", True)
    ours = libraries.Gpuarr("cpu")
    copy = Case("copy", lambda xp, a: ours.copy(a), ((1000,),), 4000)
    cases = [copy, *SMALL_CASES, *cases_of("call", Scale.SMALL)]
    cases = [case for case in cases if case.bytes_written and is_available(case, ours)]
    samples = Samples(cases)
    effort = Effort(batch_seconds=60, batches=1, kept_bytes=0)
    for case in cases:
        call = Mock(wraps=functools.partial(case.compute, ga, *samples.on_device(case, ours)))
        before = ga.counters().launches
        result = call()
        ours.wait([result])
        each = ga.counters().launches - before
        three_calls = replace(effort, kept_bytes=3 * case.bytes_written)
        seconds_per_call(call, ours.wait, case.bytes_written, three_calls)
        assert ga.counters().launches - before == each * call.call_count > 0, case.title


def test_a_first_call_has_a_process_and_an_empty_cache_of_its_own(monkeypatch):
    children = []

    def run(command, env, **options):
        children.append((env["GPUARR_JIT"], env["GPUARR_CACHE_DIR"]))
        assert not any(Path(env["GPUARR_CACHE_DIR"]).iterdir())
        return subprocess.CompletedProcess(command, 0, "9.0")

    monkeypatch.setattr(subprocess, "run", run)
    monkeypatch.setattr(first_call, "_time_interpreted", lambda *_: 8.975)
    rows = list(first_call.run_first_calls("cpu", Scale.FULL, False, lambda title: "a+b " in title))
    assert [jit for jit, _ in children] == ["background"] * len(rows)
    assert len({cache for _, cache in children}) == len(children)
    verdict = TARGETS["first-call"][0].judge(rows)
    assert (verdict.holds, verdict.value) == (False, pytest.approx(25))


def test_a_wrong_first_call_fails_the_run(monkeypatch, capsys):
    monkeypatch.setattr(np, "exp", np.expm1)  # for the answer, and not in the child
    assert main(["first-call", "--only", "exp(a)", *SMALL]) == 1
    assert "WRONG exp(a)" in capsys.readouterr().out


def test_a_rivals_failure_stays_in_its_cell(monkeypatch, capsys):
    class Failing(libraries.Gpuarr):
        name = "failing"

        def upload(self, host):
            raise MemoryError("no room")

    monkeypatch.setitem(libraries.RIVALS, Failing.name, Failing)
    assert main(["call", "transfer", "--rivals", Failing.name, *SMALL]) == 0
    output = capsys.readouterr().out
    assert "failing failed on a+b float32 1000: MemoryError: no room" in output
    assert "failing failed on upload" in output


def test_a_missing_function_is_not_timed(monkeypatch, capsys):
    lacking = Case("lacking", None, ((4,),), 0, needs="no_such_function")
    monkeypatch.setattr(workloads, "order_cases", lambda scale: [lacking])
    assert main(["order", *SMALL]) == 0
    output = capsys.readouterr().out
    assert "not available" in output
    assert "0 cases run" in output


@pytest.mark.parametrize(
    "arguments", [["reduse"], ["--rivals", "tf"], ["call", "--only", "absent"], ["--json", "."]]
)
def test_bad_arguments_are_refused(arguments, capsys):
    with pytest.raises(SystemExit, match="2"):
        main([*arguments, *SMALL])
    assert arguments[-1] in capsys.readouterr().err.splitlines()[-1]


def test_declared_bytes_are_those_of_the_results():
    cases = SMALL_CASES + cases_of("sweep", Scale.SMALL) + cases_of("cpu", Scale.SMALL)
    samples = Samples(cases)
    answers = compute_answers(cases, samples)
    for case in cases:
        assert case.bytes_read == sum(operand.nbytes for operand in samples.on_host(case))
        # Approximate only because a mask selects about half.
        assert case.bytes_written == pytest.approx(answers[case.answer].nbytes, rel=0.02), case


def test_the_sweep_covers_every_split_in_both_orders():
    shapes = reductions.sweep_shapes(26)
    assert {(2**i, 2 ** (26 - i)) for i in range(27)} < set(shapes)
    assert {shape[::-1] for shape in shapes} == set(shapes)
    assert all(math.prod(shape) == pytest.approx(2**26, rel=1e-3) for shape in shapes)
    assert sum(math.prod(shape) % 2 for shape in shapes) == 28


@pytest.mark.parametrize(
    ("actual", "complaint"),
    [
        (np.float32([1, 2, 3.001]), "1 of 3 values differ, first at 2"),
        (np.float32([np.nan, 2, np.inf]), "2 of 3 values differ, first at 0"),
        (np.float64([1, 2, 3]), "float64"),
        (np.float32([[1, 2, 3]]), "(1, 3)"),
    ],
)
def test_faults_are_described(actual, complaint):
    assert complaint in find_fault(actual, np.float32([1, 2, 3]))


def test_the_floor_charges_writes_at_the_rate_of_a_copy():
    bandwidth = Bandwidth(0, read={"slow": 1.0, "fast": 10.0}, copy={"only": 8.0})
    assert bandwidth.floor(100, 0) == 10
    assert bandwidth.floor(40, 40) == 10
    assert bandwidth.floor(140, 40) == 20


def test_targets_judge_the_mean_and_the_worst_case():
    def judge(*ratios, fault=None):
        rows = [Row("sum", "sum", floor=1.0, seconds={"gpuarr": r}, fault=fault) for r in ratios]
        return [target.judge(rows).holds for target in TARGETS["reduce"]]

    assert judge(1.0, 1.3) == [True, True]
    assert judge(1.2, 1.3) == [False, True]
    assert judge(1.0, 1.0, 1.5) == [True, False]
    assert judge(1.0, fault="differs") == [False, False]
    assert judge() == [None, None]


def test_a_program_with_a_wrong_result_fails_the_run(tmp_path, capsys):
    file = tmp_path / "programs.py"
    file.write_text(
        "import numpy\n"
        "run = lambda xp, a: (a + (xp is numpy) * 1e-3,)\n"
        "make = lambda scale: (numpy.ones(2),)\n"
        "WORKLOADS = {'bad': (make, lambda xp, a: a[2], 0), 'off': (make, run, 1e-4)}\n"
    )
    assert main(["programs", "--programs", str(file), "--rivals", "none", *SMALL]) == 1
    output = capsys.readouterr().out
    assert "WRONG bad: it fails in NumPy, with IndexError" in output
    assert "WRONG off: result 0 differs" in output
