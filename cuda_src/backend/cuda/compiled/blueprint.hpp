#pragma once

// Chooses the compiled kernel for a task, and packs its parameter; see Note [Compiled kernels].

#include <array>
#include <optional>
#include <string>
#include <typeinfo>

#include "backend/cuda/compiled/conventions.hpp"
#include "backend/cuda/reduce/strategy.hpp"
#include "backend/producer.hpp"

namespace gpuarr::cuda {

inline constexpr size_t kMaxCompiledRank = 6;

enum class KernelKind : uint8_t { Map, Squares, Rows, Columns, Thin };

// All that a kernel's source depends on. Its members have no padding, since their bytes are a key.
struct Blueprint {
  struct Form {
    KernelKind kind;
    uint8_t rank;
    bool is_narrow;  // whether indices have 32 bits
    uint8_t width;   // of a chunk; for squares, their side
    uint8_t chunks;  // that a thread works on at once
    Chunking chunking;
    uint8_t first_argument;  // the index of its first word; each scalar has two
    uint8_t word_count;
  };

  struct Layout {
    Reading reading;
    bool is_dense;
    std::array<uint8_t, kMaxCompiledRank> strides;  // fastest first; see kUnitStride
  };

  const Program& program;
  const std::type_info* reducer = nullptr;
  Form form{};
  SmallVector<Layout, kMaxOperands> layouts{};  // of the operands that have pointers

  // Into a string that is used again, which saves an allocation at every launch.
  void write_key(std::string& key) const;
};

struct CompiledLaunch {
  // As an aggregate, all of its room would be cleared at every launch.
  explicit CompiledLaunch(const Program& program, const std::type_info* reducer = nullptr)
      : blueprint{program, reducer} {}

  Blueprint blueprint;
  SmallVector<uint64_t, 48> parameter;
  int64_t elements = 0;
  Grid grid{.threads = kMapThreads};
};

// What the host needs to know of a reducer, without its type.
struct ReducerInfo {
  const std::type_info& type;
  Batching batching;
};

// Each gives nothing for a task with too many axes.
std::optional<CompiledLaunch> plan_launch(const ElementwiseTask& task);
std::optional<CompiledLaunch> plan_launch(const Producer& producer, const ReducerInfo& reducer,
                                          const Strategy& strategy);

}  // namespace gpuarr::cuda
