#include "backend/cuda/reduce/launch.cuh"

namespace gpuarr::cuda {

template void reduce_family<reducers::Family::Positions>(const ReductionTask&, const Gpu&,
                                                         Scratch&);

}  // namespace gpuarr::cuda
