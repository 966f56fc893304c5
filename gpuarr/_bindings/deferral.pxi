# Switching fusion on and off, and seeing what it does.

from libcpp.string cimport string

from gpuarr._cpp cimport deferral as cpp_deferral


def set_fusion(bint enabled):
    cpp_deferral.set_fusion(enabled)


def explain(ndarray x not None, /):
    """Return text that lists what the next use of `x` will read and compute in one pass.

    This computes nothing. The text is for people, and its form may change.
    """
    cdef string text
    with nogil:
        text = cpp_deferral.explain(x.array)
    return text.decode()


def stream_waits():
    """For the tests: how often one of our streams has been made to wait for another."""
    return cpp_deferral.value_of(cpp_deferral.Counter.StreamWaits)


def counter_values():
    return {
        "launches": cpp_deferral.value_of(cpp_deferral.Counter.Launches),
        "compilations": cpp_deferral.value_of(cpp_deferral.Counter.Compilations),
        "uploads": cpp_deferral.value_of(cpp_deferral.Counter.Uploads),
        "downloads": cpp_deferral.value_of(cpp_deferral.Counter.Downloads),
    }
