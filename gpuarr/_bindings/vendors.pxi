# Finding NVIDIA's libraries, and handing their work to NumPy on the cpu device.

cimport cython
from cpython.ref cimport Py_INCREF
from libcpp.string cimport string
from libcpp.vector cimport vector

from gpuarr._cpp cimport vendors as cpp_vendors
from gpuarr._cpp.vendors cimport Export, Vendor


cdef dict VENDORS = {
    "cuBLAS": <int>Vendor.Blas,
    "cuSOLVER": <int>Vendor.Solver,
    "cuFFT": <int>Vendor.Fft,
    "cuDNN": <int>Vendor.Dnn,
    "NCCL": <int>Vendor.Nccl,
}


cdef Vendor as_vendor(str name) except *:
    return <Vendor><int>VENDORS[name]


def library_status(str name not None):
    """Load a library, and return its path and version. Raise RuntimeError if it is missing."""
    cdef Vendor vendor = as_vendor(name)
    cdef const cpp_vendors.Library* library
    with nogil:
        library = cpp_vendors.open_library(vendor)
    cdef int version = library.version()
    return os.fsdecode(library.path()), (version // 10000, version // 100 % 100, version % 100)


def is_served_by(str name not None, ndarray a not None):
    """Whether work on `a` goes to that library, and not to NumPy."""
    return cpp_vendors.serves(as_vendor(name), a.array.device())


def set_stand_in(str name not None, dict addresses not None):
    """For the tests: give the cpu device these functions as a library. None undo that."""
    symbols = {symbol.encode(): address for symbol, address in addresses.items()}
    cpp_vendors.stand_in_for(as_vendor(name), symbols)


def trace_operations(uint64_t push, uint64_t pop):
    """Take the addresses of NVTX's two functions, or zeros for no ranges."""
    cpp_vendors.trace_operations(push, pop)


@cython.final
@cython.internal
cdef class HostLoan:
    """The base of a NumPy array that views one of ours."""

    cdef Export* export

    def __dealloc__(self):
        with nogil:
            del self.export


cdef cnp.ndarray host_view_of(const Array& array):
    if array.device().type != DeviceType.Cpu:
        raise ValueError("NumPy can view only arrays on the cpu device")
    cdef HostLoan loan = HostLoan()
    with nogil:
        loan.export = new Export(array)
    descr = numpy_dtype(array.dtype())
    Py_INCREF(descr)
    host = new_numpy_array(
        numpy_array_type, descr, array.ndim(), array.shape().data(), array.strides().data(),
        loan.export.data(), cnp.NPY_ARRAY_WRITEABLE if array.is_writeable() else 0, NULL,
    )
    cnp.set_array_base(host, loan)
    return host


def host_view(ndarray a not None):
    """Return a NumPy array that shares the memory of `a`, which is on the cpu device."""
    return host_view_of(a.array)


cdef int find_library(const char* name, int major, vector[string]& candidates) except -1 nogil:
    with gil:
        from gpuarr._libraries import library_candidates

        for candidate in library_candidates(name.decode(), [major]):
            candidates.push_back(os.fsencode(candidate))
    return 0


cpp_vendors.set_finder(find_library)
