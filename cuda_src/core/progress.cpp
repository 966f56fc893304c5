#include "core/progress.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/embedding.hpp"
#include "core/error.hpp"

namespace gpuarr {
namespace {

// Even a disk moves less than this too quickly to watch.
constexpr size_t kFewestBytes = size_t{32} << 20;
// The last report needs the GIL, whose holder may be waiting for the transfer's locks.
constexpr std::chrono::milliseconds kLongestWaitForLastReport{250};

std::atomic<ProgressHandler> progress_handler{nullptr};
std::atomic<double> interval_seconds{0.1};

std::atomic<uint64_t> interrupts{0};
std::atomic<void (*)(int)> pythons_handler{nullptr};

void note_interrupt(int number) {
  pythons_handler.load()(number);
  ++interrupts;
}

// Python handles signals on the main thread alone. glibc has gettid() only from 2.30.
bool is_main_thread() { return syscall(SYS_gettid) == getpid(); }

// Returns the action to put back, if it was replaced.
std::optional<struct sigaction> chain_interrupt_handler() {
  struct sigaction current {};
  sigaction(SIGINT, nullptr, &current);
  if ((current.sa_flags & SA_SIGINFO) != 0 || current.sa_handler == SIG_DFL ||
      current.sa_handler == SIG_IGN || current.sa_handler == note_interrupt) {
    return std::nullopt;
  }
  pythons_handler = current.sa_handler;
  struct sigaction chained = current;
  chained.sa_handler = note_interrupt;
  sigaction(SIGINT, &chained, nullptr);
  return current;
}

}  // namespace

struct Progress::Shared {
  Shared(const char* activity, size_t total_bytes) : activity(activity), total_bytes(total_bytes) {}

  void report_until_over() {
    const std::chrono::duration<double> interval(interval_seconds);
    std::unique_lock lock(mutex);
    const auto report = [&](bool is_last) {
      lock.unlock();
      const ProgressReport state{reinterpret_cast<uint64_t>(this), activity, done_bytes,
                                 total_bytes, is_last};
      interrupt_raises = call_python([&] { return progress_handler.load()(state); });
      lock.lock();
    };
    while (!changed.wait_for(lock, interval, [this] { return is_over; })) {
      is_on_show = true;
      report(false);
    }
    if (is_on_show) report(true);
    is_on_show = false;
    changed.notify_all();
  }

  const char* activity;
  size_t total_bytes;
  bool hears_interrupts = is_main_thread();
  uint64_t earlier_interrupts = interrupts;
  std::atomic<size_t> done_bytes = 0;
  std::atomic<bool> interrupt_raises = false;

  std::mutex mutex;
  std::condition_variable changed;
  bool is_over = false;
  bool is_on_show = false;
};

void set_progress_handler(ProgressHandler handler) { progress_handler = handler; }

void set_progress_interval(double seconds) { interval_seconds = seconds; }

Progress::Progress(const char* activity, size_t total_bytes) {
  if (total_bytes < kFewestBytes || progress_handler == nullptr) return;
  shared_ = std::make_shared<Shared>(activity, total_bytes);
  std::thread([shared = shared_] { shared->report_until_over(); }).detach();
  if (shared_->hears_interrupts) replaced_ = chain_interrupt_handler();
}

Progress::~Progress() {
  if (replaced_) sigaction(SIGINT, &*replaced_, nullptr);
  if (!shared_) return;
  std::unique_lock lock(shared_->mutex);
  shared_->is_over = true;
  shared_->changed.notify_all();
  shared_->changed.wait_for(lock, kLongestWaitForLastReport, [&] { return !shared_->is_on_show; });
}

void Progress::advance(size_t bytes) const {
  if (!shared_) return;
  shared_->done_bytes += bytes;
  if (shared_->hears_interrupts && shared_->interrupt_raises &&
      interrupts != shared_->earlier_interrupts) {
    fail(ErrorKind::Interrupted, "the transfer was interrupted");
  }
}

}  // namespace gpuarr
