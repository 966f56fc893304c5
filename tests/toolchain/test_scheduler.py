"""What runs, and in which order. Shell commands stand in for the compilers."""

import os
from pathlib import Path

import pytest

from toolchain.errors import BuildError
from toolchain.records import Records, parse_depfile
from toolchain.scheduler import run_steps
from toolchain.step import Step, Tool

SHELL = Tool("shell", ("sh", "-c"))
SOURCE = Path("src/a")


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    SOURCE.parent.mkdir()
    SOURCE.write_text("first")


def step(output, script="true", inputs=(SOURCE,), tool=SHELL, **fields):
    """A step that logs its name, joins its inputs and then runs `script`."""
    command = f"echo {output} >> log; cat {' '.join(map(str, inputs))} > {output}; {script}"
    return Step(f"make {output}", tool, (command,), tuple(inputs), Path(output), **fields)


def run(*steps, jobs=1, force=False):
    """Return the outputs of the steps that ran, in order."""
    Path("log").write_text("")
    run_steps(steps, Records([SOURCE.parent]), jobs=jobs, force=force)
    return Path("log").read_text().split()


def test_timestamps_do_not_matter():
    assert run(step("x")) == ["x"]
    os.utime(SOURCE, (4e9, 4e9))
    assert run(step("x")) == []
    SOURCE.write_text("other")
    os.utime(SOURCE, (4e9, 4e9))
    assert run(step("x")) == ["x"]


def test_command_and_tool_version_matter():
    run(step("x"))
    assert run(step("x", ":")) == ["x"]
    assert run(step("x", ":", tool=Tool("shell", SHELL.command, identity=("2.0",)))) == ["x"]


def test_force():
    run(step("x"))
    assert run(step("x"), force=True) == ["x"]


@pytest.mark.parametrize("name", ["x", "x.json"])
@pytest.mark.parametrize("contents", [None, "", "[]", '{"unknown": 1}'])
def test_lost_or_damaged_files_are_made_again(name, contents):
    run(step("x"))
    if contents is None:
        Path(name).unlink()
    else:
        Path(name).write_text(contents)
    assert run(step("x")) == ["x"]


def test_an_unchanged_output_stops_the_rebuild():
    steps = step("y", inputs=[Path("x")]), step("x", "echo constant > x")
    assert run(*steps) == ["x", "y"]
    SOURCE.write_text("other")
    assert run(*steps) == ["x"]


@pytest.mark.parametrize(
    "edit", ["printf other > src/header", "cp src/header saved; mv saved src/header"]
)
def test_header_edited_during_its_compilation(edit):
    Path("src/header").write_text("first")
    Path("once").touch()
    script = f"echo 'x: src/header' > x.d; if rm once; then {edit}; fi"
    compilation = step("x", script, depfile=Path("x.d"))
    assert [run(compilation) for _ in range(3)] == [["x"], ["x"], []]


def test_movable_folder_is_compared_by_content():
    def step_reading(folder, text):
        header = Path(folder, "header").absolute()
        header.parent.mkdir()
        header.write_text(text)
        tool = Tool("shell", SHELL.command, movable={"headers": header.parent})
        return step("x", f"echo 'x: {header}' > x.d", tool=tool, depfile=Path("x.d"))

    assert run(step_reading("one", "same")) == ["x"]
    Path("one/header").unlink()
    assert run(step_reading("two", "same")) == []
    assert run(step_reading("three", "changed")) == ["x"]


def test_failure_stops_only_its_dependants(capsys):
    good = step("good", estimated_seconds=0)
    steps = (
        step("bad1", "echo one; exit 1"),
        step("bad2", "kill -9 $$"),
        step("after", inputs=[Path("bad1")]),
        good,
    )
    with pytest.raises(BuildError, match=r"^could not make bad1, make bad2$"):
        run(*steps)
    printed = capsys.readouterr().out
    assert "\none\n" in printed
    assert "lower MAX_JOBS" in printed
    assert not Path("after").exists()
    assert run(good) == []


def test_warnings_are_repeated(capsys):
    for _ in range(2):
        run(step("x", "echo careful >&2"))
        assert "careful" in capsys.readouterr().out


def test_longest_chain_starts_first():
    steps = (
        step("short", estimated_seconds=1),
        step("long", estimated_seconds=5),
        step("head", estimated_seconds=0),
        step("tail", inputs=[Path("head")], estimated_seconds=9),
    )
    assert run(*steps) == ["head", "tail", "long", "short"]


def test_measured_times_replace_estimates():
    steps = step("slow", "sleep 1", estimated_seconds=1), step("fast", estimated_seconds=9)
    assert run(*steps) == ["fast", "slow"]
    assert run(*steps, force=True) == ["slow", "fast"]


def test_steps_overlap_up_to_the_job_count():
    meet = "timeout 60 sh -c 'until [ -e {} ]; do sleep 0.01; done'"
    assert len(run(step("x", meet.format("y")), step("y", meet.format("x")), jobs=2)) == 2
    alone = "mkdir busy && sleep 0.1 && rmdir busy"
    assert len(run(step("p", alone), step("q", alone), jobs=1)) == 2


@pytest.mark.parametrize("separator", [":", " :"], ids=["gcc", "nvcc"])
def test_depfile_escapes(separator):
    text = f"a.o{separator} a.cpp \\\n /my\\ cuda/b.h c\\#$$.h\n"
    assert parse_depfile(text) == [Path("a.cpp"), Path("/my cuda/b.h"), Path("c#$.h")]
