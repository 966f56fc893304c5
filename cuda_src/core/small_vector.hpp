#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>

#include "core/portable.hpp"

namespace gpuarr {

// A vector of plain values that allocates only beyond `Inline` of them. Shapes and strides are made
// and moved dozens of times in a call, so the inline case is a few instructions with no loop.
template <class T, size_t Inline>
class SmallVector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  using value_type = T;

  SmallVector() {}  // NOLINT(modernize-use-equals-default): that would let `{}` clear the room
  explicit SmallVector(size_t count, T value = T{}) { resize(count, value); }
  SmallVector(std::initializer_list<T> values) { assign(values.begin(), values.end()); }
  template <std::forward_iterator Iterator>
  SmallVector(const Iterator& first, const Iterator& last) {
    assign(first, last);
  }
  [[gnu::always_inline]] SmallVector(const SmallVector& other) { copy(other); }
  [[gnu::always_inline]] SmallVector(SmallVector&& other) noexcept { take(other); }
  [[gnu::always_inline]] ~SmallVector() { release(); }

  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) copy(other);
    return *this;
  }

  [[gnu::always_inline]] SmallVector& operator=(SmallVector&& other) noexcept {
    if (this == &other) return *this;
    release();
    take(other);
    return *this;
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  const T* begin() const { return data_; }
  T* end() { return data_ + size_; }
  const T* end() const { return data_ + size_; }
  T& operator[](size_t index) { return data_[index]; }
  const T& operator[](size_t index) const { return data_[index]; }
  T& back() { return data_[size_ - 1]; }
  const T& back() const { return data_[size_ - 1]; }

  void push_back(T value) {
    if (size_ == capacity_) grow(size_ + 1);
    data_[size_++] = value;
  }

  void pop_back() { --size_; }
  void clear() { size_ = 0; }

  void resize(size_t count, T value = T{}) {
    if (count > capacity_) grow(count);
    if (size_ == 0 && count <= Inline && kIsTiny) {
      std::fill_n(data_, Inline, value);
    } else if (count > size_) {
      std::fill(end(), data_ + count, value);
    }
    size_ = count;
  }

  void insert_at(size_t index, T value) {
    push_back(value);
    std::rotate(begin() + index, end() - 1, end());
  }

  void erase_at(size_t index) {
    std::copy(begin() + index + 1, end(), begin() + index);
    --size_;
  }

  friend bool operator==(const SmallVector& a, const SmallVector& b) {
    if (a.size_ != b.size_) return false;
    for (size_t i = 0; i < a.size_; ++i) {
      if (a[i] != b[i]) return false;
    }
    return true;
  }

 private:
  // Whether touching all of the room is quicker than counting what is in use.
  static constexpr bool kIsTiny = sizeof(T[Inline]) <= 64;

  T* room() { return reinterpret_cast<T*>(room_); }
  bool is_inline() const { return capacity_ == Inline; }

  template <class Iterator>
  void assign(const Iterator& first, const Iterator& last) {
    const auto count = static_cast<size_t>(std::distance(first, last));
    if (count > capacity_) grow(count);
    std::copy(first, last, data_);
    size_ = count;
  }

  [[gnu::always_inline]] void copy(const SmallVector& other) {
    if (!kIsTiny || !other.is_inline()) return assign(other.begin(), other.end());
    std::memcpy(static_cast<void*>(data_), other.room_, sizeof(room_));
    size_ = other.size_;
  }

  [[gnu::always_inline]] void take(SmallVector& other) noexcept {
    size_ = std::exchange(other.size_, 0);
    if (other.is_inline()) {
      data_ = room();
      capacity_ = Inline;
      std::memcpy(room_, other.room_, sizeof(room_));
    } else {
      data_ = std::exchange(other.data_, other.room());
      capacity_ = std::exchange(other.capacity_, Inline);
    }
  }

  [[gnu::always_inline]] void release() noexcept {
    if (!is_inline()) std::allocator<T>().deallocate(data_, capacity_);
  }

  [[gnu::noinline]] void grow(size_t count) {
    T* larger = std::allocator<T>().allocate(2 * count);
    std::copy(begin(), end(), larger);
    release();
    data_ = larger;
    capacity_ = 2 * count;
  }

  T* data_ = room();
  uint32_t size_ = 0;
  uint32_t capacity_ = Inline;
  alignas(T) std::byte room_[sizeof(T[Inline])];
};

}  // namespace gpuarr
