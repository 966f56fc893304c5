#include "backend/streams.hpp"

namespace gpuarr {
namespace {

thread_local StreamHandle thread_stream = kDefaultStream;

}  // namespace

StreamHandle launch_stream() { return thread_stream; }

void set_launch_stream(StreamHandle stream) noexcept { thread_stream = stream; }

}  // namespace gpuarr
