#include "backend/host_pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <fstream>
#include <limits>
#include <map>

namespace gpuarr {
namespace {

// In bytes.
std::map<std::string, size_t> read_meminfo() {
  std::map<std::string, size_t> fields;
  std::ifstream meminfo("/proc/meminfo");
  std::string key;
  for (size_t kibibytes = 0; meminfo >> key >> kibibytes;) {
    fields[key] = kibibytes << 10;
    meminfo.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  return fields;
}

}  // namespace

std::byte* HostPages::reserve(size_t bytes) {
  bytes = round_up<size_t>(bytes, getpagesize());
  // Only aligned ranges get huge pages, so ask for more and cut off the ends.
  void* mapping =
      mmap(nullptr, bytes + kHugePageBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  const auto start = reinterpret_cast<size_t>(mapping);
  const size_t lead = round_up(start, kHugePageBytes) - start;
  std::byte* address = static_cast<std::byte*>(mapping) + lead;
  if (lead > 0) munmap(mapping, lead);
  munmap(address + bytes, kHugePageBytes - lead);
  return address;
}

void HostPages::release(std::byte* address, size_t bytes) noexcept { munmap(address, bytes); }

bool HostPages::map(std::byte* address, size_t bytes) {
  if (mprotect(address, bytes, PROT_READ | PROT_WRITE) != 0) return false;
  madvise(address, bytes, MADV_HUGEPAGE);
  return true;
}

void HostPages::unmap(std::byte* address, size_t bytes) noexcept {
  madvise(address, bytes, MADV_DONTNEED);
  // A stray access must fault, as it would on a GPU.
  mprotect(address, bytes, PROT_NONE);
}

MemoryCount HostPages::count() {
  auto fields = read_meminfo();
  return {fields["MemAvailable:"], fields["MemTotal:"]};
}

std::optional<size_t> HostPages::room() {
  auto fields = read_meminfo();
  if (!fields.contains("MemAvailable:")) return std::nullopt;
  return fields["MemAvailable:"] + fields["SwapFree:"];
}

}  // namespace gpuarr
