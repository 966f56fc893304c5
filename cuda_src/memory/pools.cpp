#include "memory/pools.hpp"

#include <pthread.h>

#include <array>
#include <atomic>

namespace gpuarr {
namespace {

struct Entry {
  std::atomic<Pool*> pool{nullptr};  // never destroyed, since arrays may die after static objects
  std::optional<size_t> limit;
};

std::mutex entries_mutex;
std::array<Entry, kDeviceSlots> entries;

Entry& entry_for(Device device) { return entries[slot_of(device)]; }

void before_fork() {
  entries_mutex.lock();
  for (const Entry& entry : entries) {
    if (Pool* pool = entry.pool) pool->before_fork();
  }
}

template <bool InChild>
void after_fork() {
  for (const Entry& entry : entries) {
    if (Pool* pool = entry.pool) pool->after_fork(InChild);
  }
  entries_mutex.unlock();
}

}  // namespace

Pool& pool_for(Device device) {
  Entry& entry = entry_for(device);
  if (Pool* pool = entry.pool) return *pool;
  Backend& backend = backend_for(device);
  static std::once_flag guarded;
  std::call_once(guarded, pthread_atfork, before_fork, after_fork<false>, after_fork<true>);
  const std::lock_guard lock(entries_mutex);
  if (entry.pool == nullptr) {
    auto* pool = new Pool(device, backend);
    pool->set_limit(entry.limit);
    entry.pool = pool;
  }
  return *entry.pool;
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
