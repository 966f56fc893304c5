#pragma once

// Living inside a Python process without knowing Python.

#include <cxxabi.h>
#include <unistd.h>

#include <exception>

namespace gpuarr {

// Calls code that may take the GIL. While Python exits, it ends any other thread that tries to by
// unwinding its stack, which would abort the process at the first `noexcept`. So the thread sleeps
// here instead until the process is gone. That exception has no object, which UBSan must allow.
// GCC shares that check with the one for alignment, and would bring both back when it inlines this.
template <class Function>
__attribute__((no_sanitize("null", "alignment"))) decltype(auto) call_python(
    const Function& function) {
  try {
    return function();
  } catch (const abi::__forced_unwind&) {
    while (true) ::pause();
  }
}

using Work = void (*)(void* context);
// Runs `work(context)` with the GIL released, whether or not the caller holds it.
using GilReleaser = void (*)(Work work, void* context);

void set_gil_releaser(GilReleaser releaser);

// For callbacks that may wait, and that other libraries call with or without the GIL.
void run_without_gil(Work work, void* context);

// The same for code that may throw.
template <class Function>
void without_gil(const Function& function) {
  std::exception_ptr error;
  auto guarded = [&]() noexcept {
    try {
      function();
    } catch (...) {
      error = std::current_exception();
    }
  };
  run_without_gil([](void* context) { (*static_cast<decltype(guarded)*>(context))(); }, &guarded);
  if (error) std::rethrow_exception(error);
}

}  // namespace gpuarr
