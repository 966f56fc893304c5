#include "core/broadcast.hpp"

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
