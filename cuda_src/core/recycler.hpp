#pragma once

#include <cstddef>
#include <new>
#include <utility>

namespace gpuarr {

// An allocator of single objects that keeps what a thread frees for its next ones. It is for those
// that every call makes, where malloc would be much of the cost.
template <class T>
class Recycler {
 public:
  using value_type = T;

  Recycler() = default;
  template <class Other>
  explicit Recycler(const Recycler<Other>& /*other*/) {}

  static T* allocate(std::size_t /*one*/) {
    Spares& own = spares;
    if (own.first == nullptr) return static_cast<T*>(::operator new(sizeof(T)));
    ++own.room;
    return reinterpret_cast<T*>(std::exchange(own.first, own.first->next));
  }

  static void deallocate(T* memory, std::size_t /*one*/) noexcept {
    Spares& own = spares;
    if (own.room == 0) return ::operator delete(memory);
    if (own.first == nullptr) thread_local const Sweeper sweeper;
    --own.room;
    own.first = ::new (static_cast<void*>(memory)) Spare{own.first};
  }

  friend bool operator==(Recycler /*a*/, Recycler /*b*/) { return true; }

 private:
  struct Spare {
    Spare* next;
  };

  struct Spares {
    Spare* first;
    std::size_t room;
  };

  // Frees the spares as the thread ends. They have no destructor, since arrays may die later still.
  struct Sweeper {
    ~Sweeper() {
      spares.room = 0;
      while (spares.first != nullptr) {
        ::operator delete(std::exchange(spares.first, spares.first->next));
      }
    }
  };

  static inline thread_local Spares spares{nullptr, 4096};
};

}  // namespace gpuarr
