"""The text of docs/coverage.md; see generated.py."""

import textwrap

import numpy as np

import gpuarr as ga
from gpuarr import _absent

INTRODUCTION = """\
# Coverage of NumPy

Generated from the code by `python tests/generated.py`.
[Differences](differences.md) says where a name behaves otherwise than in NumPy.
"""
ON_DEVICE = "On the device"
GROUPS = {
    ON_DEVICE: "Their arrays stay where they are.",
    "Input and output": (
        "These move elements between the device and files, buffers or text. `poly1d` is NumPy's: "
        "it copies its coefficients to the host, and evaluates gpuarr arrays on their device."
    ),
    "No elements involved": (
        "Dtypes, constants, settings and questions about types. Most are NumPy's own objects."
    ),
    "On the host": (
        "This warns once, and is an error under `GPUARR_STRICT=1`. So is any of NumPy's own "
        "functions that gpuarr lacks, if it is given a gpuarr array and lets that take over."
    ),
}
BY_MODULE = {
    **dict.fromkeys(("_files", "_printing", "testing"), "Input and output"),
    **dict.fromkeys(("_types", "_errstate"), "No elements involved"),
}
SUBMODULES = {
    "emath": ga.emath,
    "fft": ga.fft,
    "lib.stride_tricks": ga.lib.stride_tricks,
    "linalg": ga.linalg,
    "random": ga.random,
    "testing": ga.testing,
}
# What gpuarr has beyond NumPy, which other pages describe.
BEYOND_NUMPY = {
    *("asnumpy", "config", "default_device", "synchronize"),
    *("benchmark", "counters", "explain"),
    *("memory", "pause", "paused", "resume", "DiscardedError", "OutOfMemoryError"),
    *("nn", "nvtx", "special"),
    *("cuda", "device", "distributed", "elementwise", "RawKernel"),
    *("load_ipython_extension", "unload_ipython_extension"),
}
ABSENT_METHODS = ["ctypes", "data", "getfield", "setfield"]


def group_of(name):
    ours = getattr(ga, name)
    if ours is ga.vectorize:
        return "On the host"
    if ours is ga.poly1d:
        return "Input and output"
    if ours is getattr(np, name, None) or ours is ga.show_config:
        return "No elements involved"
    module = getattr(ours, "__module__", "").removeprefix("gpuarr.").partition(".")[0]
    return BY_MODULE.get(module, ON_DEVICE)


def listed(names):
    return textwrap.fill(" ".join(f"`{name}`" for name in sorted(names, key=str.lower)), 100)


def page():
    names = set(ga.__all__) - BEYOND_NUMPY - {*SUBMODULES, "lib"}
    parts = [INTRODUCTION.rstrip()]
    for title, meaning in GROUPS.items():
        parts += [f"## {title}", textwrap.fill(meaning, 100)]
        parts.append(listed(name for name in names if group_of(name) == title))
        for path, module in SUBMODULES.items():
            if BY_MODULE.get(path, ON_DEVICE) == title:
                parts += [f"### `{path}`", listed(module.__all__)]
    parts += ["## Absent", "Each of these is an `AttributeError` that gives the advice."]
    rows = [f"| `{names}` | {advice} |" for advice, names in _absent.ADVICE.items()]
    parts.append("\n".join(["| Names | Instead |", "|---|---|", *rows]))
    parts.append(
        f"`ndarray` has all of NumPy's methods and attributes but {listed(ABSENT_METHODS)}."
    )
    return "\n\n".join(parts) + "\n"
