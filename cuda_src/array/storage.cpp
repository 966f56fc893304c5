#include "array/storage.hpp"

#include "array/graph.hpp"

namespace gpuarr {

Storage::Storage(Device device, std::byte* data, size_t bytes, std::shared_ptr<void> owner)
    : graph_(graph_for(device)), bytes_(bytes), owner_(std::move(owner)) {
  graph_.pool().adopt(block_, data, bytes);
}

Storage::~Storage() {
  if (is_pending_) graph_.forget(*this);
  graph_.pool().free(block_);
}

PauseReport Storage::pause(PauseTarget target) { return graph_.pause(*this, target); }

void Storage::resume() { graph_.resume(*this); }

}  // namespace gpuarr
