#include "core/counters.hpp"

#include <array>
#include <atomic>

namespace gpuarr {
namespace {

std::array<std::atomic<uint64_t>, static_cast<size_t>(Counter::StreamWaits) + 1> counts;

}  // namespace

void increment(Counter counter) {
  counts[static_cast<size_t>(counter)].fetch_add(1, std::memory_order_relaxed);
}

uint64_t value_of(Counter counter) { return counts[static_cast<size_t>(counter)]; }

}  // namespace gpuarr
