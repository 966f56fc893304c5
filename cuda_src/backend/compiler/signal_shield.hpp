#pragma once

// Note [NVRTC and signals]
// During its first compilation NVRTC calls `signal` to take over SIGINT and SIGTERM for the whole
// process, and its handler exits. So Ctrl-C would end a notebook's kernel, whichever signals the
// compiling thread blocks. It then puts the old handlers back with SA_RESTART, after which Ctrl-C
// no longer interrupts a blocking read. No option turns this off, so the library's import of
// `signal` is pointed at a stand-in.

#include <link.h>

namespace gpuarr::compiler {

// While one lives, NVRTC cannot change signal handlers from this thread. Other threads' use of the
// same library, such as PyTorch's, is left as it is.
class SignalShield {
 public:
  // Must precede the library's first compilation.
  static void install(const link_map& library);

  SignalShield();
  SignalShield(const SignalShield&) = delete;
  SignalShield& operator=(const SignalShield&) = delete;
  ~SignalShield();
};

}  // namespace gpuarr::compiler
