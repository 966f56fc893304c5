#include "array/access.hpp"

#include "array/storage.hpp"
#include "core/error.hpp"

namespace gpuarr {

Access::Access(Arrays reads, Arrays writes)
    : pool_((writes.empty() ? reads : writes).front()->storage()->pool_) {
  const Device device = (writes.empty() ? reads : writes).front()->device();
  for (const Array* array : writes) {
    if (!array->is_writeable()) fail(ErrorKind::Value, "assignment destination is read-only");
  }
  SmallVector<Block*, 8> blocks;
  for (const Arrays arrays : {reads, writes}) {
    for (const Array* array : arrays) {
      if (array->device() != device) {
        fail(ErrorKind::Value, "operands are on different devices, ", device, " and ",
             array->device(), ": move one with to_device()");
      }
      blocks.push_back(&array->storage()->block_);
    }
  }
  pool_.begin_use({blocks.data(), blocks.size()});
}

Access::Access(std::initializer_list<const Array*> reads,
               std::initializer_list<const Array*> writes)
    : Access(Arrays(reads), Arrays(writes)) {}

Access::~Access() {
  for (Block& block : scratch_) pool_.free(block);
  pool_.end_use();
}

const std::byte* Access::read(const Array& array) const { return write(array); }

std::byte* Access::write(const Array& array) const {
  return array.storage()->block_.address + array.offset();
}

std::byte* Access::allocate(size_t bytes) {
  Block& block = scratch_.emplace_front();
  pool_.allocate(block, bytes);
  return block.address;
}

Export::Export(Array array) : array_(std::move(array)) {
  array_.storage()->pool_.begin_export(array_.storage()->block_);
}

Export::~Export() { array_.storage()->pool_.end_export(array_.storage()->block_); }

std::byte* Export::data() const { return array_.storage()->block_.address + array_.offset(); }

}  // namespace gpuarr
