#include "backend/cuda/mailbox.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>

#include "backend/cuda/early_launch.cuh"
#include "backend/cuda/early_launch.hpp"

namespace gpuarr::cuda {
namespace {

constexpr size_t kLongestMessage = 16;
// `post` writes each byte once, so it is over when none has this value. A message that contains
// the value merely takes the slow way.
constexpr std::byte kUnwritten{0xA5};
constexpr std::chrono::microseconds kLongestWatch{10};

__global__ void post(const std::byte* source, std::byte* message) {
  await_earlier_kernels();
  message[threadIdx.x] = *static_cast<const volatile std::byte*>(source + threadIdx.x);
}

bool arrives_soon(std::span<std::byte> message) {
  const auto is_written = [](std::byte& byte) {
    return std::atomic_ref(byte).load(std::memory_order_acquire) != kUnwritten;
  };
  const auto deadline = std::chrono::steady_clock::now() + kLongestWatch;
  while (!std::ranges::all_of(message, is_written)) {
    if (std::chrono::steady_clock::now() > deadline) return false;
  }
  return true;
}

}  // namespace

// The kernel is loaded now, since a full card would have no room for it.
Mailbox::Mailbox(CUcontext context, const Gpu& gpu) : gpu_(gpu) {
  const ContextScope scope(context);
  post_ = function_of(reinterpret_cast<const void*>(post));
}

bool Mailbox::fetch(const CopyRange& range) {
  if (range.bytes == 0 || range.bytes > kLongestMessage) return false;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return false;
  if (!pinning_) {
    pages_ = HostBuffer(HostBuffer::kOwnPagesFrom);
    Pinning pinning = pin(pages_.data(), HostBuffer::kOwnPagesFrom);
    check(cudaHostGetDevicePointer(&as_the_gpu_sees_it_, pages_.data(), 0), "pinning host memory");
    pinning_ = std::move(pinning);
  }
  const std::span message(pages_.data(), range.bytes);
  std::ranges::fill(message, kUnwritten);
  queue_uncounted(post_, {1, static_cast<int>(range.bytes)}, gpu_,
                  {&range.device, &as_the_gpu_sees_it_});
  if (!arrives_soon(message)) check(cudaStreamSynchronize(stream()), "downloading");
  std::memcpy(range.host, message.data(), range.bytes);
  return true;
}

}  // namespace gpuarr::cuda
