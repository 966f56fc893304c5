#pragma once

#include <forward_list>
#include <initializer_list>
#include <span>

#include "array/fusion.hpp"
#include "array/storage.hpp"
#include "backend/backend.hpp"
#include "memory/pool.hpp"

namespace gpuarr {

// Note [The doorway]
// A kernel that touches unmapped memory ruins the CUDA context, so every kernel and copy gets its
// pointers from an Access that names all of its operands. The Access evaluates those that are
// pending, and before a write the pending expressions that read them. It resumes those that are
// paused, and orders the current stream after their other uses. Until it ends, by which time the
// work must be queued, it holds off any pause and keeps its operands from being spilled.
//
// A waiting pause holds off new Accesses in turn. So never nest two on one device, and let no
// array be made or die inside one. The arrays must outlive the Access.
class Access final : public Scratch {
 public:
  using Arrays = std::span<const Array* const>;

  // Refuses operands on different devices, read-only outputs and discarded arrays.
  Access(Arrays reads, Arrays writes);
  Access(std::initializer_list<const Array*> reads, std::initializer_list<const Array*> writes);
  Access(const Access&) = delete;
  Access& operator=(const Access&) = delete;
  ~Access();

  // The first element of one of the operands.
  const std::byte* read(const Array& array) const;
  std::byte* write(const Array& array) const;
  // The first element of each array that the fusion loads, for a task that only reads them.
  SmallVector<std::byte*, kMaxOperands> operands_of(const Fusion& fusion) const;

  Backend& backend() const { return pool_.backend(); }

  std::byte* allocate(size_t bytes) override;

 private:
  friend class Graph;

  // For the graph itself, which has settled the storages and holds its lock. The last
  // `written` of them are written to.
  Access(Pool& pool, std::span<Storage* const> storages, size_t written);
  void begin(std::span<Storage* const> storages, size_t written);
  bool is_on_gpu_stream() const;
  std::byte* address_of(const FusedView& view) const;

  Pool& pool_;
  SmallVector<Block*, kMaxOperands> blocks_;
  size_t written_ = 0;
  StreamId stream_ = 0;
  std::forward_list<Block> scratch_;
};

// Refuses arrays that are not on `device`.
void check_device(const Array& array, Device device);
// Refuses read-only arrays.
void check_writeable(const Array& array);

// Lends an array's memory to another library: it is alive and mapped until the Export ends.
class Export {
 public:
  explicit Export(Array array);
  Export(const Export&) = delete;
  Export& operator=(const Export&) = delete;
  ~Export();

  const Array& array() const { return array_; }
  // The first element.
  std::byte* data() const;

 private:
  Array array_;
};

// The same for a library that never says when it has done: the Export lasts as long as the storage.
// Returns the first element.
std::byte* export_for_good(const Array& array);

}  // namespace gpuarr
