#include "backend/cpu/reduce/family.hpp"
#include "backend/cpu/reduce/sum.hpp"

namespace gpuarr::cpu {

void reduce_family(FamilyTag<Family::Sums>, const ReductionTask& task) {
  run_family<Family::Sums>(
      task,
      [&]<class T>(const reducers::IntegerSum<T>& shared) {
        run_loops(IntegerSum<T>{shared}, task);
      },
      [&]<Floating T, bool SkipNan>(const reducers::FloatSum<T, SkipNan>& shared) {
        run_loops(FloatSum<T, SkipNan>{shared}, task);
      });
}

void reduce_family(FamilyTag<Family::Counts>, const ReductionTask& task) {
  run_family<Family::Counts>(task, [&]<Integer Bits>(const reducers::Count<Bits>& shared) {
    const Statistic statistic = task.spec.statistic;
    if (statistic != Statistic::Any && statistic != Statistic::All) {
      return run_loops(Count<Bits>{shared}, task);
    }
    run_loops(Witness<Bits>{static_cast<Bits>(shared.significant), statistic == Statistic::All},
              task);
  });
}

}  // namespace gpuarr::cpu
