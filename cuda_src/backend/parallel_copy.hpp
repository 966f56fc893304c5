#pragma once

// Shares a copy out among threads. One core moves about 10 GB/s, and far less into new pages, so it
// takes several to fill the link to a GPU.

#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>

#include "backend/backend.hpp"
#include "backend/host_pages.hpp"

namespace gpuarr {

class CopyQueue {
 public:
  // Pieces end on huge pages of the host, so that no two threads fault on the same one.
  static constexpr size_t kPieceBytes = HostPages::kHugePageBytes;
  static constexpr size_t kMaxWorkers = 16;

  struct Piece : CopyRange {
    size_t range;
  };

  // Copies every piece that it can take. Runs on a thread of its own.
  using Worker = std::function<void(size_t worker, CopyQueue& queue)>;

  // How many threads the ranges can keep busy; 0 if the caller is quicker on its own.
  static size_t useful_workers(std::span<const CopyRange> ranges);

  // Returns, or throws the first error, once every worker has stopped.
  static void run(std::span<const CopyRange> ranges, const CopyHooks& hooks, size_t workers,
                  const Worker& work);

  // Waits for the next piece's range to be ready. Gives nothing at the end or after an error.
  std::optional<Piece> take();
  // Throws if the user has interrupted the copy.
  void finish(const Piece& piece);

 private:
  CopyQueue(std::span<const CopyRange> ranges, const Progress* progress);

  void feed(const CopyHooks& hooks);
  void cancel(std::exception_ptr error);

  std::span<const CopyRange> ranges_;
  const Progress* progress_;
  std::mutex mutex_;
  std::condition_variable range_ready_;
  std::condition_variable range_copied_;
  std::vector<size_t> bytes_left_;
  size_t ready_ranges_ = 0;
  size_t next_range_ = 0;
  size_t next_offset_ = 0;
  std::exception_ptr error_;
};

// The same contract on the calling thread alone. `copy` must have finished when it returns.
void copy_in_turn(std::span<const CopyRange> ranges, const CopyHooks& hooks,
                  const std::function<void(const CopyRange&)>& copy);

}  // namespace gpuarr
