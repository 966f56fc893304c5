#include "array/foreign.hpp"

#include "array/access.hpp"
#include "array/devices.hpp"
#include "array/elementwise.hpp"
#include "core/embedding.hpp"
#include "core/error.hpp"

namespace gpuarr {
namespace {

// Negative strides put part of the memory before the first element.
struct Extent {
  explicit Extent(const ForeignMemory& memory) : after(itemsize(memory.dtype)) {
    const Dims& shape = memory.shape;
    strides = memory.strides.value_or(dense_strides(shape, after, c_axis_order(shape.size())));
    if (strides.size() != shape.size()) {
      fail(ErrorKind::Value, "the strides ", strides, " do not go with the shape ", shape);
    }
    int64_t total = after;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] == 1) strides[axis] -= strides[axis] % itemsize(memory.dtype);
      int64_t reach = 0;
      if (__builtin_mul_overflow(shape[axis] - 1, strides[axis], &reach) || reach == INT64_MIN ||
          __builtin_add_overflow(total, std::abs(reach), &total)) {
        fail(ErrorKind::Value, "the strides ", strides, " reach beyond any memory");
      }
      (reach < 0 ? before : after) += std::abs(reach);
    }
  }

  Dims strides;
  int64_t before = 0;
  int64_t after;
};

bool is_empty(const ForeignMemory& memory) {
  return checked_byte_count(memory.shape, itemsize(memory.dtype)) == 0;
}

bool is_aligned(const Array& array) {
  const auto is_whole = [&](auto bytes) { return bytes % array.itemsize() == 0; };
  return is_whole(array.address()) && std::ranges::all_of(array.strides(), is_whole);
}

// Each element as a row of bytes, which need no alignment.
Array as_bytes(const Array& array) {
  Dims shape = array.shape();
  Dims strides = array.strides();
  shape.push_back(array.itemsize());
  strides.push_back(1);
  return array.view(DType::UInt8, shape, strides);
}

Array aligned_copy(const Array& array) {
  Array aligned =
      Array::empty(array.shape(), array.dtype(), array.device(), array.axis_order(Order::Keep));
  assign(as_bytes(aligned), as_bytes(array));
  return aligned;
}

Array view_of(const ForeignMemory& memory, const Extent& extent, Device device) {
  auto storage = Storage::make(device, memory.first_element - extent.before,
                               extent.before + extent.after, memory.stream, memory.owner);
  return {std::move(storage), memory.dtype, memory.shape, extent.strides, extent.before};
}

Array made_usable(Array array, bool is_writeable, bool may_copy) {
  array.set_writeable(is_writeable);
  if (is_aligned(array)) return array;
  if (!may_copy) {
    fail(ErrorKind::Buffer, "cannot import without a copy: the elements are not aligned to their ",
         array.itemsize(), " bytes");
  }
  return aligned_copy(array);
}

}  // namespace

Array import_memory(const ForeignMemory& memory, Device device, bool may_copy) {
  Array array = is_empty(memory) ? Array::empty(memory.shape, memory.dtype, device)
                                 : view_of(memory, Extent(memory), device);
  return made_usable(std::move(array), memory.is_writeable, may_copy);
}

Array import_gpu_memory(const ForeignMemory& memory, bool may_copy) {
  if (is_empty(memory)) return import_memory(memory, default_device(), may_copy);
  // A kernel that went beyond the memory would ruin the CUDA context.
  const Extent extent(memory);
  const std::optional<Device> device = gpu_holding(memory.first_element - extent.before);
  if (!device || gpu_holding(memory.first_element + extent.after - 1) != device) {
    fail(ErrorKind::Value, "an array of shape ", memory.shape, " at the address ",
         static_cast<void*>(memory.first_element), " is not within a GPU's memory");
  }
  return made_usable(view_of(memory, extent, *device), memory.is_writeable, may_copy);
}

std::shared_ptr<void> python_owner(void* object, void (*release)(void*)) {
  return {object, [release](void* dying) { call_python([&] { release(dying); }); }};
}

}  // namespace gpuarr
