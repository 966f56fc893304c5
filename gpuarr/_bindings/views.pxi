# Views, and the copies that stand in for them.

from libcpp.optional cimport optional
from libcpp.utility cimport move
from libcpp.vector cimport vector

import math

from gpuarr._cpp cimport creation as cpp_creation, views as cpp_views
from gpuarr._cpp.array cimport Array, cast_array, copy_array
from gpuarr._cpp.core cimport Dims, DType, Order, checked_byte_count, common_shape_of, is_complex


cdef ndarray wrap_view(Array view, ndarray source):
    """Wrap a view of `source`. Values have no views, so they give a copy; see Note [Values]."""
    if source.array.is_value():
        return like_source(copy_of(view, Order.C), source)
    cdef ndarray wrapped = wrap(move(view))
    wrapped.base = source.base if isinstance(source.base, ndarray) else source
    return wrapped


cdef ndarray like_source(ndarray result, ndarray source):
    """A new 0-d array made from a value is a value, as NumPy's scalars give scalars."""
    if source.array.is_value() and result.array.ndim() == 0:
        result.array.mark_as_value()
    return result


cdef ndarray copy_of(const Array& source, Order order):
    cdef Array result
    with nogil:
        result = copy_array(source, order)
    return wrap(move(result))


cdef ndarray cast_of(const Array& source, DType dtype, Order order):
    cdef Array result
    with nogil:
        result = cast_array(source, dtype, order)
    return wrap(move(result))


cdef ndarray reshape_array(ndarray a, tuple lengths, object order, object copy):
    if not lengths:
        raise TypeError("reshape() needs a shape")
    cdef Dims shape = as_dims(lengths[0] if len(lengths) == 1 else lengths)
    cdef Order counting = as_order(order, Order.C, Order.Any)
    cdef optional[Array] view
    cdef Array result
    copy = as_copy_mode(copy)
    if copy is not True:
        view = cpp_views.reshaped_view(a.array, shape, counting)
        if view.has_value():
            return wrap_view(view.value(), a)
        if copy is False:
            raise ValueError(
                f"cannot reshape an array of shape {a.shape} and strides {a.strides} into "
                f"{as_tuple(shape)} without a copy"
            )
    with nogil:
        result = cpp_views.reshaped_copy(a.array, shape, counting)
    return like_source(wrap(move(result)), a)


cdef int set_shape(ndarray a, object shape) except -1:
    check_mutable(a)
    cdef optional[Array] view = cpp_views.reshaped_view(a.array, as_dims(shape), Order.C)
    if not view.has_value():
        raise AttributeError(f"shape {shape} needs a copy of this array: use reshape()")
    a.array = view.value()
    return 0


cdef int resize_array(ndarray a, tuple lengths, bint refcheck) except -1:
    if not lengths or lengths[0] is None:
        return 0
    check_mutable(a)
    if not (has_order(a, Order.C) or has_order(a, Order.F)):
        raise ValueError("only a contiguous array can be resized in place")
    shape = as_tuple(as_dims(lengths[0] if len(lengths) == 1 else lengths))
    if min(shape, default=0) < 0:
        raise ValueError(f"cannot resize to {shape}: a length is negative")
    order = "C" if has_order(a, Order.C) else "F"
    size = math.prod(shape)
    if size == a.size:
        a.array = reshape_array(a, (shape,), order, False).array
        return 0
    if a.base is not None:
        raise ValueError("cannot resize an array that does not own its memory")
    cdef bint is_refused
    with nogil:
        is_refused = refcheck and cpp_views.has_other_views(a.array)
    if is_refused:
        raise ValueError("cannot resize an array that has views: use resize(), or refcheck=False")
    cdef ndarray resized = zeros(shape, a.dtype, order, device=a.device)
    kept = min(size, a.size)
    resized.ravel(order)[:kept] = a.ravel(order)[:kept]
    resized.array.set_writeable(a.array.is_writeable())
    # The old memory goes with `resized`, which knows how to let go of it.
    cdef Array old = a.array
    a.array = resized.array
    resized.array = move(old)
    return 0


