"""NumPy arrays on NVIDIA GPUs, with memory that can be paused."""

from typing import TYPE_CHECKING

from numpy import (
    False_,
    ScalarType,
    True_,
    base_repr,
    binary_repr,
    bool,
    bool_,
    broadcast_shapes,
    byte,
    cdouble,
    complex64,
    complex128,
    complexfloating,
    csingle,
    double,
    dtype,
    dtypes,
    e,
    euler_gamma,
    exceptions,
    finfo,
    float16,
    float32,
    float64,
    floating,
    generic,
    get_printoptions,
    geterr,
    geterrcall,
    half,
    iinfo,
    index_exp,
    inexact,
    inf,
    int8,
    int16,
    int32,
    int64,
    int_,
    intc,
    integer,
    intp,
    isdtype,
    issubdtype,
    iterable,
    little_endian,
    long,
    longlong,
    mintypecode,
    nan,
    ndindex,
    newaxis,
    number,
    pi,
    poly1d,
    printoptions,
    promote_types,
    s_,
    sctypeDict,
    set_printoptions,
    seterrcall,
    short,
    signedinteger,
    single,
    typecodes,
    typename,
    typing,
    ubyte,
    uint,
    uint8,
    uint16,
    uint32,
    uint64,
    uintc,
    uintp,
    ulong,
    ulonglong,
    unsignedinteger,
    ushort,
)

from gpuarr import _build

