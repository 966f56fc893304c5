#include "backend/cuda/pinned_ring.hpp"

#include <array>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "backend/cuda/handles.hpp"
#include "backend/host_buffer.hpp"
#include "backend/host_memory.hpp"
#include "backend/parallel_copy.hpp"

namespace gpuarr::cuda {
namespace {

constexpr size_t kRingBytes = 2 * CopyQueue::kMaxWorkers * CopyQueue::kPieceBytes;

// Goes round the cache, and so does not read the buffer before it writes it.
void copy_uncached(std::byte* buffer, const std::byte* source, size_t bytes) {
  size_t done = 0;
#ifdef __SSE2__
  for (; done + sizeof(__m128i) <= bytes; done += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(buffer + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(source + done)));
  }
  _mm_sfence();
#endif
  std::memcpy(buffer + done, source + done, bytes - done);
}

// The host's memory bus bounds an upload, and buffers that stay in the cache need not cross it. On
// a Xeon with 300 MiB of cache, 16 threads uploaded 47 GB/s through the cache and 38 round it. On
// another host it was 29 and 33. The threshold is an estimate: the source passes through too.
void stage(std::byte* buffer, const std::byte* source, size_t bytes) {
  static const bool stays_cached = host_cache_bytes() > 2 * kRingBytes;
  if (!stays_cached) return copy_uncached(buffer, source, bytes);
  std::memcpy(buffer, source, bytes);
}

}  // namespace

// One thread's share of the ring: the thread works on one buffer while the GPU works on the other.
class PinnedRing::Lane {
 public:
  void drain(Direction direction, CopyQueue& queue) {
    try {
      for (size_t turn = 0; true; ++turn) {
        Slot& slot = slots_[turn % 2];
        Slot& previous = slots_[1 - turn % 2];
        slot.piece = queue.take();
        if (slot.piece) start(direction, *slot.piece, slot);
        if (previous.piece) {
          complete(direction, *previous.piece, previous);
          queue.finish(*previous.piece);
          previous.piece.reset();
        }
        if (!slot.piece) return;
      }
    } catch (...) {
      // The caller may unmap what is still in flight.
      cudaStreamSynchronize(stream_.get());
      for (Slot& slot : slots_) slot.piece.reset();
      throw;
    }
  }

 private:
  struct Slot {
    HostBuffer buffer{CopyQueue::kPieceBytes};
    Pinning pinning = pin(buffer.data(), CopyQueue::kPieceBytes);
    OwnedEvent crossed = new_event();
    std::optional<CopyQueue::Piece> piece;
  };

  void start(Direction direction, const CopyRange& piece, const Slot& slot) {
    std::byte* buffer = slot.buffer.data();
    if (direction == Direction::ToDevice) {
      stage(buffer, piece.host, piece.bytes);
      check(
          cudaMemcpyAsync(piece.device, buffer, piece.bytes, cudaMemcpyHostToDevice, stream_.get()),
          "uploading");
    } else {
      check(
          cudaMemcpyAsync(buffer, piece.device, piece.bytes, cudaMemcpyDeviceToHost, stream_.get()),
          "downloading");
    }
    check(cudaEventRecord(slot.crossed.get(), stream_.get()), "copying");
  }

  static void complete(Direction direction, const CopyRange& piece, const Slot& slot) {
    check(cudaEventSynchronize(slot.crossed.get()), "copying");
    if (direction == Direction::ToHost) std::memcpy(piece.host, slot.buffer.data(), piece.bytes);
  }

  OwnedStream stream_ = new_stream();
  std::array<Slot, 2> slots_;
};

PinnedRing::PinnedRing(CUcontext context, const Gpu& gpu)
    : context_(context), mailbox_(context, gpu) {}
PinnedRing::~PinnedRing() = default;

// The driver stages a small copy as fast as we could.
void PinnedRing::copy_small(Direction direction, const CopyRange& range) {
  if (direction == Direction::ToHost && mailbox_.fetch(range)) return;
  const bool is_up = direction == Direction::ToDevice;
  std::byte* const to = is_up ? range.device : range.host;
  const std::byte* const from = is_up ? range.host : range.device;
  const cudaMemcpyKind kind = is_up ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
  const char* doing = is_up ? "uploading" : "downloading";
  if (launch_stream() == kDefaultStream)
    return check(cudaMemcpy(to, from, range.bytes, kind), doing);
  check(cudaMemcpyAsync(to, from, range.bytes, kind, stream()), doing);
  // If another library has pinned the host's side, the driver has not yet touched it.
  check(cudaStreamSynchronize(stream()), doing);
}

void PinnedRing::copy(Direction direction, std::span<const CopyRange> ranges,
                      const CopyHooks& hooks) {
  const size_t workers = CopyQueue::useful_workers(ranges);
  if (workers == 0) {
    return copy_in_turn(ranges, hooks,
                        [&](const CopyRange& range) { copy_small(direction, range); });
  }
  check(cudaStreamSynchronize(stream()), "waiting for queued work");
  const std::lock_guard lock(mutex_);
  while (lanes_.size() < workers) lanes_.push_back(std::make_unique<Lane>());
  CopyQueue::run(ranges, hooks, workers, [&](size_t worker, CopyQueue& queue) {
    const ContextScope scope(context_);
    lanes_[worker]->drain(direction, queue);
  });
}

}  // namespace gpuarr::cuda
