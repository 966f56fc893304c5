#include "backend/compiler/compiler.hpp"

#include <pthread.h>

#include "backend/backend.hpp"
#include "backend/compiler/nvrtc.hpp"
#include "backend/compiler/queue.hpp"
#include "core/embedding.hpp"
#include "core/error.hpp"

namespace gpuarr::compiler {
namespace {

std::atomic<Mode> current_mode{Mode::Off};  // until the settings are read
std::atomic<NvrtcFinder> nvrtc_finder{nullptr};
std::atomic<bool> has_begun_loading{false};
std::atomic<bool> is_postponed{false};

// Neither is ever destroyed, since other threads may outlive static objects.
std::atomic<const NvrtcSearch*> finished_search{nullptr};
Queue* queue = nullptr;

// Note [Forking while compiling]
// A fork waits for the running job, or else the child would inherit NVRTC's locks held, and hang in
// its exit handlers. A thread that waits for a job may hold other locks that a fork takes, so the
// fork must get those first, while jobs still run. Handlers run in the reverse order of their
// registration, hence this one comes ahead of every static initialiser.
[[gnu::constructor(101)]] void create_queue() {
  queue = new Queue;
  pthread_atfork([] { queue->before_fork(); }, [] { queue->after_fork_in_parent(); },
                 // A child forked before NVRTC was loaded is as good as a new process.
                 [] { queue->after_fork_in_child(/*may_compile=*/!has_begun_loading); });
}

// Takes no lock, since the finder takes the GIL. Threads that race here load the same library.
const NvrtcSearch& search() {
  if (const NvrtcSearch* finished = finished_search) return *finished;
  const int version = cuda_status().runtime_version;
  has_begun_loading = true;
  std::vector<std::string> candidates;
  const NvrtcFinder finder = nvrtc_finder;
  if (finder != nullptr && call_python([&] { return finder(version / 1000, candidates); }) != 0) {
    throw Error(ErrorKind::AlreadyRaised, "the search for NVRTC was interrupted");
  }
  const auto* ours = new NvrtcSearch(load_nvrtc(candidates, version));
  const NvrtcSearch* earlier = nullptr;
  if (finished_search.compare_exchange_strong(earlier, ours)) return *ours;
  delete ours;
  return *earlier;
}

const Nvrtc* loaded_nvrtc() {
  const NvrtcSearch* finished = finished_search;
  return finished != nullptr && finished->nvrtc ? &*finished->nvrtc : nullptr;
}

}  // namespace

Mode mode() { return current_mode; }

void set_mode(Mode mode) { current_mode = mode; }

void prepare() {
  if (!queue->is_open()) return;
  is_postponed = true;
  if (mode() == Mode::Off) return;
  const NvrtcSearch& found = search();
  is_postponed = false;
  if (static std::atomic<bool> warned{false}; !found.nvrtc && !warned.exchange(true)) {
    warn(WarningKind::User,
         concat("gpuarr cannot compile kernels, so work on large arrays is slower: ", found.problem,
                ". Set GPUARR_JIT=off to do without them and without this warning."));
  }
}

void prepare_if_postponed() {
  if (is_postponed) prepare();
}

bool is_available() { return loaded_nvrtc() != nullptr && queue->is_open(); }

std::shared_ptr<const Job> submit(Source source, int architecture) {
  if (const Nvrtc* nvrtc = loaded_nvrtc()) {
    return queue->submit(*nvrtc, std::move(source), architecture);
  }
  const NvrtcSearch* finished = finished_search;
  return failed_job(finished != nullptr ? finished->problem : "NVRTC has not been loaded");
}

std::shared_ptr<const Job> compile_now(Source source, int architecture) {
  std::shared_ptr<const Job> job = submit(std::move(source), architecture);
  wait_for(*job);
  if (job->state == Job::State::Failed) fail(ErrorKind::Runtime, job->log);
  return job;
}

void wait_for(const Job& job) { queue->wait_for(job); }

void wait_for_all() { queue->wait_for_all(); }

void set_cache_folder(std::string folder) { queue->set_cache_folder(std::move(folder)); }

void stop() { queue->stop(); }

void set_nvrtc_finder(NvrtcFinder finder) { nvrtc_finder = finder; }

NvrtcStatus nvrtc_status() {
  if (!queue->is_open()) return {queue->why_closed(), {}, 0};
  const NvrtcSearch& found = search();
  if (!found.nvrtc) return {found.problem, {}, 0};
  return {{}, found.nvrtc->path, found.nvrtc->version};
}

}  // namespace gpuarr::compiler
