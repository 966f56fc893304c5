# The kernel compiler's settings, its ties to the interpreter, and a way in for the tests.

from libcpp.memory cimport shared_ptr
from libcpp.string cimport string
from libcpp.vector cimport vector

from gpuarr._cpp cimport compiler as cpp_compiler

import atexit
import os


cdef dict JIT_MODES = {
    "background": <int>cpp_compiler.Mode.Background,
    "wait": <int>cpp_compiler.Mode.Wait,
    "off": <int>cpp_compiler.Mode.Off,
}


def set_jit_mode(name):
    cpp_compiler.set_mode(<cpp_compiler.Mode><int>JIT_MODES[name])
    with nogil:
        cpp_compiler.prepare_if_postponed()


def set_cache_folder(folder):
    cdef string path = b"" if folder is None else os.fsencode(folder)
    with nogil:
        cpp_compiler.set_cache_folder(path)


def nvrtc_advice(int cuda_version):
    return cpp_compiler.nvrtc_advice(cuda_version).decode()


def nvrtc_status():
    """Find NVRTC and describe it. "problem" says why it cannot be used, and is empty if it can."""
    cdef cpp_compiler.NvrtcStatus status
    with nogil:
        status = cpp_compiler.nvrtc_status()
    return {
        "problem": os.fsdecode(status.problem),
        "path": os.fsdecode(status.path),
        "version": status.version,
    }


cdef cpp_compiler.Source as_source(str text, str entry, object options) except *:
    cdef cpp_compiler.Source source
    cdef vector[string] words
    source.text = text.encode()
    source.entry = entry.encode()
    if options is not None:
        words = [option.encode() for option in options]
        source.options = words
    return source


def compile_kernel(
    str text not None, str entry not None, int architecture=90, bint wait=True, options=None
):
    """Submit CUDA source. If waiting, return its image and symbol, or raise with the log."""
    cdef cpp_compiler.Source source = as_source(text, entry, options)
    cdef shared_ptr[const cpp_compiler.Job] job
    with nogil:
        cpp_compiler.prepare()
        if wait:
            job = cpp_compiler.compile_now(source, architecture)
        else:
            cpp_compiler.submit(source, architecture)
    return (<bytes>job.get().image, job.get().symbol.decode()) if wait else None


def rehearse(work):
    """Call `work` on the CPU, and return the text and entry of each kernel that a GPU would run."""
    cdef vector[cpp_compiler.Source] sources
    cpp_compiler.start_rehearsal()
    try:
        work()
    finally:
        sources = cpp_compiler.finish_rehearsal()
    return [(sources[i].text.decode(), sources[i].entry.decode()) for i in range(sources.size())]


def wait_for_compilations():
    with nogil:
        cpp_compiler.wait_for_all()


cdef int find_nvrtc(int major, vector[string]& candidates) except -1 nogil:
    with gil:
        from gpuarr._libraries import nvrtc_candidates

        for candidate in nvrtc_candidates(major):
            candidates.push_back(os.fsencode(candidate))
    return 0


def stop_compiler():
    with nogil:
        cpp_compiler.stop()


cpp_compiler.set_nvrtc_finder(find_nvrtc)
atexit.register(stop_compiler)
