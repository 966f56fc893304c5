#pragma once

// Turns generated CUDA source into machine code, off the calling thread. It needs no GPU, no driver
// and no toolkit headers. Everything here is safe from any thread.

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/portable.hpp"

namespace gpuarr::compiler {

enum class Mode : uint8_t {
  Background,  // compile what proves large or hot, and interpret meanwhile
  Wait,        // compile everything, and wait for it
  Off,
};

Mode mode();
void set_mode(Mode mode);

struct Source {
  std::string text;   // may include the portable headers, by their paths under cuda_src/
  std::string entry;  // the kernel, as a C++ expression such as "gpuarr::cuda::map<Program, 4>"
  // For a user's whole source: NVRTC's options, in place of those that fix gpuarr's rounding.
  std::optional<std::vector<std::string>> options{};
};

struct Job {
  enum class State : uint8_t { Queued, Ready, Failed };

  // The other members may be read once this has left Queued.
  std::atomic<State> state = State::Queued;
  std::string image;   // what cuModuleLoadData takes
  std::string symbol;  // the entry's name in it
  std::string log;     // why it failed
};

// Finds NVRTC, and warns once if it cannot. The first call runs Python code and may throw, so hold
// no lock. With the mode Off, the work is left to a later call.
void prepare();

// Calls `prepare` if an earlier call did not get to its end, as when the mode was Off.
void prepare_if_postponed();

// Whether `submit` can succeed: NVRTC was found, and the process is neither forked nor exiting.
bool is_available();

// Queues the source for a card of `architecture`, such as 90. Touches neither the disk nor Python.
std::shared_ptr<const Job> submit(Source source, int architecture);

// Waits for the job, and throws with its log if it fails. NVRTC must have been looked for.
std::shared_ptr<const Job> compile_now(Source source, int architecture);

// Each returns when the job, or every job so far, has left Queued.
void wait_for(const Job& job);
void wait_for_all();

// Where the jobs submitted from now on are kept on disk: an absolute path, or empty for nowhere.
void set_cache_folder(std::string folder);

// Finishes the running job, fails the others and all later ones, and joins the thread. For Python's
// `atexit`: by the time that static destructors run, NVRTC's own are pulling it apart.
void stop();

// Lists what to try with dlopen, best first, for a CUDA major version or for 0, which is any.
// Returns -1 if it has set a Python exception.
using NvrtcFinder = int (*)(int major, std::vector<std::string>& candidates);

void set_nvrtc_finder(NvrtcFinder finder);

struct NvrtcStatus {
  std::string problem;  // why it cannot be used; empty otherwise
  std::string path;
  int version = 0;  // as CUDA counts: 12090 is 12.9
};

// Finds NVRTC as `prepare` does, but in any mode and without a warning.
NvrtcStatus nvrtc_status();

}  // namespace gpuarr::compiler
