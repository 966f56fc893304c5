#include "backend/host_buffer.hpp"

#include <sys/mman.h>

#include <cstdlib>

#include "backend/host_pages.hpp"
#include "core/error.hpp"
#include "core/refusals.hpp"

namespace gpuarr {
namespace {

void* allocate(size_t bytes) {
  if (is_allocation_refused()) return nullptr;
  if (bytes < HostBuffer::kOwnPagesFrom) return std::malloc(bytes);
  if (bytes < HostPages::kHugePageBytes) {
    void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return data == MAP_FAILED ? nullptr : data;
  }
  HostPages pages;
  std::byte* data = pages.reserve(bytes);
  if (data == nullptr || pages.map(data, bytes)) return data;
  pages.release(data, bytes);
  return nullptr;
}

}  // namespace

HostBuffer::HostBuffer(size_t bytes)
    : data_(static_cast<std::byte*>(allocate(bytes)), Deleter{bytes}) {
  if (!data_) {
    fail(ErrorKind::OutOfMemory, "out of host memory: could not allocate ", format_bytes(bytes));
  }
}

void HostBuffer::keep_from_forks() const {
  const size_t bytes = data_.get_deleter().bytes;
  if (bytes >= kOwnPagesFrom) madvise(data(), bytes, MADV_WIPEONFORK);
}

void HostBuffer::Deleter::operator()(std::byte* data) const noexcept {
  if (bytes < kOwnPagesFrom) {
    std::free(data);
  } else {
    munmap(data, bytes);
  }
}

}  // namespace gpuarr