# isort: split
from gpuarr import (
    _absent,
    _array_api,
    _jupyter,
    cuda,
    distributed,
    emath,
    fft,
    lib,
    linalg,
    memory,
    nn,
    nvtx,
    random,
    special,
    testing,
)
from gpuarr._applying import apply_along_axis, apply_over_axes
from gpuarr._array_api import __array_namespace_info__
from gpuarr._bits import packbits, unpackbits
from gpuarr._calculus import diff, ediff1d, gradient, trapezoid, unwrap
from gpuarr._choosing import choose, copyto, piecewise, place, putmask, select
from gpuarr._comparing import allclose, array_equal, array_equiv, isclose
from gpuarr._concatenators import c_, r_
from gpuarr._config import config
from gpuarr._conversion import asanyarray, asarray_chkfinite, require
from gpuarr._coordinates import ravel_multi_index, unravel_index
from gpuarr._core import (
    arange,
    array,
    asarray,
    ascontiguousarray,
    asfortranarray,
    asnumpy,
    broadcast_to,
    default_device,
    empty,
    empty_like,
    expand_dims,
    explain,
    eye,
    from_dlpack,
    full,
    full_like,
    identity,
    moveaxis,
    ndarray,
    ones,
    ones_like,
    synchronize,
    ufunc,
    where,
    zeros,
    zeros_like,
)
from gpuarr._correlation import convolve, correlate
from gpuarr._dask import registration as _dask_registration
from gpuarr._devices import device
from gpuarr._diagonals import (
    diag,
    diag_indices,
    diag_indices_from,
    diagflat,
    diagonal,
    fill_diagonal,
    trace,
)
from gpuarr._editing import delete, insert, trim_zeros
from gpuarr._elementwise import (
    angle,
    around,
    clip,
    fix,
    i0,
    iscomplex,
    isneginf,
    isposinf,
    isreal,
    nan_to_num,
    real_if_close,
    round,
    sinc,
)
from gpuarr._errors import DiscardedError, OutOfMemoryError
from gpuarr._errstate import errstate, seterr
from gpuarr._fallback import vectorize
from gpuarr._files.raw import (
    frombuffer,
    fromfile,
    fromiter,
    fromstring,
    genfromtxt,
    loadtxt,
    savetxt,
)
from gpuarr._files.saving import load, save, savez, savez_compressed
from gpuarr._flat import flatiter, ndenumerate
from gpuarr._grids import fromfunction, indices, meshgrid, mgrid, ogrid
from gpuarr._histograms import (
    bincount,
    digitize,
    histogram,
    histogram2d,
    histogram_bin_edges,
    histogramdd,
)
from gpuarr._indexing import (
    argwhere,
    compress,
    extract,
    flatnonzero,
    ix_,
    nonzero,
    put,
    put_along_axis,
    repeat,
    take,
    take_along_axis,
)
from gpuarr._info import show_config
from gpuarr._interpolation import interp
from gpuarr._joining import (
    append,
    block,
    column_stack,
    concat,
    concatenate,
    dstack,
    hstack,
    stack,
    vstack,
)
from gpuarr._jupyter import load_ipython_extension, unload_ipython_extension
from gpuarr._layout import broadcast, broadcast_arrays, isfortran, may_share_memory, shares_memory
from gpuarr._manipulation import (
    astype,
    atleast_1d,
    atleast_2d,
    atleast_3d,
    copy,
    imag,
    matrix_transpose,
    ndim,
    permute_dims,
    ravel,
    real,
    reshape,
    shape,
    size,
    squeeze,
    swapaxes,
    transpose,
)
from gpuarr._measuring import benchmark, counters
from gpuarr._padding import pad
from gpuarr._pausing import pause, paused, resume
from gpuarr._polynomials import (
    poly,
    polyadd,
    polyder,
    polydiv,
    polyfit,
    polyint,
    polymul,
    polysub,
    polyval,
    roots,
    vander,
)
from gpuarr._printing import (
    array2string,
    array_repr,
    array_str,
    format_float_positional,
    format_float_scientific,
)
from gpuarr._products import (
    cross,
    dot,
    einsum,
    einsum_path,
    inner,
    kron,
    matmul,
    matvec,
    outer,
    tensordot,
    vdot,
    vecdot,
    vecmat,
)
from gpuarr._quantiles import median, nanmedian, nanpercentile, nanquantile, percentile, quantile
from gpuarr._ranges import geomspace, linspace, logspace
from gpuarr._rearranging import flip, fliplr, flipud, resize, roll, rollaxis, rot90, tile
from gpuarr._reductions import (
    all,
    amax,
    amin,
    any,
    argmax,
    argmin,
    count_nonzero,
    max,
    mean,
    min,
    minmax,
    nanargmax,
    nanargmin,
    nanmax,
    nanmean,
    nanmin,
    nanprod,
    nanstd,
    nansum,
    nanvar,
    prod,
    ptp,
    std,
    sum,
    var,
)
from gpuarr._scans import cumprod, cumsum, cumulative_prod, cumulative_sum, nancumprod, nancumsum
from gpuarr._set_algebra import intersect1d, setdiff1d, setxor1d, union1d
from gpuarr._sets import isin, unique, unique_all, unique_counts, unique_inverse, unique_values
from gpuarr._sorting import (
    argpartition,
    argsort,
    lexsort,
    partition,
    searchsorted,
    sort,
    sort_complex,
    top_k,
)
from gpuarr._splitting import array_split, dsplit, hsplit, split, unstack, vsplit
from gpuarr._statistics import average, corrcoef, cov
from gpuarr._triangles import (
    mask_indices,
    tri,
    tril,
    tril_indices,
    tril_indices_from,
    triu,
    triu_indices,
    triu_indices_from,
)
from gpuarr._types import (
    can_cast,
    common_type,
    iscomplexobj,
    isrealobj,
    isscalar,
    min_scalar_type,
    result_type,
)
from gpuarr._ufuncs import *  # noqa: F403
from gpuarr._user_code import RawKernel, elementwise
from gpuarr._windows import bartlett, blackman, hamming, hanning, kaiser

__version__ = _build.build_version()
__array_api_version__ = _array_api.VERSIONS[-1]

# Type checkers cannot read a computed list, and without one they arrive at the same names.
if not TYPE_CHECKING:
    del TYPE_CHECKING
    __all__ = [name for name in dir() if not name.startswith("_")]
    __getattr__ = _absent.refuse

_dask_registration.register_now_and_later()
_jupyter.load_if_asked()
