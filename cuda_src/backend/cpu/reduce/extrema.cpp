#include "backend/cpu/reduce/extrema.hpp"
#include "backend/cpu/reduce/family.hpp"

namespace gpuarr::cpu {

void reduce_family(FamilyTag<Family::Extrema>, const ReductionTask& task) {
  const Statistic statistic = task.spec.statistic;
  run_family<Family::Extrema>(
      task,
      [&]<Integer T>(const reducers::Extrema<T>&) {
        const math::Bits<T> flipped_bits = SignedInteger<T> ? math::kSignBit<T> : 0;
        run_loops(Extrema<math::Bits<T>, false>{statistic, flipped_bits}, task);
      },
      [&]<Floating T>(const reducers::Extrema<T>&) {
        if (task.spec.skip_nan) return run_loops(Extrema<T, true>{statistic, 0}, task);
        run_loops(Extrema<T, false>{statistic, 0}, task);
      });
}

void reduce_family(FamilyTag<Family::Positions>, const ReductionTask& task) {
  run_family<Family::Positions>(task, [&]<class T>(const reducers::Position<T, false>& shared) {
    if constexpr (ComplexFloating<T>) {
      run_loops(Shared<reducers::Position<T, false>>{shared}, task);
    } else {
      run_loops(Conditional<Boolean<T>, BoolPosition, Position<T>>(shared), task);
    }
  });
}

}  // namespace gpuarr::cpu
