#include "memory/pools.hpp"

#include <array>
#include <atomic>

namespace gpuarr {
namespace {

struct Entry {
  std::atomic<Pool*> pool{nullptr};  // never destroyed, since arrays may die after static objects
  std::optional<size_t> limit;
};

std::mutex entries_mutex;
std::array<Entry, 1 + kMaxGpus> entries;

Entry& entry_for(Device device) {
  return entries[device.type == DeviceType::Cpu ? 0 : 1 + device.index];
}

}  // namespace

Pool& pool_for(Device device) {
  Entry& entry = entry_for(device);
  if (Pool* pool = entry.pool) return *pool;
  Backend& backend = backend_for(device);
  const std::lock_guard lock(entries_mutex);
  if (entry.pool == nullptr) {
    auto* pool = new Pool(device, backend);
    pool->set_limit(entry.limit);
    entry.pool = pool;
  }
  return *entry.pool;
}

std::vector<Pool*> open_pools() {
  std::vector<Pool*> pools;
  for (const Entry& entry : entries) {
    if (Pool* pool = entry.pool) pools.push_back(pool);
  }
  return pools;
}

void limit_pools(std::optional<Device> device, std::optional<size_t> bytes) {
  const std::lock_guard lock(entries_mutex);
  for (Entry& entry : entries) {
    if (device && &entry != &entry_for(*device)) continue;
    entry.limit = bytes;
    if (Pool* pool = entry.pool) pool->set_limit(bytes);
  }
}

}  // namespace gpuarr
