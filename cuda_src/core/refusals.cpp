#include "core/refusals.hpp"

#include <atomic>

namespace gpuarr {
namespace {

std::atomic<int64_t> still_granted = 0;
std::atomic<int64_t> most_refused = 0;
std::atomic<int64_t> refusals = 0;

}  // namespace

int64_t refuse_allocations(int64_t granted, int64_t refused) {
  still_granted = granted;
  most_refused = refused;
  return refusals.exchange(0);
}

bool is_allocation_refused() {
  if (refusals >= most_refused || still_granted-- > 0) return false;
  ++refusals;
  return true;
}

}  // namespace gpuarr
