#pragma once

// The part of nvrtc.h that is used, so that the build needs no such header. A test holds these
// declarations to the real ones.

#include <cstddef>

#define GA_FOR_EACH_NVRTC_FUNCTION(X)                                                        \
  X(nvrtcVersion, Result(int*, int*))                                                        \
  X(nvrtcGetErrorString, const char*(Result))                                                \
  X(nvrtcGetNumSupportedArchs, Result(int*))                                                 \
  X(nvrtcGetSupportedArchs, Result(int*))                                                    \
  X(nvrtcCreateProgram,                                                                      \
    Result(Program*, const char*, const char*, int, const char* const*, const char* const*)) \
  X(nvrtcDestroyProgram, Result(Program*))                                                   \
  X(nvrtcAddNameExpression, Result(Program, const char*))                                    \
  X(nvrtcCompileProgram, Result(Program, int, const char* const*))                           \
  X(nvrtcGetLoweredName, Result(Program, const char*, const char**))                         \
  X(nvrtcGetProgramLogSize, Result(Program, std::size_t*))                                   \
  X(nvrtcGetProgramLog, Result(Program, char*))                                              \
  X(nvrtcGetCUBINSize, Result(Program, std::size_t*))                                        \
  X(nvrtcGetCUBIN, Result(Program, char*))                                                   \
  X(nvrtcGetPTXSize, Result(Program, std::size_t*))                                          \
  X(nvrtcGetPTX, Result(Program, char*))

namespace gpuarr::compiler {

struct NvrtcApi {
  enum class Result : int { Success = 0 };
  using Program = struct OpaqueProgram*;

  template <class Signature>
  using Pointer = Signature*;

#define GA_DECLARE(name, signature) Pointer<signature> name = nullptr;
  GA_FOR_EACH_NVRTC_FUNCTION(GA_DECLARE)
#undef GA_DECLARE
};

}  // namespace gpuarr::compiler
