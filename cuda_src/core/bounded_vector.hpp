#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "core/portable.hpp"

namespace gpuarr {

// Up to `Capacity` objects, held in place; C++26 calls it std::inplace_vector. They never move.
template <class T, size_t Capacity>
class BoundedVector {
 public:
  BoundedVector() {}  // NOLINT(modernize-use-equals-default): that would let `{}` clear the room
  BoundedVector(const BoundedVector&) = delete;
  BoundedVector& operator=(const BoundedVector&) = delete;
  ~BoundedVector() { clear(); }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  T* begin() { return reinterpret_cast<T*>(room_); }
  const T* begin() const { return reinterpret_cast<const T*>(room_); }
  T* end() { return begin() + size_; }
  const T* end() const { return begin() + size_; }
  T& operator[](size_t index) { return begin()[index]; }
  const T& operator[](size_t index) const { return begin()[index]; }

  // Initialises the object with braces.
  template <class... Parts>
  T& emplace_back(Parts&&... parts) {
    if (size_ == Capacity) __builtin_trap();
    T* added = ::new (static_cast<void*>(end())) T{std::forward<Parts>(parts)...};
    ++size_;
    return *added;
  }

  void clear() {
    std::destroy(begin(), end());
    size_ = 0;
  }

 private:
  size_t size_ = 0;
  alignas(T) std::byte room_[sizeof(T[Capacity])];
};

}  // namespace gpuarr
