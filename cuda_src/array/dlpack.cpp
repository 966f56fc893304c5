#include "array/dlpack.hpp"

#include <cstdlib>
#include <memory>
#include <utility>

#include "array/access.hpp"
#include "array/elementwise.hpp"
#include "array/storage.hpp"
#include "core/embedding.hpp"
#include "core/error.hpp"

namespace gpuarr::dlpack {
namespace {

DataType data_type_of(DType dtype) {
  // In the order of Kind.
  constexpr TypeCode codes[] = {TypeCode::Bool, TypeCode::Unsigned, TypeCode::Signed,
                                TypeCode::Float, TypeCode::Complex};
  return {codes[static_cast<int>(kind_of(dtype))], static_cast<uint8_t>(8 * itemsize(dtype)), 1};
}

DType dtype_for(DataType type) {
  for (int i = 0; i < kDTypeCount; ++i) {
    if (data_type_of(static_cast<DType>(i)) == type) return static_cast<DType>(i);
  }
  fail(ErrorKind::Buffer, "gpuarr has no dtype for DLPack's type code ",
       static_cast<int>(type.code), " with ", static_cast<int>(type.bits), " bits and ", type.lanes,
       " lanes: cast the tensor first, for example to float32");
}

// An exported tensor, with everything that it points to.
template <class Managed>
class Loan {
 public:
  static Managed* open(const Array& array) { return &(new Loan(array))->managed_; }

 private:
  explicit Loan(const Array& array)
      : export_(array), shape_(array.shape()), strides_(array.strides()) {
    for (int64_t& stride : strides_) stride /= array.itemsize();
    managed_.tensor = {.data = array.size() == 0 ? nullptr : export_.data(),
                       .location = location_of(array.device()),
                       .ndim = static_cast<int32_t>(array.ndim()),
                       .type = data_type_of(array.dtype()),
                       .shape = shape_.data(),
                       .strides = strides_.data(),
                       .byte_offset = 0};
    managed_.context = this;
    managed_.deleter = [](Managed* managed) {
      run_without_gil([](void* loan) { delete static_cast<Loan*>(loan); }, managed->context);
    };
  }

  Export export_;
  Dims shape_;
  Dims strides_;
  Managed managed_{};
};

Handle open_loan(const Array& array, bool versioned, bool copied) {
  if (!versioned) return {Loan<LegacyTensor>::open(array), false};
  VersionedTensor* managed = Loan<VersionedTensor>::open(array);
  managed->version = kVersion;
  managed->flags = (array.is_writeable() ? 0 : kReadOnlyFlag) | (copied ? kCopiedFlag : 0);
  return {managed, true};
}

Dims byte_strides(const Tensor& tensor, const Dims& shape, int64_t element_bytes) {
  Dims strides = dense_strides(shape, element_bytes, c_axis_order(shape.size()));
  if (tensor.strides == nullptr) return strides;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    strides[axis] = tensor.strides[axis] * element_bytes;
  }
  return strides;
}

// Each element as a row of bytes, which need no alignment.
Array as_bytes(const Array& array) {
  Dims shape = array.shape();
  Dims strides = array.strides();
  shape.push_back(array.itemsize());
  strides.push_back(1);
  return array.view(DType::UInt8, shape, strides);
}

Array view_tensor(const Tensor& tensor, std::shared_ptr<void> owner) {
  const Device device = device_at(tensor.location);
  const DType dtype = dtype_for(tensor.type);
  if (tensor.ndim < 0 || tensor.ndim > kMaxDims) {
    fail(ErrorKind::Buffer, "cannot import a DLPack tensor with ", tensor.ndim, " dimensions");
  }
  const Dims shape(tensor.shape, tensor.shape + tensor.ndim);
  if (checked_byte_count(shape, itemsize(dtype)) == 0) return Array::empty(shape, dtype, device);

  // Negative strides put part of the memory before the first element.
  const Dims strides = byte_strides(tensor, shape, itemsize(dtype));
  int64_t before = 0;
  int64_t after = itemsize(dtype);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const int64_t reach = (shape[axis] - 1) * strides[axis];
    (reach < 0 ? before : after) += std::abs(reach);
  }
  std::byte* start = static_cast<std::byte*>(tensor.data) + tensor.byte_offset - before;
  auto storage = std::make_shared<Storage>(device, start, before + after, std::move(owner));
  return {std::move(storage), dtype, shape, strides, before};
}

Array aligned_copy(const Array& array) {
  Array aligned =
      Array::empty(array.shape(), array.dtype(), array.device(), array.axis_order(Order::Keep));
  assign(as_bytes(aligned), as_bytes(array));
  return aligned;
}

template <class Managed>
void call_deleter(void* tensor) {
  auto* managed = static_cast<Managed*>(tensor);
  if (managed->deleter != nullptr) call_python([&] { managed->deleter(managed); });
}

}  // namespace

Location location_of(Device device) {
  return {device.type == DeviceType::Cpu ? kCpu : kCuda, device.index};
}

Device device_at(Location location) {
  if (location.type == kCpu || location.type == kCudaPinnedHost) return {DeviceType::Cpu, 0};
  const bool on_gpu = location.type == kCuda || location.type == kCudaManaged;
  if (on_gpu && location.index >= 0 && location.index < kMaxGpus) {
    return {DeviceType::Cuda, location.index};
  }
  fail(ErrorKind::Buffer, "DLPack device (", location.type, ", ", location.index,
       ") is neither the CPU nor a CUDA GPU");
}

Handle export_tensor(const Array& array, bool versioned, bool copied,
                     std::optional<uint64_t> stream) {
  if (!versioned && !array.is_writeable()) {
    fail(ErrorKind::Buffer,
         "cannot export a read-only array to a library that predates DLPack 1.0, since it could "
         "not be told: export a copy");
  }
  const Handle handle = open_loan(array, versioned, copied);
  // Only now, since opening the loan may have queued a resume.
  try {
    if (stream) backend_for(array.device()).order_before_stream(*stream);
  } catch (...) {
    release(handle);
    throw;
  }
  return handle;
}

Array import_tensor(Handle handle, bool may_copy) {
  const std::shared_ptr<void> owner(handle.tensor, [handle](void*) { release(handle); });
  Array array;
  if (handle.versioned) {
    const auto& managed = *static_cast<const VersionedTensor*>(handle.tensor);
    if (managed.version.major != kVersion.major) {
      fail(ErrorKind::Buffer, "cannot import a tensor of DLPack ", managed.version.major,
           ".x: gpuarr reads version ", kVersion.major);
    }
    array = view_tensor(managed.tensor, owner);
    array.set_writeable((managed.flags & kReadOnlyFlag) == 0);
  } else {
    array = view_tensor(static_cast<const LegacyTensor*>(handle.tensor)->tensor, owner);
  }

  if (array.address() % array.itemsize() == 0) return array;
  if (!may_copy) {
    fail(ErrorKind::Buffer, "cannot import without a copy: the elements are not aligned to their ",
         array.itemsize(), " bytes");
  }
  return aligned_copy(array);
}

void release(Handle handle) noexcept {
  if (handle.versioned) {
    call_deleter<VersionedTensor>(handle.tensor);
  } else {
    call_deleter<LegacyTensor>(handle.tensor);
  }
}

}  // namespace gpuarr::dlpack
