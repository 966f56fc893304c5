#include "backend/parallel_copy.hpp"

#include <sched.h>

#include <algorithm>
#include <thread>

#include "core/progress.hpp"

namespace gpuarr {
namespace {

// Starting a thread costs about as much as copying half a piece.
constexpr size_t kMinBytesPerWorker = 2 * CopyQueue::kPieceBytes;

// Cluster jobs are often confined to a few of the machine's cores.
size_t usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) == 0) return CPU_COUNT(&cores);
  return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace

size_t CopyQueue::useful_workers(std::span<const CopyRange> ranges) {
  size_t bytes = 0;
  for (const CopyRange& range : ranges) bytes += range.bytes;
  if (bytes < 2 * kMinBytesPerWorker) return 0;
  return std::min({bytes / kMinBytesPerWorker, usable_cores(), kMaxWorkers});
}

CopyQueue::CopyQueue(std::span<const CopyRange> ranges, const Progress* progress)
    : ranges_(ranges), progress_(progress) {
  for (const CopyRange& range : ranges) bytes_left_.push_back(range.bytes);
}

void CopyQueue::run(std::span<const CopyRange> ranges, const CopyHooks& hooks, size_t workers,
                    const Worker& work) {
  CopyQueue queue(ranges, hooks.progress);
  const auto guarded = [&queue](const auto& action) {
    try {
      action();
    } catch (...) {
      queue.cancel(std::current_exception());
    }
  };
  std::vector<std::jthread> threads;
  guarded([&] {
    for (size_t worker = 0; worker < workers; ++worker) {
      threads.emplace_back([&, worker] { guarded([&] { work(worker, queue); }); });
    }
    queue.feed(hooks);
  });
  threads.clear();
  if (queue.error_) std::rethrow_exception(queue.error_);
}

void CopyQueue::feed(const CopyHooks& hooks) {
  for (size_t range = 0; range < ranges_.size(); ++range) {
    if (hooks.before) hooks.before(range);
    const std::lock_guard lock(mutex_);
    if (error_) return;
    ++ready_ranges_;
    range_ready_.notify_all();
  }
  for (size_t range = 0; hooks.after && range < ranges_.size(); ++range) {
    {
      std::unique_lock lock(mutex_);
      range_copied_.wait(lock, [&] { return error_ || bytes_left_[range] == 0; });
      if (error_) return;
    }
    hooks.after(range);
  }
}

std::optional<CopyQueue::Piece> CopyQueue::take() {
  std::unique_lock lock(mutex_);
  const auto over = [&] { return error_ || next_range_ == ranges_.size(); };
  range_ready_.wait(lock, [&] { return over() || next_range_ < ready_ranges_; });
  if (over()) return std::nullopt;

  const CopyRange& range = ranges_[next_range_];
  std::byte* host = range.host + next_offset_;
  const size_t to_boundary = kPieceBytes - reinterpret_cast<size_t>(host) % kPieceBytes;
  const size_t bytes = std::min(to_boundary, range.bytes - next_offset_);
  const Piece piece{{range.device + next_offset_, host, bytes}, next_range_};
  next_offset_ += bytes;
  if (next_offset_ == range.bytes) {
    ++next_range_;
    next_offset_ = 0;
  }
  return piece;
}

void CopyQueue::finish(const Piece& piece) {
  if (progress_ != nullptr) progress_->advance(piece.bytes);
  const std::lock_guard lock(mutex_);
  bytes_left_[piece.range] -= piece.bytes;
  if (bytes_left_[piece.range] == 0) range_copied_.notify_one();
}

void CopyQueue::cancel(std::exception_ptr error) {
  const std::lock_guard lock(mutex_);
  if (!error_) error_ = std::move(error);
  range_ready_.notify_all();
  range_copied_.notify_all();
}

void copy_in_turn(std::span<const CopyRange> ranges, const CopyHooks& hooks,
                  const std::function<void(const CopyRange&)>& copy) {
  for (size_t range = 0; range < ranges.size(); ++range) {
    if (hooks.before) hooks.before(range);
    copy(ranges[range]);
    if (hooks.progress != nullptr) hooks.progress->advance(ranges[range].bytes);
    if (hooks.after) hooks.after(range);
  }
}

}  // namespace gpuarr
