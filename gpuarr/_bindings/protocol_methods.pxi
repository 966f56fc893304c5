# The methods of `ndarray` that serve other libraries or that Python modules implement. They are in
# a base class since a class cannot span files.

cimport cython

import math
import pickle
import types


@cython.internal
cdef class ArrayProtocols(ArrayOperators):
    # Above those of `numpy.matrix` and SciPy's sparse matrices, and below pandas's.
    __array_priority__ = 100.0

    @classmethod
    def __class_getitem__(cls, parameters):
        return types.GenericAlias(cls, parameters)

    def __array_function__(self, function, kinds, arguments, keywords):
        """Run one of NumPy's functions on the device if gpuarr has the same."""
        from gpuarr._dispatch import override_function
        return override_function(self, function, kinds, arguments, keywords)

    @property
    def __array_namespace__(self):
        """A method that returns the module `gpuarr`, which follows the Array API standard."""
        from gpuarr import _array_api, _xarray
        _xarray.adapt_if_loaded()
        return _array_api.namespace

    def __dask_tokenize__(self):
        """Return what Dask names the array by, which follows its contents."""
        from gpuarr._dask import registration, tokens
        registration.register_with_loaded()
        return tokens.token_of(self)

    def _repr_inline_(self, max_width):
        """The line by which xarray lists a variable."""
        from gpuarr._printing import one_line
        return one_line(self, max_width)

    def __reduce__(self):
        from gpuarr._pickling import reduce
        return reduce(self)

    # Bytes and files

    def dumps(self):
        """Return the array's pickle."""
        return pickle.dumps(self)

    def dump(self, file):
        """Write the array's pickle to a path or an open file."""
        from gpuarr._files.raw import dump
        dump(self, file)

    def tobytes(self, order="C"):
        """Return the bytes of the elements, in C or Fortran order."""
        return self.ravel("C" if order in ("K", "k") else order).get().tobytes()

    def tofile(self, fid, /, sep="", format="%s"):
        """Write the elements in C order, with no header: as bytes, or as text with a `sep`."""
        from gpuarr._files.raw import tofile
        tofile(self, fid, sep, format)

    def byteswap(self, inplace=False):
        """Return the elements with the order of their bytes reversed."""
        from gpuarr._bits import byteswap
        return byteswap(self, inplace)

    # Elements

    @property
    def flat(self):
        """The elements in C order, to iterate over, index and assign to."""
        from gpuarr._flat import flatiter
        return flatiter(self)

    @flat.setter
    def flat(self, values):
        self.flat[:] = values

    def choose(self, *choices, out=None, mode="raise"):
        """Return, for each element, that of the array among `choices` which it numbers."""
        from gpuarr._choosing import choose
        return choose(self, choices[0] if len(choices) == 1 else choices, out, mode)

    def setflags(self, write=None, align=None, uic=None):
        """Set `flags.writeable`. An array is always aligned, and never a copy to write back."""
        if uic or (align is not None and not align):
            raise ValueError("only the writeable flag can be changed")
        if write is not None:
            self.flags.writeable = write

    # What Python's numbers have

    def __trunc__(self):
        return math.trunc(fetch_number(self).item())

    def __floor__(self):
        return math.floor(fetch_number(self).item())

    def __ceil__(self):
        return math.ceil(fetch_number(self).item())

    def is_integer(self):
        """Return whether a real 0-d array is a whole number."""
        return float(self).is_integer()

    def as_integer_ratio(self):
        """Return two integers whose ratio is exactly the number in a real 0-d array."""
        return fetch_number(self).item().as_integer_ratio()
