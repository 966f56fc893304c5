#pragma once

// Each family of reducers is compiled in a file of its own, so that a build can share them out.

#include "backend/cpu/reduce/columns.hpp"
#include "backend/cpu/reduce/rows.hpp"
#include "ops/reducers/table.hpp"

namespace gpuarr::cpu {

using reducers::Family;
using reducers::FamilyTag;

void reduce_family(FamilyTag<Family::Sums>, const ReductionTask& task);
void reduce_family(FamilyTag<Family::Counts>, const ReductionTask& task);
void reduce_family(FamilyTag<Family::Products>, const ReductionTask& task);
void reduce_family(FamilyTag<Family::Variances>, const ReductionTask& task);
void reduce_family(FamilyTag<Family::Extrema>, const ReductionTask& task);
void reduce_family(FamilyTag<Family::Positions>, const ReductionTask& task);

template <class Reducer>
void run_loops(const Reducer& reducer, const ReductionTask& task) {
  if constexpr (!reducers::WholeArraysOnly<Reducer>) {
    if (task.plan.inner > 1) return ColumnLoop<Reducer>(reducer, task).run();
  }
  RowLoop<Reducer>(reducer, task).run();
}

template <class... Functions>
struct Overloaded : Functions... {
  using Functions::operator()...;
};

// Gives the task's shared reducer to the one of `replacements` that takes it, which runs a vector
// reducer in its place. If none does, the shared one runs.
template <Family F, class... Replacements>
void run_family(const ReductionTask& task, const Replacements&... replacements) {
  auto as_it_is = [&]<class Reducer>(const Reducer& reducer) {
    run_loops(Shared<Reducer>{reducer}, task);
  };
  const Overloaded<decltype(as_it_is), Replacements...> visitor{as_it_is, replacements...};
  reducers::visit_reducer<F>(task.spec, task.plan.positions, visitor);
}

}  // namespace gpuarr::cpu
