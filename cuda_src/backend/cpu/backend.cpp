#include <cstring>

#include "backend/backends.hpp"
#include "backend/cpu/algorithms/algorithms.hpp"
#include "backend/cpu/interpreter.hpp"
#include "backend/cpu/reduce.hpp"
#include "backend/cpu/streams.hpp"
#include "backend/host_pages.hpp"
#include "backend/parallel_copy.hpp"
#include "backend/peer_sums.hpp"
#include "backend/rehearsal.hpp"
#include "backend/vendor/handles.hpp"
#include "core/counters.hpp"
#include "core/error.hpp"

namespace gpuarr {
namespace {

// All work is done by the time that a call returns, so there is never anything to wait for.
class CpuBackend final : public Backend {
 public:
  Pages& pages() override { return pages_; }
  Streams& streams() override { return streams_; }

  void run(const ElementwiseTask& task, Scratch& /*scratch*/) override {
    increment(Counter::Launches);
    rehearse(task);
    cpu::interpret(task);
  }

  void reduce(const ReductionTask& task, Scratch& /*scratch*/) override {
    increment(Counter::Launches);
    rehearse(task);
    cpu::reduce(task);
  }

  void perform(const AlgorithmTask& task, Scratch& scratch) override {
    increment(Counter::Launches);
    std::visit([&](const auto& one) { cpu::perform(one, scratch); }, task);
  }

  const LoadedKernel& load_kernel(const compiler::Source& source) override {
    fail(ErrorKind::Runtime, "the CUDA kernel ", source.entry,
         " needs arrays on a GPU, not on the cpu device");
  }

  std::unique_ptr<PeerSums> open_peer_sums() override {
    fail(ErrorKind::Runtime, "the cpu device has no peers");
  }

  void use_vendors(const std::function<void(vendor::Handles&)>& work) override {
    handles_.use(work);
  }

  void zero(std::byte* address, size_t bytes) override { std::memset(address, 0, bytes); }

  void copy(Direction direction, std::span<const CopyRange> ranges,
            const CopyHooks& hooks) override {
    const auto copy_range = [direction](const CopyRange& range) {
      if (direction == Direction::ToDevice) {
        std::memcpy(range.device, range.host, range.bytes);
      } else {
        std::memcpy(range.host, range.device, range.bytes);
      }
    };
    const size_t workers = CopyQueue::useful_workers(ranges);
    if (workers == 0) return copy_in_turn(ranges, hooks, copy_range);
    CopyQueue::run(ranges, hooks, workers, [&](size_t /*worker*/, CopyQueue& queue) {
      while (const auto piece = queue.take()) {
        copy_range(*piece);
        queue.finish(*piece);
      }
    });
  }

  void synchronize() override {}

 private:
  HostPages pages_;
  cpu::IdleStreams streams_;
  vendor::Handles handles_;
};

}  // namespace

Backend& cpu_backend() {
  static CpuBackend backend;
  return backend;
}

}  // namespace gpuarr
