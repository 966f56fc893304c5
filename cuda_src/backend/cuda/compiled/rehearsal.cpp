#include "backend/rehearsal.hpp"

#include <mutex>
#include <utility>

#include "backend/cuda/compiled/source.hpp"
#include "ops/reducers/table.hpp"

namespace gpuarr {
namespace {

constexpr cuda::Gpu kHopper{.multiprocessors = 132};

std::atomic<bool> is_rehearsing = false;
std::mutex sources_mutex;
std::vector<compiler::Source> sources;

void record(const std::optional<cuda::CompiledLaunch>& launch) {
  if (!launch) return;
  const std::lock_guard lock(sources_mutex);
  sources.push_back(cuda::write_source(launch->blueprint));
}

void record(const ReductionTask& task, const cuda::ReducerInfo& reducer) {
  const cuda::Strategy strategy = cuda::choose_strategy(task.plan, reducer.batching, kHopper);
  record(cuda::plan_launch(*task.producer, reducer, strategy));
}

}  // namespace

void start_rehearsal() { is_rehearsing = true; }

std::vector<compiler::Source> finish_rehearsal() {
  is_rehearsing = false;
  const std::lock_guard lock(sources_mutex);
  return std::exchange(sources, {});
}

void rehearse(const ElementwiseTask& task) {
  if (is_rehearsing) record(cuda::plan_launch(task));
}

void rehearse(const ReductionTask& task) {
  if (!is_rehearsing || task.producer == nullptr) return;
  reducers::visit_family(task.spec, [&]<reducers::Family F>(reducers::FamilyTag<F>) {
    reducers::visit_reducer<F>(task.spec, std::nullopt, [&]<class Reducer>(const Reducer&) {
      record(task, {typeid(Reducer), cuda::kBatching<Reducer>});
    });
  });
}

}  // namespace gpuarr
