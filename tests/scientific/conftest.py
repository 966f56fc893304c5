"""SCIPY_ARRAY_API changes SciPy for a whole process, so what needs it runs in a second one."""

import functools
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import pytest

from scientific import worker


@pytest.fixture(scope="session")
def second_process():
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, worker.switch_on) as pool:
        yield pool


@pytest.fixture
def with_array_api(request, second_process, device):
    """Call a function there, with this test's device and stand-ins."""
    has_stand_ins = request.node.callspec.params["device"] == "stand-ins"
    libraries = request.node.get_closest_marker("stand_ins").args if has_stand_ins else ()
    submit = functools.partial(second_process.submit, worker.call, device, libraries)
    return lambda function, *arguments: submit(function, *arguments).result(timeout=300)
