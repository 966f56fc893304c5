#pragma once

#include <pthread.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

#include "backend/compiler/compiler.hpp"
#include "backend/compiler/disk_cache.hpp"
#include "backend/compiler/nvrtc.hpp"

namespace gpuarr::compiler {

std::shared_ptr<const Job> failed_job(std::string log);

// The jobs, and the thread that serves them in order. That thread takes no other lock and never
// the GIL, so waiting for it is safe under any.
class Queue {
 public:
  bool is_open() const { return why_closed_ == nullptr; }
  const char* why_closed() const { return why_closed_; }

  // These do what their namesakes in compiler.hpp promise.
  std::shared_ptr<const Job> submit(const Nvrtc& nvrtc, Source source, int architecture);
  void wait_for(const Job& job);
  void wait_for_all();
  void set_cache_folder(std::string folder);
  void stop();

  // See Note [Forking while compiling]. `may_compile` requires that no job was ever queued.
  void before_fork();
  void after_fork_in_parent();
  void after_fork_in_child(bool may_compile);

 private:
  struct Request {
    const Nvrtc* nvrtc;
    Source source;
    int architecture;
    std::string cache_folder;
    std::shared_ptr<Job> job;
  };

  void serve();
  void fulfil(Request& request);
  void fail_waiting_requests();

  std::atomic<const char*> why_closed_ = nullptr;  // set under the mutex
  DiskCache cache_;                                // the thread's own

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Request> requests_;
  std::weak_ptr<const Job> last_job_;
  std::string cache_folder_;
  std::optional<pthread_t> thread_;
  bool is_working_ = false;
  int waiting_forks_ = 0;
};

}  // namespace gpuarr::compiler
