#pragma once

// Note [Streams]
// Each thread has a current stream on each device. Every block remembers which streams wrote and
// read it last, and when. Before a use, the current stream is made to wait for the writer, and
// before a write for the readers too, unless it has waited for them since. A freed block leaves
// its record with its segment, whose next block starts with it. Segments stay with one stream, so
// that unrelated streams never come to wait for each other through them.
//
// Nothing is recorded until a second stream exists, which starts by waiting for the default one.

#include <array>
#include <atomic>

#include "backend/streams.hpp"
#include "core/device.hpp"

namespace gpuarr {

// One of a device's own streams. Zero is the default one.
using StreamId = uint8_t;

inline constexpr int kStreamCount = 32;

StreamId current_stream(Device device);
// Returns the one before.
StreamId exchange_current_stream(Device device, StreamId stream) noexcept;

class StreamScope {
 public:
  StreamScope(Device device, StreamId stream)
      : device_(device), former_(exchange_current_stream(device, stream)) {}
  StreamScope(const StreamScope&) = delete;
  StreamScope& operator=(const StreamScope&) = delete;
  ~StreamScope() { exchange_current_stream(device_, former_); }

 private:
  Device device_;
  StreamId former_;
};

// Work that may still be queued.
struct Uses {
  uint32_t streams = 0;  // a bit for each
  uint64_t latest = 0;   // on the StreamOrder's clock

  void add(Uses others) {
    streams |= others.streams;
    latest = greater(latest, others.latest);
  }
};

struct UseRecord {
  Uses writes;
  Uses reads;  // since then
  // Another library's stream, which each use must follow and then hold back. Zero if none.
  StreamHandle lender = 0;
};

// One device's streams. The pool's lock guards all but `is_active` and `handle_of`.
class StreamOrder {
 public:
  explicit StreamOrder(Streams& streams) : streams_(streams) {}

  bool is_active() const { return is_active_; }
  void activate() { is_active_ = true; }

  // A stream that nobody else has, or else the least shared.
  StreamId acquire();
  void release(StreamId stream) noexcept { --entries_[stream].holders; }
  StreamHandle handle_of(StreamId stream) const { return entries_[stream].handle; }

  void before_use(StreamId stream, const UseRecord& record, bool writes);
  // Once the work is queued.
  void after_use(StreamId stream, UseRecord& record, bool writes) noexcept;

 private:
  struct Entry {
    StreamHandle handle = kDefaultStream;  // until it is created
    int holders = 0;
    uint64_t last_used = 0;
    std::array<uint64_t, kStreamCount> waited{};  // when it last did, for each of the others
  };

  void follow(StreamId stream, Uses uses);

  Streams& streams_;
  std::array<Entry, kStreamCount> entries_;
  uint64_t clock_ = 0;
  std::atomic<bool> is_active_ = false;
};

}  // namespace gpuarr
