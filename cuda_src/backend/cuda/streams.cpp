#include "backend/cuda/streams.hpp"

#include "backend/cuda/handles.hpp"

namespace gpuarr::cuda {
namespace {

bool has_finished(cudaError_t status) {
  if (status == cudaErrorNotReady) return false;
  check(status, "looking at queued work");
  return true;
}

class GpuEvent final : public Event {
 public:
  explicit GpuEvent(CUcontext context) : context_(context) {
    const ContextScope scope(context_);
    event_ = new_event(cudaEventDefault);
  }
  GpuEvent(const GpuEvent&) = delete;
  GpuEvent& operator=(const GpuEvent&) = delete;
  ~GpuEvent() override {
    if (is_forked_child()) std::ignore = event_.release();
  }

  void record(StreamHandle stream) override {
    const ContextScope scope(context_);
    check(cudaEventRecord(event_.get(), as_stream(stream)), "recording an event");
  }

  void hold_back(StreamHandle stream) override {
    const ContextScope scope(context_);
    check(cudaStreamWaitEvent(as_stream(stream), event_.get()), "ordering streams");
  }

  void wait() override {
    const ContextScope scope(context_);
    check(cudaEventSynchronize(event_.get()), "waiting for an event");
  }

  bool is_reached() override {
    const ContextScope scope(context_);
    return has_finished(cudaEventQuery(event_.get()));
  }

  double seconds_since(Event& earlier) override {
    const ContextScope scope(context_);
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, dynamic_cast<GpuEvent&>(earlier).event_.get(),
                               event_.get()),
          "timing events");
    return milliseconds / 1000.0;
  }

 private:
  CUcontext context_;
  OwnedEvent event_;
};

}  // namespace

StreamHandle GpuStreams::create() {
  const ContextScope scope(context_);
  return std::bit_cast<StreamHandle>(new_stream().release());
}

std::unique_ptr<Event> GpuStreams::make_event() { return std::make_unique<GpuEvent>(context_); }

void GpuStreams::order(StreamHandle first, StreamHandle second) {
  if (first == second) return;
  const ContextScope scope(context_);
  const OwnedEvent queued = new_event();
  check(cudaEventRecord(queued.get(), as_stream(first)), "ordering streams");
  check(cudaStreamWaitEvent(as_stream(second), queued.get()), "ordering streams");
}

void GpuStreams::wait_for(StreamHandle stream) {
  const ContextScope scope(context_);
  check(cudaStreamSynchronize(as_stream(stream)), "waiting for queued work");
}

bool GpuStreams::is_idle(StreamHandle stream) {
  const ContextScope scope(context_);
  return has_finished(cudaStreamQuery(as_stream(stream)));
}

}  // namespace gpuarr::cuda
