"""Runs a program in several ways, compares what each saw, and reports a difference."""

import contextlib
import functools
from typing import NamedTuple

import numpy as np

import gpuarr as ga
from fusion.expressions import ERRORS
from fusion.inexact import Recorder, Replayer, on_host
from fusion.observing import bit_difference, configured
from fusion.programs import numpy_namespace
from support import random_array

PRELUDE = """\
# Run with PYTHONPATH=tests.
from contextlib import suppress
import numpy as np
import gpuarr as ga
from support import random_array
xp, show = ga, print
ga.config.device = "{device}"
ga.config.fuse = fuse = True
"""


class Step(NamedTuple):
    """What can be seen after a statement, without evaluating more than it did."""

    error: type | None
    shown: list
    layouts: dict  # of each variable: shape, dtype and strides
    paused: list


class Mismatch(NamedTuple):
    sides: str
    index: int
    detail: str


@functools.lru_cache(maxsize=256)
def compiled(text):
    return compile(text, "<program>", "exec")


def run(texts, namespace):
    """Yield a `Step` for each statement. Nothing here keeps one of the program's arrays alive."""
    shown = []
    namespace["show"] = lambda array: shown.append(np.array(on_host(array)))
    try:
        for text in texts:
            error = None
            try:
                exec(compiled(text), namespace)
            except (*ERRORS, NameError, BufferError, ga.DiscardedError) as raised:
                # NumPy's casting errors are private subclasses.
                error = TypeError if isinstance(raised, TypeError) else type(raised)
            names = [name for name in namespace if name.startswith("v")]
            layouts = {name: layout(namespace[name]) for name in names}
            paused = [name for name in names if getattr(namespace[name], "is_paused", False)]
            yield Step(error, shown.copy(), layouts, paused)
            shown.clear()
    finally:
        namespace.clear()


def layout(array):
    return array.shape, array.dtype, array.strides


def run_on_device(program, xp=ga, **settings):
    namespace = {"xp": xp, "ga": ga, "np": np, "fuse": settings["fuse"]}
    namespace |= {"random_array": random_array, "suppress": contextlib.suppress}
    # The run before may have paused other arrays, and what a pause can take depends on neighbours.
    ga.resume()
    with configured(**settings):
        return list(run([statement.text for statement in program], namespace))


def value_difference(got, want):
    if got.error != want.error:
        return f"raised {got.error}, expected {want.error}"
    return next(filter(None, map(bit_difference, got.shown, want.shown)), None)


def compare_runs(sides, steps, wanted):
    for index, (got, want) in enumerate(zip(steps, wanted, strict=True)):
        detail = value_difference(got, want)
        if not detail and got.layouts != want.layouts:
            detail = f"differences in {dict(got.layouts.items() - want.layouts.items())}"
        if not detail and got.paused != want.paused:
            detail = f"paused are {got.paused}, expected {want.paused}"
        if detail:
            return Mismatch(sides, index, detail)
    return None


def long_strides(shape, _, strides):
    return [
        stride for length, stride in zip(shape, strides, strict=True) if length > 1 and all(shape)
    ]


def compare_with_numpy(program, steps, calls):
    sides = "unfused against NumPy"
    wanted = run([statement.for_numpy for statement in program], numpy_namespace(Replayer(calls)))
    for index, (statement, got) in enumerate(zip(program, steps, strict=True)):
        try:
            want = next(wanted)
        except AssertionError as error:
            return Mismatch(sides, index, str(error))
        if statement.for_numpy and (detail := value_difference(got, want)):
            return Mismatch(sides, index, detail)
        for name, ours in got.layouts.items():
            theirs = want.layouts[name]
            if ours[:2] != theirs[:2]:
                return Mismatch(sides, index, f"{name} is {ours}, expected {theirs}")
            # NumPy orders some results otherwise, as when it reuses a large temporary. From there
            # on, a reshape may be a view on one side and a copy on the other.
            if long_strides(*ours) != long_strides(*theirs):
                return None
    return None


def fusion_mismatch(program, **settings):
    """The first difference of the fused run from the unfused one, or of that from NumPy's."""
    recorder = Recorder()
    unfused = run_on_device(program, recorder, fuse=False, **settings)
    fused = run_on_device(program, fuse=True, **settings)
    mismatch = compare_runs("fused against unfused", fused, unfused)
    return mismatch or compare_with_numpy(program, unfused, recorder.calls)


def compiler_mismatch(program):
    interpreted, built = (run_on_device(program, fuse=True, jit=jit) for jit in ("off", "wait"))
    return compare_runs('jit="wait" against jit="off"', built, interpreted)


def shrink(program, mismatch, find_mismatch):
    """Drop each statement that the mismatch does not need."""
    program = program[: mismatch.index + 1]
    for index in reversed(range(len(program) - 1)):
        shorter = program[:index] + program[index + 1 :]
        with contextlib.suppress(Exception):
            found = find_mismatch(shorter)
            if found and (found.sides, found.index) == (mismatch.sides, len(shorter) - 1):
                program, mismatch = shorter, found
    return program, mismatch


def listing(program):
    """The program as a script, in which the statements that should raise are allowed to."""
    lines = [PRELUDE.format(device=ga.default_device())]
    try:
        errors = [step.error for step in run_on_device(program, fuse=False)]
    except Exception:
        errors = [None] * len(program)
    for statement, error in zip(program, errors, strict=True):
        guard = "with suppress(Exception):\n    " if error else ""
        lines.append(guard + statement.text)
    return "\n".join(lines)


def check_program(seed, program, find_mismatch):
    try:
        mismatch = find_mismatch(program)
    except Exception as error:
        error.add_note(f"seed {seed}\n{listing(program)}")
        raise
    if mismatch:
        program, mismatch = shrink(program, mismatch, find_mismatch)
        summary = f"seed {seed}, {mismatch.sides}, at the last statement: {mismatch.detail}"
        raise AssertionError(f"{summary}\n{listing(program)}")
