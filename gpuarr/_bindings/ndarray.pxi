# The array type. Its methods delegate to the files of their topics.

cimport cython
from libc.stdint cimport uint64_t
from libcpp.utility cimport move

from gpuarr._cpp cimport views as cpp_views
from gpuarr._cpp.array cimport Array
from gpuarr._cpp.elementwise cimport Ufunc
from gpuarr._cpp.memory cimport Residency


@cython.final
@cython.no_gc
cdef class ndarray(ArrayProtocols):
    """ndarray(shape, dtype=float, *, order="C", device=None)

    An n-dimensional array on a GPU or on the CPU, with the meaning of `numpy.ndarray`.

    Calling the class is the same as calling `empty`. Where NumPy returns a scalar, gpuarr returns
    a 0-d array that behaves as one: it is immutable and hashable.
    """

    cdef Array array
    cdef readonly object base
    """The array whose memory this one views, or None if the memory is its own."""
    cdef object __weakref__

    def __cinit__(self, shape=None, dtype=None, *, order="C", device=None):
        # Not in __init__, which could be skipped, or called again while another thread reads.
        if shape is not FILLED_BY_WRAP:
            self.array = empty_array(shape, dtype, order, device)

    def __dealloc__(self):
        if self.array.storage().use_count() == 1:
            with nogil:
                self.array = Array()

    @property
    def shape(self):
        """The length of each axis."""
        return as_tuple(self.array.shape())

    @shape.setter
    def shape(self, shape):
        set_shape(self, shape)

    @property
    def strides(self):
        """The bytes from one element to the next along each axis."""
        return as_tuple(self.array.strides())

    @property
    def dtype(self):
        """The `numpy.dtype` of the elements."""
        return numpy_dtype(self.array.dtype())

    @property
    def ndim(self):
        """The number of axes."""
        return self.array.ndim()

    @property
    def size(self):
        """The number of elements."""
        return self.array.size()

    @property
    def itemsize(self):
        """The bytes in one element."""
        return self.array.itemsize()

    @property
    def nbytes(self):
        """The bytes in all elements."""
        return self.array.nbytes()

    @property
    def flags(self):
        """Whether the array is contiguous, writeable and the owner of its memory."""
        return ArrayFlags(self)

    @property
    def device(self):
        """Where the array lives."""
        return wrap_device(self.array.device())

    @property
    def data_ptr(self):
        """The address of the first element, to look at. Share memory through DLPack instead."""
        cdef uint64_t address
        with nogil:
            address = self.array.address()
        return address

    # Views

    @property
    def T(self):
        """A view with the axes reversed."""
        return wrap_view(cpp_views.transpose(self.array), self)

    @property
    def mT(self):
        """A view with the last two axes swapped."""
        return wrap_view(cpp_views.matrix_transpose(self.array), self)

    @property
    def real(self):
        """A view of the real parts."""
        return real_part(self)

    @real.setter
    def real(self, value):
        assign_object(cpp_views.real_part(self.array), value)

    @property
    def imag(self):
        """A view of the imaginary parts; read-only zeros if the array is not complex."""
        return imaginary_part(self)

    @imag.setter
    def imag(self, value):
        assign_object(cpp_views.imaginary_part(self.array), value)

    def reshape(self, *shape, order="C", copy=None):
        """Return the elements in a new shape, as a view where possible. One length may be -1."""
        return reshape_array(self, shape, order, copy)

    def resize(self, *shape, refcheck=True):
        """Change the shape and size in place, cutting off elements or adding zeros.

        Views keep the old memory, so with `refcheck` the size of an array that has any is fixed.
        """
        resize_array(self, shape, refcheck)

    def ravel(self, order="C"):
        """Return the elements in one contiguous dimension, as a view where possible."""
        return flatten_array(self, order, False)

    def flatten(self, order="C"):
        """Return a copy of the elements in one dimension."""
        return flatten_array(self, order, True)

    def transpose(self, *axes):
        """Return a view with the axes in the given order, by default reversed."""
        return transpose_array(self, axes)

    def swapaxes(self, axis1, axis2, /):
        """Return a view with two axes swapped."""
        return wrap_view(cpp_views.swapaxes(self.array, as_integer(axis1), as_integer(axis2)), self)

    def squeeze(self, axis=None):
        """Return a view without the given axes of length 1, by default without any."""
        return squeeze_array(self, axis)

    def view(self, dtype=None):
        """Return a view that reads the same bytes as `dtype`, by default the array's own."""
        return reinterpret_array(self, dtype)

    # Indexing

    def __getitem__(self, key):
        return get_item(self, key)

    def __setitem__(self, key, value):
        set_item(self, key, value)

    def __delitem__(self, key):
        raise ValueError("cannot delete array elements")

    def __len__(self):
        if self.array.ndim() == 0:
            raise TypeError("a 0-d array has no len()")
        return self.array.shape()[0]

    def __iter__(self):
        if self.array.ndim() == 0:
            raise TypeError("cannot iterate over a 0-d array")
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value):
        found = self == value
        return found is not False and bool(found.any())

    def fill(self, value):
        """Set every element to one value."""
        fill_array(self, value)

    def take(self, indices, axis=None, out=None, mode="raise"):
        """Return the elements at `indices` along `axis`, or in the flattened array."""
        return take_from(self, indices, axis, out, mode)

    def put(self, indices, values, mode="raise"):
        """Set the elements at flat `indices`, repeating `values` if they are too few."""
        put_into(self, indices, values, mode)

    def compress(self, condition, axis=None, out=None):
        """Return the slices along `axis` where `condition` is true."""
        return compress_array(self, condition, axis, out)

    def repeat(self, repeats, axis=None):
        """Return each slice along `axis`, or each element, `repeats` times."""
        return repeat_array(self, repeats, axis)

    def nonzero(self):
        """Return the coordinates of the elements that are not zero, one array for each axis."""
        return nonzero_of(self)

    # Order

    def sort(self, axis=-1, kind=None, order=None, *, stable=None, descending=None):
        """Sort in place along `axis`, with NaN last."""
        ordered = sorted_copy(self, as_integer(axis), kind, order, stable, descending)
        assign_object(self.array, ordered)

    def argsort(self, axis=-1, kind=None, order=None, *, stable=None, descending=None):
        """Return the positions that sort the array along `axis`. Ties keep their order."""
        return sorting_order(self, axis, kind, order, stable, descending)

    def partition(self, kth, axis=-1, kind=None, order=None, descending=None):
        """Put the elements of ranks `kth` in their sorted places, and the others on their sides."""
        check_partition(self, kth, axis, kind, descending)
        self.sort(axis, order=order, descending=descending)

    def argpartition(self, kth, axis=-1, kind=None, order=None, descending=None):
        """Return positions that partition the array along `axis`."""
        check_partition(self, kth, axis, kind, descending)
        return self.argsort(axis, order=order, descending=descending)

    def searchsorted(self, v, side="left", sorter=None):
        """Return where each element of `v` would go in this sorted array."""
        return search_sorted(self, v, side, sorter)

    # Scans

    def cumsum(self, axis=None, dtype=None, out=None):
        """Return the running sums along `axis`, or of the flattened array."""
        return cumulated(Ufunc.Add, self, axis, dtype, out)

    def cumprod(self, axis=None, dtype=None, out=None):
        """Return the running products along `axis`, or of the flattened array."""
        return cumulated(Ufunc.Multiply, self, axis, dtype, out)

    # Elementwise methods

    def clip(self, min=None, max=None, out=None, **keywords):
        """Return the elements limited to a range. The other keywords are a ufunc's."""
        return clip_between(self, min, max, out=out, **keywords)

    def round(self, decimals=0, out=None):
        """Return the elements rounded to `decimals` places, with ties going to the even digit."""
        return round_array(self, decimals, out)

    def __round__(self, ndigits=None):
        return round_value(self, ndigits)

    def diagonal(self, offset=0, axis1=0, axis2=1):
        """Return a read-only view of a diagonal of two axes, which becomes the last axis."""
        return diagonal_view(self, offset, axis1, axis2)

    def trace(self, offset=0, axis1=0, axis2=1, dtype=None, out=None):
        """Return the sums along a diagonal of two axes."""
        return diagonal_view(self, offset, axis1, axis2).sum(-1, dtype, out)

    def dot(self, b, /, out=None):
        """Sum products over the last axis, and the last but one, or the only one, of `b`."""
        return dot_product(self, b, out)

    def conjugate(self):
        """Return the complex conjugates; the array itself if it is not complex."""
        return conjugate_array(self)

    def conj(self):
        """The same as `conjugate`."""
        return conjugate_array(self)

    # Copies

    def astype(self, dtype, order="K", casting="unsafe", subok=True, copy=True, *, device=None):
        """Return a copy cast to `dtype`; with ``copy=False``, the array itself if it will do."""
        return cast_checked(self, dtype, order, casting, copy, device)

    def copy(self, order="C"):
        """Return a copy on the same device."""
        return like_source(copy_of(self.array, as_order(order, Order.C)), self)

    def __copy__(self):
        return self.copy("K")

    def __deepcopy__(self, memo):
        return self.copy("K")

    # Reductions

    def sum(self, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=True):
        """Return the sum over `axis`."""
        return reduced(self, Statistic.Sum, KEEP_NAN, axis, dtype, out, keepdims, where, initial)

    def prod(self, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=True):
        """Return the product over `axis`."""
        return reduced(
            self, Statistic.Product, KEEP_NAN, axis, dtype, out, keepdims, where, initial
        )

    def mean(self, axis=None, dtype=None, out=None, keepdims=False, *, where=True):
        """Return the mean over `axis`."""
        return reduced(self, Statistic.Mean, KEEP_NAN, axis, dtype, out, keepdims, where)

    def var(
        self, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=True, mean=None
    ):
        """Return the variance over `axis`, with `ddof` fewer degrees of freedom than elements."""
        return reduced(
            self, Statistic.Variance, KEEP_NAN, axis, dtype, out, keepdims, where, None, ddof, mean
        )

    def std(
        self, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=True, mean=None
    ):
        """Return the square root of `var`."""
        return reduced(
            self, Statistic.Deviation, KEEP_NAN, axis, dtype, out, keepdims, where, None, ddof, mean
        )

    def min(self, axis=None, out=None, keepdims=False, initial=None, where=True):
        """Return the minimum over `axis`, or NaN where there is one."""
        return reduced(self, Statistic.Min, KEEP_NAN, axis, None, out, keepdims, where, initial)

    def max(self, axis=None, out=None, keepdims=False, initial=None, where=True):
        """Return the maximum over `axis`, or NaN where there is one."""
        return reduced(self, Statistic.Max, KEEP_NAN, axis, None, out, keepdims, where, initial)

    def ptp(self, axis=None, out=None, keepdims=False):
        """Return the maximum minus the minimum over `axis`."""
        return reduced(self, Statistic.Range, KEEP_NAN, axis, None, out, keepdims)

    def argmin(self, axis=None, out=None, *, keepdims=False):
        """Return the position of the first minimum along `axis`, or in the flattened array."""
        return reduced(self, Statistic.ArgMin, KEEP_NAN, axis, None, out, keepdims)

    def argmax(self, axis=None, out=None, *, keepdims=False):
        """Return the position of the first maximum along `axis`, or in the flattened array."""
        return reduced(self, Statistic.ArgMax, KEEP_NAN, axis, None, out, keepdims)

    def any(self, axis=None, out=None, keepdims=False, *, where=True):
        """Return whether any element over `axis` is nonzero."""
        return reduced(self, Statistic.Any, KEEP_NAN, axis, None, out, keepdims, where)

    def all(self, axis=None, out=None, keepdims=False, *, where=True):
        """Return whether every element over `axis` is nonzero."""
        return reduced(self, Statistic.All, KEEP_NAN, axis, None, out, keepdims, where)

    def count_nonzero(self, axis=None, *, keepdims=False):
        """Return how many elements over `axis` are nonzero."""
        return reduced(self, Statistic.Count, KEEP_NAN, axis, None, None, keepdims)

    def nansum(self, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=True):
        """Return the sum over `axis`, leaving out NaN."""
        return reduced(self, Statistic.Sum, SKIP_NAN, axis, dtype, out, keepdims, where, initial)

    def nanprod(self, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=True):
        """Return the product over `axis`, leaving out NaN."""
        return reduced(
            self, Statistic.Product, SKIP_NAN, axis, dtype, out, keepdims, where, initial
        )

    def nanmean(self, axis=None, dtype=None, out=None, keepdims=False, *, where=True):
        """Return the mean over `axis`, leaving out NaN."""
        return reduced(self, Statistic.Mean, SKIP_NAN, axis, dtype, out, keepdims, where)

    def nanvar(
        self, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=True, mean=None
    ):
        """Return the variance over `axis`, leaving out NaN."""
        return reduced(
            self, Statistic.Variance, SKIP_NAN, axis, dtype, out, keepdims, where, None, ddof, mean
        )

    def nanstd(
        self, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=True, mean=None
    ):
        """Return the square root of `nanvar`."""
        return reduced(
            self, Statistic.Deviation, SKIP_NAN, axis, dtype, out, keepdims, where, None, ddof, mean
        )

    def nanmin(self, axis=None, out=None, keepdims=False, initial=None, where=True):
        """Return the minimum over `axis`, leaving out NaN."""
        return reduced(self, Statistic.Min, SKIP_NAN, axis, None, out, keepdims, where, initial)

    def nanmax(self, axis=None, out=None, keepdims=False, initial=None, where=True):
        """Return the maximum over `axis`, leaving out NaN."""
        return reduced(self, Statistic.Max, SKIP_NAN, axis, None, out, keepdims, where, initial)

    def nanargmin(self, axis=None, out=None, *, keepdims=False):
        """Return `argmin`, leaving out NaN. A slice with nothing else is a ValueError."""
        return reduced(self, Statistic.ArgMin, SKIP_NAN, axis, None, out, keepdims)

    def nanargmax(self, axis=None, out=None, *, keepdims=False):
        """Return `argmax`, leaving out NaN. A slice with nothing else is a ValueError."""
        return reduced(self, Statistic.ArgMax, SKIP_NAN, axis, None, out, keepdims)

    # Other devices and libraries

    def get(self, *, out=None):
        """Copy the elements into a new NumPy array with the same memory order, or into `out`."""
        return download(self.array) if out is None else download_into(self.array, out)

    def to_numpy(self):
        """Copy the elements into a new NumPy array with the same memory order."""
        return download(self.array)

    def to_device(self, device, /, *, stream=None):
        """Return a copy on `device`, or the array itself if it is there already."""
        return move_on_stream(self, as_device(device), stream)

    def __array__(self, dtype=None, copy=None):
        return download_implicitly(self, dtype, copy)

    def __array_ufunc__(self, function, method, /, *inputs, **keywords):
        """Run one of NumPy's ufuncs, or a method of it, on the device if gpuarr has the same."""
        return override_ufunc(function, method, inputs, keywords)

    def __dlpack__(self, *, stream=None, max_version=None, dl_device=None, copy=None):
        """Lend the memory to another library. It cannot be paused until that library lets go."""
        return export_capsule(self, stream, max_version, dl_device, copy)

    def __dlpack_device__(self):
        """Return DLPack's code for the type of device, and the device's index."""
        return dlpack_device_of(self)

    @property
    def __cuda_array_interface__(self):
        """Lend the memory to another library for as long as the array lives. Prefer DLPack."""
        return describe_for_cuda(self)

    # Python objects

    def item(self, *index):
        """Return one element as a Python number: the only one, or the one at `index`."""
        return fetch_item(self, index)

    def tolist(self):
        """Return the elements as nested lists of Python numbers."""
        return download(self.array).tolist()

    def __bool__(self):
        if self.array.size() != 1:
            raise ValueError(
                f"the truth value of an array with {self.size} elements is ambiguous: "
                "use .any(), .all() or .size"
            )
        return bool(download(self.array))

    def __int__(self):
        return int(fetch_number(self))

    def __float__(self):
        return float(fetch_number(self))

    def __complex__(self):
        return complex(fetch_number(self))

    def __index__(self):
        return fetch_index(self)

    # Not in ArrayOperators, since a type with its own hash inherits no comparisons.
    def __richcmp__(self, other, int relation):
        return binary_operator(comparison_for(relation), self, other)

    def __hash__(self):
        if not self.array.is_value():
            raise TypeError("unhashable type: 'gpuarr.ndarray'")
        number = self.item()
        # A NaN hashes by identity, and every fetch makes a new one.
        return hash(number) if number == number else id(self)

    def __repr__(self):
        from gpuarr._printing import repr_of
        return repr_of(self)

    def __str__(self):
        from gpuarr._printing import str_of
        return str_of(self)

    def _repr_html_(self):
        from gpuarr._html import array_html
        return array_html(self)

    def __format__(self, spec):
        if self.array.ndim() == 0 and (spec or not self.is_paused):
            return format(download(self.array), spec)
        return object.__format__(self, spec)

    # Pausing

    @property
    def is_paused(self):
        """Whether the memory has been given back, be it copied elsewhere or discarded."""
        return self.array.storage().get().residency() != Residency.Resident

    def pause(self, to="host"):
        """Give back the memory that this array and its views share, and report what was freed.

        With ``to="host"`` or ``to="disk"`` the elements wait there, and any use brings them back.
        With ``to="discard"`` they are lost: any use raises `DiscardedError` until `resume`.
        Small arrays share pages, so pausing just one may free nothing.
        """
        return pause_array(self, to)

    def resume(self, *, timeout=0):
        """Bring a paused array back at the same address. A discarded one comes back as zeros.

        If there is no room, this keeps trying for `timeout` seconds.
        """
        from gpuarr._pausing import retry_for_room
        retry_for_room(resume_array, self, timeout)


cdef object FILLED_BY_WRAP = object()


cdef inline ndarray unfilled():
    """An array that views nothing yet. No Python code may see it before it is filled."""
    return ndarray.__new__(ndarray, FILLED_BY_WRAP)


cdef inline const Array* pointer_to(ndarray a) noexcept:
    if a is None:
        return NULL
    return &a.array


cdef inline ndarray wrap(Array array):
    cdef ndarray wrapped = unfilled()
    wrapped.array = move(array)
    cpp_errors.issue_late_warning()
    return wrapped


cdef inline object wrap_unless(object out, Array result):
    return wrap(move(result)) if out is None else out
