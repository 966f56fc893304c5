#include "backend/cuda/mailbox.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>

namespace gpuarr::cuda {
namespace {

constexpr size_t kLongestMessage = 16;
// The copy writes each byte once, so it is over when none has this value. A message that contains
// the value merely takes the slow way.
constexpr std::byte kUnwritten{0xA5};
constexpr std::chrono::microseconds kLongestWatch{10};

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

bool Mailbox::fetch(const CopyRange& range) {
  if (range.bytes > kLongestMessage) return false;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return false;
  if (!pinning_) {
    pages_ = HostBuffer(HostBuffer::kOwnPagesFrom);
    pinning_ = pin(pages_.data(), HostBuffer::kOwnPagesFrom);
  }
  const std::span message(pages_.data(), range.bytes);
  std::ranges::fill(message, kUnwritten);
  check(
      cudaMemcpyAsync(message.data(), range.device, range.bytes, cudaMemcpyDeviceToHost, stream()),
      "downloading");
  if (!arrives_soon(message)) check(cudaStreamSynchronize(stream()), "downloading");
  std::memcpy(range.host, message.data(), range.bytes);
  return true;
}

}  // namespace gpuarr::cuda
