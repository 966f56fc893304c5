#pragma once

// Users' streams and events; see Note [Streams]. All of this may wait, so release the GIL.

#include <memory>

#include "array/graph.hpp"

namespace gpuarr {

// Pending arrays that were made on a stream count as its work: whatever waits for it, or marks a
// point in it, queues them first.
class Stream {
 public:
  static std::shared_ptr<Stream> create(Device device);
  static std::shared_ptr<Stream> current(Device device);

  Stream(Graph& graph, StreamId id) : graph_(graph), id_(id) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  Device device() const { return graph_.device(); }
  StreamHandle handle() const { return graph_.pool().handle_of(id_); }

  // Makes it this thread's current one, and returns what `leave` takes.
  StreamId enter() const { return exchange_current_stream(device(), id_); }
  void leave(StreamId former) const { exchange_current_stream(device(), former); }

  void synchronize() const;
  bool is_idle() const;
  void record(Event& event) const;
  void wait_for(Event& event) const { event.hold_back(handle()); }

 private:
  Streams& with_all_queued() const;

  Graph& graph_;
  StreamId id_;
  bool is_held_ = false;
};

// Of this thread's current stream.
StreamHandle current_handle(Device device);

std::unique_ptr<Event> make_event(Device device);

}  // namespace gpuarr
