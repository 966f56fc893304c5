"""What runs in the process that has SciPy's Array API switched on."""

import os
import sys

import gpuarr as ga


def switch_on():
    assert "scipy" not in sys.modules, "SciPy reads the variable when it is imported"
    os.environ["SCIPY_ARRAY_API"] = "1"


def call(device, libraries, function, *arguments):
    from stand_ins import standing_in

    ga.config.device = device
    with standing_in(*libraries):
        return function(*arguments)


def run_examples(examples):
    """Return the names that they define, and whether each is one of our arrays."""
    names = {}
    for example in examples:
        exec(example, names)
    return {name: isinstance(value, ga.ndarray) for name, value in names.items()}
