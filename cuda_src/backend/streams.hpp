#pragma once

// A device's queues of work; see Note [Streams]. The CPU's are always idle.

#include <memory>

#include "core/portable.hpp"

namespace gpuarr {

// A cudaStream_t, ours or another library's, as DLPack numbers them.
using StreamHandle = uint64_t;

// CUDA's legacy default stream.
inline constexpr StreamHandle kDefaultStream = 1;

// A point in a stream. It counts as reached until it is first recorded.
class Event {
 public:
  virtual ~Event() = default;

  // Moves it to the end of what is queued on the stream.
  virtual void record(StreamHandle stream) = 0;
  // Makes the stream's later work wait for it.
  virtual void hold_back(StreamHandle stream) = 0;
  virtual void wait() = 0;
  virtual bool is_reached() = 0;
  // Both must be of one device, and have been recorded and reached.
  virtual double seconds_since(Event& earlier) = 0;
};

class Streams {
 public:
  // It lives as long as the process, and does not wait for the default stream by itself.
  virtual StreamHandle create() = 0;
  virtual std::unique_ptr<Event> make_event() = 0;

  // Makes later work on `second` wait for what is queued on `first`.
  virtual void order(StreamHandle first, StreamHandle second) = 0;
  virtual void wait_for(StreamHandle stream) = 0;
  virtual bool is_idle(StreamHandle stream) = 0;

 protected:
  ~Streams() = default;
};

// Where back ends queue this thread's work. An Access sets it; outside one it is the default.
StreamHandle launch_stream();
void set_launch_stream(StreamHandle stream) noexcept;

}  // namespace gpuarr
