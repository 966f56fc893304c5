#include "backend/host_buffer.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "backend/host_pages.hpp"
#include "backend/parallel_copy.hpp"
#include "core/error.hpp"
#include "core/refusals.hpp"

namespace gpuarr {
namespace {

// Freeing this much of huge pages takes several times as long as starting a thread.
constexpr size_t kMinBytesFreedPerWorker = size_t{128} << 20;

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

// The kernel serialises munmap, but lets threads share the work of madvise.
void HostBuffer::drop_pages(std::span<HostBuffer> buffers) noexcept {
  try {
    std::vector<CopyRange> large;
    size_t total_bytes = 0;
    for (const HostBuffer& buffer : buffers) {
      const size_t bytes = buffer.data_.get_deleter().bytes;
      if (bytes < HostPages::kHugePageBytes) continue;
      large.push_back({buffer.data(), buffer.data(), bytes});
      total_bytes += bytes;
    }
    const size_t workers =
        std::min(CopyQueue::useful_workers(large), total_bytes / kMinBytesFreedPerWorker);
    if (workers < 2) return;
    CopyQueue::run(large, {}, workers, [](size_t /*worker*/, CopyQueue& queue) {
      while (const auto piece = queue.take()) madvise(piece->host, piece->bytes, MADV_DONTNEED);
    });
  } catch (const std::exception&) {
    return;  // With no thread to be had, the destructors do it all.
  }
}

void HostBuffer::Deleter::operator()(std::byte* data) const noexcept {
  if (bytes < kOwnPagesFrom) {
    std::free(data);
  } else {
    munmap(data, bytes);
  }
}

}  // namespace gpuarr
