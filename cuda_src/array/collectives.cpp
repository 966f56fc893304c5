#include "array/collectives.hpp"

#include <cerrno>
#include <chrono>
#include <thread>

#include "array/streams.hpp"

namespace gpuarr {
namespace {

using vendor::NcclApi;

// `call_vendor` works there.
constexpr void* kNcclStream = nullptr;

[[noreturn]] void fail_as_late(double seconds) {
  throw Error(ErrorKind::System,
              concat("a rank did not do its part of a collective within ", seconds, " s"),
              ETIMEDOUT);
}

int nccl_type(DType dtype) {
  switch (dtype) {
    case DType::Int8:
      return NcclApi::kInt8;
    case DType::UInt8:
      return NcclApi::kUInt8;
    case DType::Int32:
      return NcclApi::kInt32;
    case DType::UInt32:
      return NcclApi::kUInt32;
    case DType::Int64:
      return NcclApi::kInt64;
    case DType::UInt64:
      return NcclApi::kUInt64;
    case DType::Float32:
      return NcclApi::kFloat32;
    case DType::Float64:
      return NcclApi::kFloat64;
    default:
      fail(ErrorKind::Type, "NCCL is not used to combine ", name_of(dtype));
  }
}

int nccl_operation(Combiner combiner) {
  constexpr int kOperations[] = {NcclApi::kSum, NcclApi::kProduct, NcclApi::kMax, NcclApi::kMin};
  return kOperations[static_cast<int>(combiner)];
}

}  // namespace

void make_ready(const Array& source, const Array& result) {
  const StreamHandle stream = current_handle(source.device());
  const Access access({&source}, {&result});
  access.backend().streams().wait_for(stream);
}

std::unique_ptr<PeerSums> open_peer_sums(Device device) {
  return graph_for(device).pool().backend().open_peer_sums();
}

void sum_over_peers(PeerSums& peers, const Array& terms, const Array& result, double seconds) {
  const Access access({&terms}, {&result});
  if (!peers.sum(access.read(terms), access.write(result), terms.nbytes(), terms.dtype(),
                 seconds)) {
    fail_as_late(seconds);
  }
}

std::string NcclGroup::new_id() {
  vendor::NcclId id{};
  NcclApi{vendor::open(vendor::Vendor::Nccl)}.ncclGetUniqueId(&id);
  return {id.bytes, sizeof(id.bytes)};
}

NcclGroup::NcclGroup(Device device, const std::string& id, int rank, int ranks)
    : backend_(graph_for(device).pool().backend()), api_{vendor::open(vendor::Vendor::Nccl)} {
  vendor::NcclId shared{};
  id.copy(shared.bytes, sizeof(shared.bytes));
  backend_.use_vendors([&](auto&) { api_.ncclCommInitRank(&communicator_, ranks, shared, rank); });
}

// Unlike `ncclCommDestroy`, an abort waits for no other rank.
NcclGroup::~NcclGroup() {
  try {
    backend_.use_vendors([&](auto&) { abort(); });
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // In a forked child, it is the parent's.
  }
}

void NcclGroup::abort() noexcept {
  if (communicator_ != nullptr) api_.ncclCommAbort.attempt(std::exchange(communicator_, nullptr));
}

void NcclGroup::all_reduce(const Array& source, const Array& result, Combiner combiner,
                           double seconds) {
  const int type = nccl_type(source.dtype());
  run(source, result, seconds, [&](const void* from, void* to) {
    api_.ncclAllReduce(from, to, result.size(), type, nccl_operation(combiner), communicator_,
                       kNcclStream);
  });
}

void NcclGroup::reduce_scatter(const Array& source, const Array& result, Combiner combiner,
                               double seconds) {
  const int type = nccl_type(source.dtype());
  run(source, result, seconds, [&](const void* from, void* to) {
    api_.ncclReduceScatter(from, to, result.size(), type, nccl_operation(combiner), communicator_,
                           kNcclStream);
  });
}

void NcclGroup::broadcast(const Array& source, const Array& result, int root, double seconds) {
  run(source, result, seconds, [&](const void* from, void* to) {
    api_.ncclBroadcast(from, to, result.nbytes(), NcclApi::kUInt8, root, communicator_,
                       kNcclStream);
  });
}

void NcclGroup::all_gather(const Array& source, const Array& result, double seconds) {
  run(source, result, seconds, [&](const void* from, void* to) {
    api_.ncclAllGather(from, to, source.nbytes(), NcclApi::kUInt8, communicator_, kNcclStream);
  });
}

void NcclGroup::run(const Array& source, const Array& result, double seconds,
                    const std::function<void(const void*, void*)>& start) {
  call_vendor(vendor::Vendor::Nccl, {&source}, {&result}, [&](Access& access, vendor::Handles&) {
    if (communicator_ == nullptr) fail(ErrorKind::Runtime, "an earlier collective has failed");
    try {
      start(access.read(source), access.write(result));
      wait(seconds);
    } catch (...) {
      abort();  // which ends NCCL's kernels, whose own waits have no deadline
      throw;
    }
  });
}

void NcclGroup::wait(double seconds) {
  constexpr std::chrono::duration<double> kEagerFor(0.002);
  constexpr std::chrono::microseconds kNap(50);
  const auto start = std::chrono::steady_clock::now();
  const std::unique_ptr<Event> end = backend_.streams().make_event();
  end->record(kDefaultStream);
  while (!end->is_reached()) {
    int status = 0;
    api_.ncclCommGetAsyncError(communicator_, &status);
    api_.library.check(status, "a collective");
    const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - start;
    if (waited.count() > seconds) fail_as_late(seconds);
    if (waited > kEagerFor) std::this_thread::sleep_for(kNap);
  }
}

}  // namespace gpuarr
