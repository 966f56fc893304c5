#pragma once

// The structures and codes of the DLPack 1.x protocol. Their layout is fixed by the standard.

#include "core/portable.hpp"

namespace gpuarr::dlpack {

struct Version {
  uint32_t major;
  uint32_t minor;
};

// Later minor versions add dtypes and devices that gpuarr does not have.
inline constexpr Version kVersion{1, 0};

inline constexpr int32_t kCpu = 1;
inline constexpr int32_t kCuda = 2;
inline constexpr int32_t kCudaPinnedHost = 3;
inline constexpr int32_t kCudaManaged = 13;

struct Location {
  int32_t type;
  int32_t index;
};

enum class TypeCode : uint8_t { Signed = 0, Unsigned = 1, Float = 2, Complex = 5, Bool = 6 };

struct DataType {
  TypeCode code;
  uint8_t bits;
  uint16_t lanes;

  friend bool operator==(DataType, DataType) = default;
};

struct Tensor {
  void* data;
  Location location;
  int32_t ndim;
  DataType type;
  int64_t* shape;
  int64_t* strides;  // in elements; null means C order
  uint64_t byte_offset;
};

// In a capsule named "dltensor".
struct LegacyTensor {
  Tensor tensor;
  void* context;
  void (*deleter)(LegacyTensor*);
};

inline constexpr uint64_t kReadOnlyFlag = 1;
inline constexpr uint64_t kCopiedFlag = 2;

// In a capsule named "dltensor_versioned". Under another major version, only the fields up to the
// deleter may be read.
struct VersionedTensor {
  Version version;
  void* context;
  void (*deleter)(VersionedTensor*);
  uint64_t flags;
  Tensor tensor;
};

static_assert(sizeof(Tensor) == 48 && sizeof(LegacyTensor) == 64 && sizeof(VersionedTensor) == 80);

}  // namespace gpuarr::dlpack
