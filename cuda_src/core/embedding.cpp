#include "core/embedding.hpp"

#include <atomic>

namespace gpuarr {
namespace {

std::atomic<GilReleaser> gil_releaser{[](Work work, void* context) { work(context); }};

}  // namespace

void set_gil_releaser(GilReleaser releaser) { gil_releaser = releaser; }

void run_without_gil(Work work, void* context) {
  call_python([=] { gil_releaser.load()(work, context); });
}

}  // namespace gpuarr
