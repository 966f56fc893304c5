#include "backend/cuda/compiled/kernels.hpp"

#include "backend/cuda/compiled/source.hpp"
#include "backend/cuda/early_launch.hpp"
#include "core/error.hpp"

namespace gpuarr::cuda {
namespace {

// A program is compiled once it has been interpreted over this many elements: at once if it is
// large, and after 64 calls if it is small. Below that the interpreter loses some microseconds.
constexpr int64_t kElementsBeforeCompiling = int64_t{1} << 20;
constexpr int64_t kElementsPerCall = kElementsBeforeCompiling / 64;

// Tile by tile, a reduction this large keeps one block busy at a time, and by estimate takes longer
// than compiling its kernel does.
constexpr int64_t kElementsWorthWaitingFor = int64_t{1} << 32;

constexpr size_t kMostColdPrograms = 4096;

bool may_compile(const Program& program) {
  return program.calls_formula || compiler::mode() != compiler::Mode::Off;
}

void report(const std::string& problem) {
  if (static std::atomic<bool> reported{false}; reported.exchange(true)) return;
  warn_later(
      concat("gpuarr could not compile a kernel, and interprets it instead, which is slower "
             "but gives the same results: ",
             problem));
}

}  // namespace

bool CompiledKernels::run(const ElementwiseTask& task) {
  if (!may_compile(task.program)) return false;
  const std::optional<CompiledLaunch> launch = plan_launch(task);
  if (!launch && task.program.calls_formula) return run_in_layers(task);
  CUfunction function = launch ? find(*launch) : nullptr;
  if (!launch || function == nullptr) return false;
  queue(function, launch->grid, gpu_, {launch->parameter.data()});
  return true;
}

bool CompiledKernels::run_in_layers(const ElementwiseTask& task) {
  const Dims shape(task.plan.shape.begin() + 1, task.plan.shape.end());
  IterationPlan layer{shape, StrideTable(shape.size())};
  Dims strides(shape.size());
  for (size_t i = 0; i < task.operands.size(); ++i) {
    for (size_t axis = 0; axis < shape.size(); ++axis)
      strides[axis] = task.plan.strides.at(i, axis + 1);
    layer.strides.add(shape, strides);
  }
  std::vector operands(task.operands.begin(), task.operands.end());
  for (int64_t done = 0; done < task.plan.shape[0]; ++done) {
    run({task.program, layer, operands, task.arguments});
    for (size_t i = 0; i < operands.size(); ++i) operands[i] += task.plan.strides.at(i, 0);
  }
  return true;
}

bool CompiledKernels::reduce(const Producer& producer, const ReducerInfo& info,
                             const Strategy& strategy, const void* reducer, const void* sink) {
  if (!may_compile(producer.program)) return false;
  const std::optional<CompiledLaunch> launch = plan_launch(producer, info, strategy);
  CUfunction function = launch ? find(*launch) : nullptr;
  if (!launch || function == nullptr) return false;
  const void* geometry =
      std::visit([](const auto& chosen) -> const void* { return &chosen; }, strategy.geometry);
  queue(function, launch->grid, gpu_, {reducer, launch->parameter.data(), geometry, sink});
  return true;
}

CUfunction CompiledKernels::find(const CompiledLaunch& launch) {
  const std::lock_guard lock(mutex_);
  forget_cold_programs();
  launch.blueprint.write_key(key_);
  Entry& entry = entries_[key_];
  if (entry.function == nullptr && launch.blueprint.program.calls_formula) {
    const auto job = compiler::compile_now(write_source(launch.blueprint), architecture_);
    entry.function = load_function(job->image, job->symbol);
  }
  if (entry.function != nullptr || entry.has_failed || !compiler::is_available()) {
    return entry.function;
  }
  const bool waits =
      compiler::mode() == compiler::Mode::Wait ||
      (launch.blueprint.reducer != nullptr && launch.elements >= kElementsWorthWaitingFor);
  if (entry.job == nullptr) {
    entry.interpreted += std::max(launch.elements, kElementsPerCall);
    if (entry.interpreted < kElementsBeforeCompiling && !waits) return nullptr;
    entry.job = compiler::submit(write_source(launch.blueprint), architecture_);
  }
  if (waits) compiler::wait_for(*entry.job);
  if (entry.job->state != compiler::Job::State::Queued) load(entry);
  return entry.function;
}

void CompiledKernels::forget_cold_programs() {
  if (entries_.size() < kept_entries_ + kMostColdPrograms) return;
  std::erase_if(entries_, [](const auto& item) {
    const Entry& entry = item.second;
    return entry.job == nullptr && entry.function == nullptr && !entry.has_failed;
  });
  kept_entries_ = entries_.size();
}

// On the calling thread, so that the compiler's never touches the driver.
void CompiledKernels::load(Entry& entry) {
  const std::shared_ptr<const compiler::Job> job = std::move(entry.job);
  entry.has_failed = true;
  if (job->state == compiler::Job::State::Failed) {
    if (compiler::is_available()) report(job->log);
    return;
  }
  try {
    entry.function = load_function(job->image, job->symbol);
    entry.has_failed = false;
  } catch (const Error& error) {
    report(error.what());
  }
}

}  // namespace gpuarr::cuda
