#include "array/streams.hpp"

namespace gpuarr {

std::shared_ptr<Stream> Stream::create(Device device) {
  auto stream = std::make_shared<Stream>(graph_for(device), 0);
  stream->id_ = stream->graph_.pool().acquire_stream();
  stream->is_held_ = true;
  return stream;
}

std::shared_ptr<Stream> Stream::current(Device device) {
  return std::make_shared<Stream>(graph_for(device), current_stream(device));
}

Stream::~Stream() {
  if (is_held_) graph_.pool().release_stream(id_);
}

Streams& Stream::with_all_queued() const {
  graph_.evaluate_all(/*with_shelved=*/true, id_);
  return graph_.pool().backend().streams();
}

void Stream::synchronize() const { with_all_queued().wait_for(handle()); }

bool Stream::is_idle() const { return with_all_queued().is_idle(handle()); }

void Stream::record(Event& event) const {
  with_all_queued();
  event.record(handle());
}

StreamHandle current_handle(Device device) {
  const StreamId stream = current_stream(device);
  return stream == 0 ? kDefaultStream : graph_for(device).pool().handle_of(stream);
}

std::unique_ptr<Event> make_event(Device device) {
  return graph_for(device).pool().backend().streams().make_event();
}

}  // namespace gpuarr
