"""Seeing how much leaves the device, on the cpu device too.

Nothing public shows that there. Strict mode lets `np.asarray` of a cpu array pass, the counter of
downloads knows no sizes, and a loan through DLPack is no download. So the methods by which other
libraries read an array are replaced for a while.
"""

import contextlib
import ctypes
import gc
from dataclasses import dataclass

import gpuarr as ga

METHODS = ("__array__", "__dlpack__", "get", "to_numpy", "tolist")


@dataclass
class Exits:
    elements: int = 0  # and one more for each download, so that a loop over the elements shows
    implicit: int = 0  # the copies that strict mode refuses on a GPU


def _set_methods(methods):
    # A compiled type refuses setattr, and shows its dict only through a proxy.
    (members,) = gc.get_referents(vars(ga.ndarray))
    members.update(methods)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(ga.ndarray))


@contextlib.contextmanager
def watching():
    exits, originals = Exits(), {name: vars(ga.ndarray)[name] for name in METHODS}

    def watched(name):
        def method(self, *arguments, **keywords):
            exits.elements += self.size
            exits.implicit += name == "__array__"
            return originals[name](self, *arguments, **keywords)

        return method

    before = ga.counters()
    _set_methods({name: watched(name) for name in METHODS})
    try:
        yield exits
    finally:
        _set_methods(originals)
    exits.elements += (ga.counters() - before).downloads
