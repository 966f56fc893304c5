#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>

#include "backend/compiler/compiler.hpp"
#include "backend/cuda/compiled/blueprint.hpp"
#include "backend/cuda/driver.hpp"

namespace gpuarr::cuda {

// One GPU's compiled kernels, and the choice of which programs deserve one. Each method queues the
// task if its kernel is there, and otherwise returns false. It waits for one
// only if it is told to, if it must, or if that is quicker. The context must be current. Kernels
// stay loaded.
class CompiledKernels {
 public:
  CompiledKernels(int architecture, const Gpu& gpu) : architecture_(architecture), gpu_(gpu) {}

  bool run(const ElementwiseTask& task);
  // `reducer` and `sink` point to the kernel's parameters of those names.
  bool reduce(const Producer& producer, const ReducerInfo& info, const Strategy& strategy,
              const void* reducer, const void* sink);

 private:
  struct Entry {
    int64_t interpreted = 0;  // elements so far
    std::shared_ptr<const compiler::Job> job;
    CUfunction function = nullptr;
    bool has_failed = false;
  };

  // For a program that has no interpreter, over more axes than a kernel walks.
  bool run_in_layers(const ElementwiseTask& task);
  CUfunction find(const CompiledLaunch& launch);
  void forget_cold_programs();
  static void load(Entry& entry);

  int architecture_;
  const Gpu& gpu_;
  std::mutex mutex_;
  std::string key_;
  std::unordered_map<std::string, Entry> entries_;
  size_t kept_entries_ = 0;  // after cold ones were last forgotten
};

}  // namespace gpuarr::cuda
