#include "backend/cuda/reduce/launch.cuh"

namespace gpuarr::cuda {

template void reduce_family<reducers::Family::Products>(const ReductionTask&, const Gpu&, Scratch&);

}  // namespace gpuarr::cuda
