#pragma once

// Loads NVRTC, for the life of the process.

#include <optional>
#include <string>
#include <vector>

#include "backend/compiler/nvrtc_api.hpp"

namespace gpuarr::compiler {

struct Nvrtc : NvrtcApi {
  std::string path;
  int version = 0;                 // as CUDA counts: 12090 is 12.9
  std::size_t file_bytes = 0;      // tells apart the patch releases, which `version` does not
  std::vector<int> architectures;  // in rising order
};

struct NvrtcSearch {
  std::optional<Nvrtc> nvrtc;
  std::string problem;  // why there is none, and how to get one
};

// The command that installs the release whose functions round as those of that CUDA's nvcc do.
std::string nvrtc_advice(int cuda_version);

// Takes the first candidate that works and has CUDA's major version; 0 stands for any with C++20.
NvrtcSearch load_nvrtc(const std::vector<std::string>& candidates, int cuda_version);

}  // namespace gpuarr::compiler
