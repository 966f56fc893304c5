#include "backend/cuda/reduce/launch.cuh"

namespace gpuarr::cuda {

template void reduce_family<reducers::Family::Variances>(const ReductionTask&, const Gpu&,
                                                         Scratch&);

}  // namespace gpuarr::cuda
