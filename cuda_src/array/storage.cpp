#include "array/storage.hpp"

#include "array/graph.hpp"

namespace gpuarr {

Storage::Storage(Key, Device device, std::byte* data, size_t bytes, StreamHandle lender,
                 std::shared_ptr<void> owner)
    : graph_(graph_for(device)), bytes_(bytes), owner_(std::move(owner)) {
  block_.tag = current_tag();
  graph_.pool().adopt(block_, data, bytes, lender);
}

Storage::~Storage() {
  if (is_pending_) graph_.forget(*this);
  graph_.pool().free(block_);
}

PauseReport Storage::pause(PauseTarget target) { return graph_.pause(*this, target); }

void Storage::resume() { graph_.resume(*this); }

Allocation Storage::describe() const {
  const Graph::Lock lock = graph_.lock();
  Allocation allocation = graph_.pool().describe(block_);
  allocation.bytes = bytes_;
  return allocation;
}

std::vector<Allocation> Storage::memory_held() const {
  const Graph::Lock lock = graph_.lock();
  std::vector<Allocation> held;
  for (const Storage* storage : is_pending() ? expression_->beneath(false) : StorageList{this}) {
    if (!storage->is_pending() && storage->bytes() > 0) held.push_back(storage->describe());
  }
  return held;
}

}  // namespace gpuarr
