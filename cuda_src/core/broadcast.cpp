#include "core/broadcast.hpp"

#include "core/error.hpp"

namespace gpuarr {

bool broadcast_with(Dims& shape, const Dims& other) {
  if (shape.empty()) shape = other;
  if (shape == other) return true;
  while (shape.size() < other.size()) shape.insert_at(0, 1);
  int64_t* length = shape.end() - other.size();
  for (const int64_t other_length : other) {
    if (*length == 1) *length = other_length;
    if (other_length != 1 && other_length != *length) return false;
    ++length;
  }
  return true;
}

void refuse_to_broadcast(std::span<const Dims> shapes) {
  std::string listed;
  for (const Dims& shape : shapes) listed += concat(' ', shape);
  fail(ErrorKind::Value, "operands could not be broadcast together with shapes", listed);
}

Dims common_shape(std::span<const Dims> shapes) {
  Dims common;
  for (const Dims& shape : shapes) {
    if (!broadcast_with(common, shape)) refuse_to_broadcast(shapes);
  }
  return common;
}

bool broadcasts_to(const Dims& shape, const Dims& target) {
  Dims widened = target;
  return broadcast_with(widened, shape) && widened == target;
}

Dims broadcast_strides(const Dims& shape, const Dims& strides, size_t ndim) {
  Dims result(ndim);
  for (size_t back = 1; back <= std::min(ndim, shape.size()); ++back) {
    const size_t axis = shape.size() - back;
    if (shape[axis] != 1) result[ndim - back] = strides[axis];
  }
  return result;
}

}  // namespace gpuarr
