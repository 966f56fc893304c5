#pragma once

#include <memory>

#include "backend/cuda/driver.hpp"
#include "backend/peer_sums.hpp"

namespace gpuarr::cuda {

std::unique_ptr<PeerSums> open_peer_sums(CUcontext context);

}  // namespace gpuarr::cuda
