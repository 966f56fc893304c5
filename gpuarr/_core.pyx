# distutils: language = c++
# cython: language_level=3, auto_pickle=False

"""The one extension module, and so the one owner of the pools, the streams and the CUDA runtime.

The included files share a namespace. They convert arguments, release the GIL, call C++ and wrap.
"""

cimport numpy as cnp

import numpy as np

cnp.import_array()

include "_bindings/embedding.pxi"
include "_bindings/dtypes.pxi"
include "_bindings/devices.pxi"
include "_bindings/convert.pxi"
include "_bindings/operator_methods.pxi"
include "_bindings/protocol_methods.pxi"
include "_bindings/ndarray.pxi"
include "_bindings/flags.pxi"
include "_bindings/views.pxi"
include "_bindings/indexing.pxi"
include "_bindings/creation.pxi"
include "_bindings/reductions.pxi"
include "_bindings/transfer.pxi"
include "_bindings/asarray.pxi"
include "_bindings/ufunc.pxi"
include "_bindings/operators.pxi"
include "_bindings/elementwise.pxi"
include "_bindings/joining.pxi"
include "_bindings/taking.pxi"
include "_bindings/order.pxi"
include "_bindings/folding.pxi"
include "_bindings/numpy_ufuncs.pxi"
include "_bindings/dlpack.pxi"
include "_bindings/cuda_interface.pxi"
include "_bindings/streams.pxi"
include "_bindings/memory.pxi"
include "_bindings/regions.pxi"
include "_bindings/deferral.pxi"
include "_bindings/compiler.pxi"
include "_bindings/vendors.pxi"
include "_bindings/products.pxi"
include "_bindings/linalg.pxi"
include "_bindings/fft.pxi"
include "_bindings/nn.pxi"
include "_bindings/random.pxi"
include "_bindings/user_code.pxi"
include "_bindings/collectives.pxi"
