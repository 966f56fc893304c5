#pragma once

#include "backend/cuda/driver.hpp"
#include "backend/streams.hpp"

namespace gpuarr::cuda {

class GpuStreams final : public Streams {
 public:
  explicit GpuStreams(CUcontext context) : context_(context) {}

  StreamHandle create() override;
  std::unique_ptr<Event> make_event() override;

  void order(StreamHandle first, StreamHandle second) override;
  void wait_for(StreamHandle stream) override;
  bool is_idle(StreamHandle stream) override;

 private:
  CUcontext context_;
};

}  // namespace gpuarr::cuda
