#include "array/storage.hpp"

#include "memory/pools.hpp"

namespace gpuarr {

Storage::Storage(Device device, size_t bytes) : device_(device), pool_(pool_for(device)) {
  pool_.allocate(block_, bytes);
}

Storage::Storage(Device device, std::byte* data, size_t bytes, std::shared_ptr<void> owner)
    : device_(device), pool_(pool_for(device)), owner_(std::move(owner)) {
  pool_.adopt(block_, data, bytes);
}

Storage::~Storage() { pool_.free(block_); }

}  // namespace gpuarr
