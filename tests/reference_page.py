"""The text of docs/reference.md; see generated.py.

Nothing printed may depend on the version of Python or NumPy. So signatures lose their annotations,
docstrings their layout, and names are listed here rather than found by comparing with NumPy.
"""

import dataclasses
import inspect
import operator
import textwrap

import gpuarr as ga
import gpuarr.dask
from gpuarr import _accounts, _core, _measuring

INTRODUCTION = """\
# Reference

Every public name that NumPy lacks, with `import gpuarr as ga`. `help()` says more about each, and
[Coverage](coverage.md) lists NumPy's own.

Generated from the code by `python tests/generated.py`."""

# These take the arguments of NumPy's functions, or of Python's float, so a list is enough.
FUNCTIONS_AS_METHODS = [
    *("count_nonzero", "nanargmax", "nanargmin", "nanmax", "nanmean", "nanmin", "nanprod"),
    *("nanstd", "nansum", "nanvar", "ptp"),
]
METHODS_OF_NUMBERS = ["as_integer_ratio", "is_integer"]
# What calls return. Users meet these classes, but need not name them.
RESULTS = {
    "x.device": _core.ArrayDevice,
    "ga.pause()": _accounts.PauseReport,
    "ga.memory.info()": _accounts.MemoryInfo,
    "ga.counters()": _measuring.Counters,
    "ga.benchmark()": _measuring.Timing,
}


def public(thing):
    return sorted(name for name in vars(thing) if not name.startswith("_"))


def under(prefix, names):
    return [f"{prefix}.{name}" for name in names]


def whole(module):
    return under(module.__name__.replace("gpuarr", "ga", 1), module.__all__)


# A title, the sentence that leads to the topic's page, and the names.
SECTIONS = [
    (
        "Arrays and devices",
        "See the [guide](guide.md#devices). `x` is an array.",
        [
            *under("ga", ["asnumpy", "default_device", "device", "synchronize", "show_config"]),
            *under("x", ["get", "to_numpy", "data_ptr"]),
        ],
    ),
    (
        "Settings",
        "The [guide](guide.md#settings) has the variables that these start from.",
        under("ga.config", public(type(ga.config))),
    ),
    (
        "Memory",
        "See [Memory](memory.md).",
        [
            *under("ga", ["pause", "resume", "paused"]),
            *under("x", ["pause", "resume", "is_paused"]),
            *whole(ga.memory),
            *under("ga", ["OutOfMemoryError", "DiscardedError"]),
        ],
    ),
    (
        "Measuring",
        "See [Fusion](fusion.md#measuring) and [Profiling](libraries.md#profiling).",
        [*under("ga", ["benchmark", "counters", "explain"]), *whole(ga.nvtx)],
    ),
    (
        "Jupyter",
        "[Jupyter](jupyter.md) lists the commands of `%gpu`.",
        under("ga", ["load_ipython_extension", "unload_ipython_extension"]),
    ),
    ("Streams", "See [Streams](exchange.md#streams).", whole(ga.cuda)),
    (
        "Your own kernels",
        "See [their page](kernels.md).",
        under("ga", ["elementwise", "RawKernel"]),
    ),
    ("Dask", "See [Dask](dask.md). This needs `import gpuarr.dask`.", whole(gpuarr.dask)),
    ("Collectives", "See [Collectives](distributed.md).", whole(ga.distributed)),
    ("Layers", "See [Layers](libraries.md#layers).", whole(ga.nn)),
    (
        "Special functions",
        "See [Special functions](libraries.md#special-functions). All but `logsumexp` are ufuncs, "
        "and take a ufunc's keywords.",
        whole(ga.special),
    ),
    ("Random numbers", "See [their page](random.md#the-generator).", ["ga.random.Philox4x32"]),
]


def look_up(path):
    owner, _, name = path.rpartition(".")
    if owner in ("x", "ga.config"):
        return getattr(ga.ndarray if owner == "x" else type(ga.config), name)
    return operator.attrgetter(path.removeprefix("ga."))(ga)


def described(thing):
    """Return the arguments in brackets, if it takes any, and its docstring's first paragraph."""
    first, *others = (" ".join(part.split()) for part in thing.__doc__.strip().split("\n\n"))
    name = getattr(thing, "__name__", "")
    if isinstance(thing, ga.ufunc):
        operands = first.removeprefix(name).partition(", /")[0]
        return f"{operands})", others[0].replace(", element by element", "")
    if first.startswith(f"{name}("):  # a class written in Cython
        return first.removeprefix(name), others[0]
    if not callable(thing) or (inspect.isclass(thing) and issubclass(thing, Exception)):
        return "", first
    bare = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(thing).parameters.values()
        if parameter.name != "self"
    ]
    return str(inspect.Signature(bare)).replace("'", '"'), first


def row(label, thing, indent=""):
    arguments, summary = described(thing)
    summary = summary.replace("``", "`").replace("|", r"\|").removesuffix(".")
    return f"| {indent}`{label}{arguments}` | {summary} |"


def rows(path):
    thing = look_up(path)
    yield row(path, thing)
    if inspect.isclass(thing):
        if "__call__" in vars(thing):
            yield row(".__call__", thing.__call__, indent="&emsp;")
        for name in public(thing):
            yield row(f".{name}", getattr(thing, name), indent="&emsp;")


def listed(names):
    return " ".join(f"`{name}`" for name in names)


def fields(result):
    if dataclasses.is_dataclass(result):
        return [field.name for field in dataclasses.fields(result)]
    return public(result)


def page():
    parts = [INTRODUCTION]
    for title, pointer, paths in SECTIONS:
        table = ["| Name | Meaning |", "|---|---|", *(line for p in paths for line in rows(p))]
        parts += [f"## {title}", textwrap.fill(pointer, 100), "\n".join(table)]
    methods = (
        f"These functions of NumPy's are also methods: {listed(FUNCTIONS_AS_METHODS)}. "
        f"A real 0-d array has these of Python's numbers: {listed(METHODS_OF_NUMBERS)}."
    )
    parts += ["## More methods of the array", textwrap.fill(methods, 100), "## Results"]
    table = [f"| `{call}` | {listed(fields(result))} |" for call, result in RESULTS.items()]
    parts.append("\n".join(["| Of | Attributes |", "|---|---|", *table]))
    return "\n\n".join(parts) + "\n"
