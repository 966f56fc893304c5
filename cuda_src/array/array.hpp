#pragma once

#include <memory>

#include "core/device.hpp"
#include "core/dtype.hpp"
#include "core/overlap.hpp"
#include "core/shape.hpp"

namespace gpuarr {

class Storage;

// A strided view of a storage. Copying an Array makes another view of the same elements.
// Every element is aligned to its own size, so kernels never need to check.
class Array {
 public:
  // Views nothing; only for Cython, which must construct before it assigns.
  Array() {}  // NOLINT(modernize-use-equals-default): that would let `Array()` clear it all
  Array(std::shared_ptr<Storage> storage, DType dtype, const Dims& shape, const Dims& strides,
        int64_t offset)
      : storage_(std::move(storage)),
        shape_(shape),
        strides_(strides),
        offset_(offset),
        dtype_(dtype) {}

  // Uninitialised and dense, in C order or in `axis_order`; see Note [Axis order].
  static Array empty(const Dims& shape, DType dtype, Device device);
  static Array empty(const Dims& shape, DType dtype, Device device, const Dims& axis_order);

  // Another view of the storage, as writeable as this one. `shift` moves the first element by that
  // many bytes. The caller vouches that the view stays inside the storage.
  Array view(const Dims& shape, const Dims& strides, int64_t shift = 0) const {
    return view(dtype_, shape, strides, shift);
  }
  Array view(DType dtype, const Dims& shape, const Dims& strides, int64_t shift = 0) const;

  const std::shared_ptr<Storage>& storage() const { return storage_; }
  Device device() const;
  DType dtype() const { return dtype_; }
  const Dims& shape() const { return shape_; }
  const Dims& strides() const { return strides_; }
  // Bytes from the start of the storage to the first element.
  int64_t offset() const { return offset_; }
  size_t ndim() const { return shape_.size(); }
  int64_t size() const { return element_count(shape_); }
  int64_t itemsize() const { return gpuarr::itemsize(dtype_); }
  int64_t nbytes() const { return size() * itemsize(); }

  // Where the first element is, to look at and compare. Pointers come from an Access. A pending
  // array is evaluated, since it has no address before.
  uint64_t address() const;

  // Where the elements are within the storage, or from an address that the storage starts at.
  Footprint footprint(uint64_t start = 0) const {
    return {start + offset_, itemsize(), shape_, strides_};
  }

  bool is_c_contiguous() const;
  bool is_f_contiguous() const;
  // The axis order that NumPy's `order=` asks of a copy of this array.
  Dims axis_order(Order order) const;

  bool is_writeable() const { return writeable_; }
  void set_writeable(bool writeable) { writeable_ = writeable; }

  // Note [Values]
  // Where NumPy returns a scalar, gpuarr returns a 0-d array that is a *value*: nothing writes to
  // it, `s += 1` rebinds, and indexing or reshaping it gives a copy. The bindings make one
  // exception for the Array API standard: assignment through a 0-d mask on the device.
  bool is_value() const { return value_; }
  void mark_as_value() {
    value_ = true;
    writeable_ = false;
  }

 private:
  std::shared_ptr<Storage> storage_;
  Dims shape_;
  Dims strides_;
  int64_t offset_ = 0;
  DType dtype_ = DType::Float64;
  bool writeable_ = true;
  bool value_ = false;
};

}  // namespace gpuarr
