#pragma once

#include <cstddef>
#include <cstring>

#include "core/dtype.hpp"

namespace gpuarr {

// One number on the host. Python's int, float and complex are *weak* (NEP 50): they take their
// precision from the other operands. NumPy's scalars and Python's bool keep their dtype.
class Scalar {
 public:
  Scalar() = default;

  static Scalar from_bytes(DType dtype, const void* bytes) {
    Scalar scalar;
    scalar.dtype_ = dtype;
    std::memcpy(scalar.bytes_, bytes, itemsize(dtype));
    return scalar;
  }

  template <class T>
  static Scalar strong(T value) {
    return from_bytes(dtype_of<T>, &value);
  }

  // `T` is int64_t, uint64_t (only for what int64_t cannot hold), double or Complex<double>.
  template <class T>
  static Scalar weak(T value) {
    Scalar scalar = strong(value);
    scalar.weak_ = true;
    return scalar;
  }

  // A Python int beyond 64 bits, as the nearest double, or an infinity if there is none.
  static Scalar huge_integer(double nearest) {
    Scalar scalar = weak(nearest);
    scalar.huge_integer_ = true;
    return scalar;
  }

  // How the value is stored here.
  DType dtype() const { return dtype_; }
  bool is_weak() const { return weak_; }
  bool is_huge_integer() const { return huge_integer_; }
  const std::byte* bytes() const { return bytes_; }

  template <class T>
  T get() const {
    T value;
    std::memcpy(&value, bytes_, sizeof(T));
    return value;
  }

 private:
  alignas(8) std::byte bytes_[16] = {};
  DType dtype_ = DType::Bool;
  bool weak_ = false;
  bool huge_integer_ = false;
};

}  // namespace gpuarr
