#include "array/broadcast.hpp"

#include "core/broadcast.hpp"
#include "core/error.hpp"

namespace gpuarr {

Array broadcast_to(const Array& array, const Dims& shape) {
  checked_byte_count(shape, array.itemsize());
  if (!broadcasts_to(array.shape(), shape)) {
    fail(ErrorKind::Value, "cannot broadcast shape ", array.shape(), " to shape ", shape);
  }
  Array view = array.view(shape, broadcast_strides(array.shape(), array.strides(), shape.size()));
  view.set_writeable(false);
  return view;
}

}  // namespace gpuarr
