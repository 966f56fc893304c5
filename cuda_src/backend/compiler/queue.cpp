#include "backend/compiler/queue.hpp"

#include <csignal>

#include "backend/compiler/compilation.hpp"
#include "core/error.hpp"

namespace gpuarr::compiler {
namespace {

// NVRTC recurses deeply, and a thread gets only 2 MiB where `ulimit -s` is unlimited, as it is on
// many clusters. Pages that are never touched cost nothing.
constexpr size_t kStackBytes = 64 << 20;

// Signals must reach the threads that Python interrupts with them, so this one blocks all but its
// own faults.
std::optional<pthread_t> start_thread(void* (*run)(void*), void* argument) {
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int fault : {SIGBUS, SIGFPE, SIGILL, SIGSEGV}) sigdelset(&blocked, fault);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);

  sigset_t previous;
  pthread_t thread{};
  pthread_sigmask(SIG_SETMASK, &blocked, &previous);
  const int error = pthread_create(&thread, &attributes, run, argument);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  pthread_attr_destroy(&attributes);
  if (error != 0) return std::nullopt;
  pthread_setname_np(thread, "gpuarr-compiler");
  return thread;
}

void mark_failed(Job& job, std::string log) {
  job.log = std::move(log);
  job.state = Job::State::Failed;
}

}  // namespace

std::shared_ptr<const Job> failed_job(std::string log) {
  auto job = std::make_shared<Job>();
  mark_failed(*job, std::move(log));
  return job;
}

std::shared_ptr<const Job> Queue::submit(const Nvrtc& nvrtc, Source source, int architecture) {
  const std::lock_guard lock(mutex_);
  if (!is_open()) return failed_job(why_closed());
  if (!thread_) {
    const auto run = [](void* queue) -> void* {
      static_cast<Queue*>(queue)->serve();
      return nullptr;
    };
    thread_ = start_thread(run, this);
    if (!thread_) return failed_job("cannot start the thread that compiles kernels");
  }
  auto job = std::make_shared<Job>();
  requests_.push_back({&nvrtc, std::move(source), architecture, cache_folder_, job});
  last_job_ = job;
  changed_.notify_all();
  return job;
}

void Queue::wait_for(const Job& job) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return job.state != Job::State::Queued; });
}

void Queue::wait_for_all() {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const Job> last = last_job_.lock();
  lock.unlock();
  if (last) wait_for(*last);
}

void Queue::set_cache_folder(std::string folder) {
  const std::lock_guard lock(mutex_);
  cache_folder_ = std::move(folder);
}

void Queue::stop() {
  std::unique_lock lock(mutex_);
  if (!is_open()) return;
  why_closed_ = "kernels are not compiled once the process is exiting";
  const std::optional<pthread_t> thread = thread_;
  changed_.notify_all();
  lock.unlock();
  if (thread) pthread_join(*thread, nullptr);
}

void Queue::before_fork() {
  std::unique_lock lock(mutex_);
  ++waiting_forks_;
  changed_.wait(lock, [&] { return !is_working_; });
  lock.release();
}

void Queue::after_fork_in_parent() {
  --waiting_forks_;
  changed_.notify_all();
  mutex_.unlock();
}

void Queue::after_fork_in_child(bool may_compile) {
  // The old one counts waiters that the child does not have, and would wait for them to wake.
  std::construct_at(&changed_);
  waiting_forks_ = 0;
  if (!may_compile) {
    why_closed_ = "kernels are not compiled in a forked process";
    fail_waiting_requests();
  }
  mutex_.unlock();
}

void Queue::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return !is_open() || (!requests_.empty() && waiting_forks_ == 0); });
    if (!is_open()) break;
    Request request = std::move(requests_.front());
    requests_.pop_front();
    is_working_ = true;
    lock.unlock();
    fulfil(request);
    lock.lock();
    is_working_ = false;
    changed_.notify_all();
  }
  fail_waiting_requests();
  changed_.notify_all();
}

void Queue::fulfil(Request& request) {
  Job& job = *request.job;
  try {
    if (cache_.root() != request.cache_folder) cache_ = DiskCache(request.cache_folder);
    const Compilation compilation(*request.nvrtc, std::move(request.source), request.architecture);
    const std::string key = compilation.key();
    std::optional<Kernel> kernel = compilation.reads_files() ? std::nullopt : cache_.load(key);
    if (!kernel) {
      kernel = compilation.run();
      if (!compilation.reads_files()) cache_.store(key, *kernel);
    }
    {
      const std::lock_guard lock(mutex_);
      job.image = std::move(kernel->image);
      job.symbol = std::move(kernel->symbol);
      job.state = Job::State::Ready;
      changed_.notify_all();
    }
    cache_.trim_if_due();  // last, so that nobody waits for it
  } catch (const std::exception& error) {
    if (job.state == Job::State::Queued) mark_failed(job, error.what());
  }
}

void Queue::fail_waiting_requests() {
  for (const Request& request : requests_) mark_failed(*request.job, why_closed());
  requests_.clear();
}

}  // namespace gpuarr::compiler
