#include "memory/stream_order.hpp"

#include <algorithm>
#include <bit>
#include <exception>
#include <utility>

#include "core/counters.hpp"

namespace gpuarr {
namespace {

StreamId& thread_stream(Device device) {
  thread_local std::array<StreamId, kDeviceSlots> streams{};
  return streams[slot_of(device)];
}

}  // namespace

StreamId current_stream(Device device) { return thread_stream(device); }

StreamId exchange_current_stream(Device device, StreamId stream) noexcept {
  return std::exchange(thread_stream(device), stream);
}

StreamId StreamOrder::acquire() {
  activate();
  Entry& entry =
      *std::ranges::min_element(entries_.begin() + 1, entries_.end(), {}, &Entry::holders);
  if (entry.handle == kDefaultStream) {
    const StreamHandle created = streams_.create();
    streams_.order(kDefaultStream, created);
    entry.handle = created;
    entry.waited[0] = clock_;
  }
  ++entry.holders;
  return &entry - entries_.data();
}

void StreamOrder::before_use(StreamId stream, const UseRecord& record, bool writes) {
  follow(stream, record.writes);
  if (writes) follow(stream, record.reads);
  if (record.lender != 0) streams_.order(record.lender, handle_of(stream));
}

void StreamOrder::follow(StreamId stream, Uses uses) {
  Entry& own = entries_[stream];
  for (uint32_t rest = uses.streams & ~(1U << stream); rest != 0; rest &= rest - 1) {
    const int other = std::countr_zero(rest);
    if (std::min(uses.latest, entries_[other].last_used) <= own.waited[other]) continue;
    streams_.order(entries_[other].handle, own.handle);
    own.waited[other] = clock_;
    increment(Counter::StreamWaits);
  }
}

void StreamOrder::after_use(StreamId stream, UseRecord& record, bool writes) noexcept {
  const Uses use{1U << stream, entries_[stream].last_used = ++clock_};
  if (writes) {
    record.writes = use;
    record.reads = {};
  } else {
    record.reads.add(use);
  }
  try {
    if (record.lender != 0) streams_.order(handle_of(stream), record.lender);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // The next call on the device reports whatever has gone wrong with it.
  }
}

}  // namespace gpuarr
