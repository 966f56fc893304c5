#include "array/access.hpp"

#include <array>

#include "array/graph.hpp"
#include "array/streams.hpp"
#include "core/error.hpp"

namespace gpuarr {

void check_device(const Array& array, Device device) {
  if (array.device() == device) return;
  fail(ErrorKind::Value, "operands are on different devices, ", device, " and ", array.device(),
       ": move one with to_device()");
}

void check_writeable(const Array& array) {
  if (!array.is_writeable()) fail(ErrorKind::Value, "assignment destination is read-only");
}

Access::Access(Arrays reads, Arrays writes)
    : pool_((writes.empty() ? reads : writes).front()->storage()->graph().pool()) {
  Graph& graph = (writes.empty() ? reads : writes).front()->storage()->graph();
  for (const Array* array : writes) check_writeable(*array);
  SmallVector<Storage*, 8> storages;
  for (const Arrays arrays : {reads, writes}) {
    for (const Array* array : arrays) {
      check_device(*array, graph.device());
      storages.push_back(array->storage().get());
    }
  }
  const std::span<Storage* const> all = storages;
  graph.with_room([&] {
    const Graph::Lock lock = graph.settle(all.first(reads.size()), all.last(writes.size()));
    begin(storages, writes.size());
  });
}

Access::Access(Pool& pool, std::span<Storage* const> storages, size_t written) : pool_(pool) {
  begin(storages, written);
}

void Access::begin(std::span<Storage* const> storages, size_t written) {
  blocks_.clear();
  for (Storage* storage : storages) blocks_.push_back(&storage->block_);
  written_ = written;
  stream_ = current_stream(pool_.device());
  pool_.begin_use(blocks_, written_, stream_);
  if (is_on_gpu_stream()) set_launch_stream(pool_.handle_of(stream_));
}

Access::Access(std::initializer_list<const Array*> reads,
               std::initializer_list<const Array*> writes)
    : Access(Arrays(reads), Arrays(writes)) {}

Access::~Access() {
  for (Block& block : scratch_) pool_.free_scratch(block, stream_);
  pool_.end_use(blocks_, written_, stream_);
  if (is_on_gpu_stream()) set_launch_stream(kDefaultStream);
}

// The CPU's Access may enclose a GPU's, and has nothing to launch.
bool Access::is_on_gpu_stream() const {
  return stream_ != 0 && pool_.device().type == DeviceType::Cuda;
}

const std::byte* Access::read(const Array& array) const { return write(array); }

std::byte* Access::write(const Array& array) const {
  return array.storage()->block_.address + array.offset();
}

SmallVector<std::byte*, kMaxOperands> Access::operands_of(const Fusion& fusion) const {
  SmallVector<std::byte*, kMaxOperands> operands;
  for (const Fusion::Source& source : fusion.loaded()) operands.push_back(address_of(source.view));
  return operands;
}

std::byte* Access::address_of(const FusedView& view) const {
  return view.storage->block_.address + view.offset;
}

std::byte* Access::allocate(size_t bytes) {
  Block& block = scratch_.emplace_front();
  block.owner = Owner::Scratch;
  pool_.allocate(block, bytes);
  return block.address;
}

Export::Export(Array array) : array_(std::move(array)) {
  Graph& graph = array_.storage()->graph();
  graph.with_room([&] {
    // The other library may write, even where it is asked not to.
    const Graph::Lock lock = graph.settle({}, std::array{array_.storage().get()});
    graph.pool().begin_export(array_.storage()->block_);
  });
}

Export::~Export() { array_.storage()->graph().pool().end_export(array_.storage()->block_); }

std::byte* Export::data() const { return array_.storage()->block_.address + array_.offset(); }

std::byte* export_for_good(const Array& array) {
  const Export brief(array);
  array.storage()->stay_exported();
  // Not every library looks at the stream that it is told of.
  Pool& pool = array.storage()->graph().pool();
  pool.backend().streams().order(current_handle(pool.device()), kDefaultStream);
  return brief.data();
}

}  // namespace gpuarr