cdef ndarray flatten_array(ndarray a, object order, bint always_copy):
    cdef Order counting = as_order(order, Order.C)
    cdef optional[Array] view
    cdef Array result
    if not always_copy:
        view = cpp_views.flat_view(a.array, counting)
        if view.has_value():
            return wrap_view(view.value(), a)
    with nogil:
        result = cpp_views.flat_copy(a.array, counting)
    return wrap(move(result))


cdef ndarray transpose_array(ndarray a, tuple axes):
    if not axes or (len(axes) == 1 and axes[0] is None):
        return wrap_view(cpp_views.transpose(a.array), a)
    return wrap_view(cpp_views.transpose(a.array, as_dims(axes[0] if len(axes) == 1 else axes)), a)


cdef ndarray squeeze_array(ndarray a, object axis):
    if axis is None:
        return wrap_view(cpp_views.squeeze(a.array), a)
    return wrap_view(cpp_views.squeeze(a.array, as_dims(axis)), a)


cdef ndarray reinterpret_array(ndarray a, object dtype):
    descr = a.dtype if dtype is None else np.dtype(dtype)
    if not descr.isnative:
        raise TypeError(f"cannot view as {descr}: arrays are always in the native byte order")
    return wrap_view(cpp_views.reinterpret(a.array, as_dtype(descr)), a)


cdef ndarray real_part(ndarray a):
    return wrap_view(cpp_views.real_part(a.array), a) if is_complex(a.array.dtype()) else a


cdef ndarray imaginary_part(ndarray a):
    if is_complex(a.array.dtype()):
        return wrap_view(cpp_views.imaginary_part(a.array), a)
    cdef Array zeros
    with nogil:
        zeros = cpp_creation.constant_zeros_like(a.array)
    return like_source(wrap(move(zeros)), a)


def moveaxis(a, source, destination):
    """Return a view with the axes `source` at the positions `destination`, the rest in order."""
    cdef ndarray x = as_array(a)
    return wrap_view(cpp_views.moveaxis(x.array, as_dims(source), as_dims(destination)), x)


def expand_dims(a, axis):
    """Return a view with new axes of length 1 at the positions `axis` of the result."""
    cdef ndarray x = as_array(a)
    return wrap_view(cpp_views.expand_dims(x.array, as_dims(axis)), x)


def broadcast_to(array, shape, subok=False):
    """Return a read-only view that repeats `array` to fill `shape`."""
    check_subok(array, subok)
    cdef ndarray x = convert(array, None, Order.Keep, None, None)
    return wrap_view(cpp_views.broadcast_to(x.array, as_dims(shape)), x)


def common_shape(*shapes):
    """NumPy's ``broadcast_shapes``, which itself stops at 32 dimensions."""
    cdef vector[Dims] given
    for shape in shapes:
        given.push_back(as_dims(shape))
    return as_tuple(common_shape_of(given))


def refuse_absurd_shape(shape):
    """For a caller that would work along each axis before it made an array of this shape."""
    checked_byte_count(as_dims(shape), sizeof(double))


def with_strides(ndarray a not None, shape, strides):
    return wrap_view(cpp_views.with_strides(a.array, as_dims(shape), as_dims(strides)), a)


def may_overlap(a, b, /):
    a, b = shared_if_foreign(a, True), shared_if_foreign(b, True)
    if isinstance(b, ndarray):
        a, b = b, a
    if isinstance(b, ndarray):
        return cpp_views.may_share_memory((<ndarray>a).array, (<ndarray>b).array)
    if isinstance(a, ndarray):
        # Memory that is shared with another library is never paused.
        if a.device != "cpu" or a.is_paused:
            return False
        a = np.from_dlpack(a)
    return np.may_share_memory(a, b)


cdef ndarray diagonal_view(ndarray a, object offset, object first, object second):
    cdef int64_t places = as_integer(offset)
    return wrap_view(cpp_views.diagonal(a.array, places, as_integer(first), as_integer(second)), a)
