# NumPy's dtype objects to the core's, and back.

from gpuarr._cpp.core cimport DType, kDTypeCount, name_of


cdef extern from "numpy/arrayobject.h":
    cnp.dtype descr_from_scalar "PyArray_DescrFromScalar"(object)


cdef tuple NUMPY_DTYPES = tuple([
    np.dtype(name_of(<DType>i).data()[:name_of(<DType>i).size()].decode())
    for i in range(kDTypeCount)
])

# Keyed by type number, which ignores byte order. `long long` has a number of its own.
cdef dict DTYPES_BY_NUMBER = {
    np.dtype(code).num: NUMPY_DTYPES.index(np.dtype(code))
    for code in np.typecodes["All"]
    if np.dtype(code) in NUMPY_DTYPES
}

cdef dict ADVICE_BY_KIND = {
    "O": "convert the objects to numbers, for example with .astype(float)",
    "M": "convert the dates to numbers, for example with .astype('int64')",
    "m": "convert the durations to numbers, for example with .astype('int64')",
    "V": "make one array for each field, for example from data['name']",
    "f": "round to double precision with .astype('float64')",
    "c": "round to double precision with .astype('complex128')",
    **dict.fromkeys("SUT", "parse the strings, or encode them as integers with numpy.unique"),
}


cdef inline cnp.dtype numpy_dtype(DType dtype):
    return <cnp.dtype>NUMPY_DTYPES[<Py_ssize_t>dtype]


cdef DType as_dtype(object dtype) except *:
    """Anything that `numpy.dtype` takes, so None is float64. Byte order is dropped."""
    if isinstance(dtype, type) and issubclass(dtype, cnp.dtype):
        dtype = dtype.type  # `numpy.dtype` would take a class of dtypes for one of objects
    cdef cnp.dtype descr = dtype if isinstance(dtype, cnp.dtype) else np.dtype(dtype)
    position = DTYPES_BY_NUMBER.get(descr.type_num)
    if position is None:
        raise TypeError(refusal_of(descr))
    return <DType><int>position


cpdef bint supports_dtype(cnp.dtype descr) except -1:
    return descr is not None and descr.type_num in DTYPES_BY_NUMBER


cdef str refusal_of(cnp.dtype descr):
    advice = ADVICE_BY_KIND.get(chr(descr.kind), "convert the data with .astype first")
    return f"gpuarr does not support dtype {descr}: {advice}"
