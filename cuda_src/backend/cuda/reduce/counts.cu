#include "backend/cuda/reduce/launch.cuh"

namespace gpuarr::cuda {

template void reduce_family<reducers::Family::Counts>(const ReductionTask&, const Gpu&, Scratch&);

}  // namespace gpuarr::cuda
