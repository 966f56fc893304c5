#include "array/dlpack.hpp"

#include <memory>
#include <utility>

#include "array/access.hpp"
#include "array/foreign.hpp"
#include "array/streams.hpp"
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

Array view_tensor(const Tensor& tensor, bool is_writeable, std::shared_ptr<void> owner,
                  bool may_copy) {
  const Device device = device_at(tensor.location);
  if (tensor.ndim < 0 || tensor.ndim > kMaxDims) {
    fail(ErrorKind::Buffer, "cannot import a DLPack tensor with ", tensor.ndim, " dimensions");
  }
  ForeignMemory memory{.first_element = static_cast<std::byte*>(tensor.data) + tensor.byte_offset,
                       .dtype = dtype_for(tensor.type),
                       .shape = Dims(tensor.shape, tensor.shape + tensor.ndim),
                       .strides = std::nullopt,
                       .is_writeable = is_writeable,
                       .owner = std::move(owner)};
  if (tensor.strides != nullptr) {
    memory.strides = Dims(tensor.strides, tensor.strides + tensor.ndim);
    for (int64_t& stride : *memory.strides) stride *= itemsize(memory.dtype);
  }
  return import_memory(memory, device, may_copy);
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
    if (stream)
      backend_for(array.device()).streams().order(current_handle(array.device()), *stream);
  } catch (...) {
    release(handle);
    throw;
  }
  return handle;
}

Array import_tensor(Handle handle, bool may_copy) {
  const std::shared_ptr<void> owner(handle.tensor, [handle](void*) { release(handle); });
  if (!handle.versioned) {
    return view_tensor(static_cast<const LegacyTensor*>(handle.tensor)->tensor, true, owner,
                       may_copy);
  }
  const auto& managed = *static_cast<const VersionedTensor*>(handle.tensor);
  if (managed.version.major != kVersion.major) {
    fail(ErrorKind::Buffer, "cannot import a tensor of DLPack ", managed.version.major,
         ".x: gpuarr reads version ", kVersion.major);
  }
  return view_tensor(managed.tensor, (managed.flags & kReadOnlyFlag) == 0, owner, may_copy);
}

void release(Handle handle) noexcept {
  if (handle.versioned) {
    call_deleter<VersionedTensor>(handle.tensor);
  } else {
    call_deleter<LegacyTensor>(handle.tensor);
  }
}

}  // namespace gpuarr::dlpack
