#pragma once

#include <memory>

#include "core/device.hpp"
#include "memory/pool.hpp"

namespace gpuarr {

// The bytes that views share. Only Access and Export may reach them.
// Destroying the last reference takes the pool's lock and may wait, so release the GIL first.
class Storage {
 public:
  // Uninitialised memory from the device's pool.
  Storage(Device device, size_t bytes);

  // Another library's memory, which never pauses. `owner` keeps it alive, and is dropped with no
  // lock held, once the work queued on the memory has finished.
  Storage(Device device, std::byte* data, size_t bytes, std::shared_ptr<void> owner);

  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  Device device() const { return device_; }
  size_t bytes() const { return block_.bytes; }
  uint64_t address() const { return reinterpret_cast<uint64_t>(block_.address); }

  PauseReport pause(PauseTarget target) { return pool_.pause(block_, target); }
  void resume() { pool_.resume(block_); }
  Residency residency() const { return block_.residency; }

 private:
  friend class Access;
  friend class Export;

  Device device_;
  Pool& pool_;
  Block block_;
  std::shared_ptr<void> owner_;
};

}  // namespace gpuarr
