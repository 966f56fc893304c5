#include "array/vendor_call.hpp"

#include "array/elementwise.hpp"
#include "array/streams.hpp"
#include "core/counters.hpp"
#include "core/trace.hpp"

namespace gpuarr {
namespace {

// Calls that share a handle must not overlap, so all go on the default stream. That follows the
// current one, which then follows it.
template <class Call>
void on_default_stream(Pool& pool, const Call& call) {
  const StreamHandle own = current_handle(pool.device());
  if (own == kDefaultStream) return call();
  const StreamScope scope(pool.device(), 0);
  pool.backend().streams().order(own, kDefaultStream);
  call();
  pool.backend().streams().order(kDefaultStream, own);
}

}  // namespace

Array vendor_operand(const Array& array, DType dtype, const Dims& order, int64_t alignment) {
  const bool will_do = array.dtype() == dtype &&
                       is_dense(array.shape(), array.strides(), array.itemsize(), order) &&
                       array.address() % alignment == 0;
  return will_do ? array : astype(array, dtype, order);
}

void call_vendor(vendor::Vendor library, const std::vector<const Array*>& reads,
                 const std::vector<const Array*>& writes, const VendorWork& work) {
  const TraceRange range(vendor::open(library).name());
  Graph& graph = writes.front()->storage()->graph();
  const auto call = [&] {
    Access access(reads, writes);
    // The room that was lacking may be a library's own, which it cannot take from our cache.
    if (SpillPermit::is_granted()) graph.pool().trim();
    access.backend().use_vendors([&](vendor::Handles& handles) { work(access, handles); });
  };
  on_default_stream(graph.pool(), [&] { graph.with_room(call); });
  increment(Counter::Launches);
}

}  // namespace gpuarr
