#include "backend/cuda/pages.hpp"

#include <bit>

#include "backend/cuda/gpu.hpp"

namespace gpuarr::cuda {

GpuPages::GpuPages(int index, CUcontext context) : context_(context) {
  properties_.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties_.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties_.location.id = index;
  check(driver().cuMemGetAllocationGranularity(&granularity_, &properties_,
                                               CU_MEM_ALLOC_GRANULARITY_RECOMMENDED),
        "asking for the page size");
}

std::byte* GpuPages::reserve(size_t bytes) {
  const ContextScope scope(context_);
  CUdeviceptr address = 0;
  const CUresult status = driver().cuMemAddressReserve(&address, bytes, granularity_, 0, 0);
  if (status == CUDA_ERROR_OUT_OF_MEMORY) return nullptr;
  check(status, "reserving addresses");
  return std::bit_cast<std::byte*>(address);
}

void GpuPages::release(std::byte* address, size_t bytes) noexcept {
  driver().cuMemAddressFree(std::bit_cast<CUdeviceptr>(address), bytes);
}

bool GpuPages::map(std::byte* address, size_t bytes) {
  const ContextScope scope(context_);
  const auto pointer = std::bit_cast<CUdeviceptr>(address);
  CUmemGenericAllocationHandle handle = 0;
  CUresult status = driver().cuMemCreate(&handle, bytes, &properties_, 0);
  if (status == CUDA_SUCCESS) {
    status = driver().cuMemMap(pointer, bytes, 0, handle, 0);
    // From here on the mapping alone keeps the memory, so unmapping frees it.
    driver().cuMemRelease(handle);
  }
  if (status == CUDA_SUCCESS) {
    const CUmemAccessDesc access{properties_.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    status = driver().cuMemSetAccess(pointer, bytes, &access, 1);
    if (status != CUDA_SUCCESS) unmap(address, bytes);
  }
  if (status == CUDA_ERROR_OUT_OF_MEMORY) return false;
  check(status, "mapping memory");
  return true;
}

void GpuPages::unmap(std::byte* address, size_t bytes) noexcept {
  driver().cuMemUnmap(std::bit_cast<CUdeviceptr>(address), bytes);
}

MemoryCount GpuPages::count() {
  const ContextScope scope(context_);
  MemoryCount count;
  check(cudaMemGetInfo(&count.free_bytes, &count.total_bytes), "counting free memory");
  return count;
}

}  // namespace gpuarr::cuda
