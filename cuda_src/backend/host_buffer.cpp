#include "backend/host_buffer.hpp"

#include <cstdlib>

#include "backend/host_pages.hpp"
#include "core/error.hpp"

namespace gpuarr {
namespace {

// Below this, rounding up to a huge page would more than double the size.
constexpr size_t kOwnPagesFrom = HostPages::kHugePageBytes / 2;

size_t in_whole_pages(size_t bytes) { return round_up(bytes, HostPages::kHugePageBytes); }

std::byte* allocate(size_t bytes) {
  if (bytes < kOwnPagesFrom) return static_cast<std::byte*>(std::malloc(bytes));
  HostPages pages;
  std::byte* data = pages.reserve(in_whole_pages(bytes));
  if (data == nullptr || pages.map(data, in_whole_pages(bytes))) return data;
  pages.release(data, in_whole_pages(bytes));
  return nullptr;
}

}  // namespace

HostBuffer::HostBuffer(size_t bytes) : data_(allocate(bytes), Deleter{bytes}) {
  if (!data_) {
    fail(ErrorKind::OutOfMemory, "out of host memory: could not allocate ", format_bytes(bytes));
  }
}

void HostBuffer::Deleter::operator()(std::byte* data) const noexcept {
  if (bytes < kOwnPagesFrom) {
    std::free(data);
  } else {
    HostPages().release(data, in_whole_pages(bytes));
  }
}

}  // namespace gpuarr
