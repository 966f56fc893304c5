#include "backend/cuda/peer_sums.hpp"

#include "backend/cuda/handles.hpp"
#include "backend/cuda/peer_kernels.hpp"
#include "core/error.hpp"

namespace gpuarr::cuda {
namespace {

constexpr const char* kSumming = "summing over ranks";

class MappedPeers final : public PeerSums {
 public:
  explicit MappedPeers(CUcontext context) : context_(context) {
    constexpr const char* kMaking = "making a buffer for peers";
    const ContextScope scope(context_);
    void* memory = nullptr;
    check(cudaMalloc(&memory, sizeof(PeerBuffer)), kMaking);
    own_.reset(static_cast<PeerBuffer*>(memory));
    check(cudaMemset(memory, 0, sizeof(PeerBuffer)), kMaking);
    check(cudaStreamSynchronize(cudaStreamLegacy), kMaking);
    check(cudaIpcGetMemHandle(&handle_, memory), kMaking);
    load_peer_kernels();
  }
  MappedPeers(const MappedPeers&) = delete;
  MappedPeers& operator=(const MappedPeers&) = delete;

  ~MappedPeers() override {
    try {
      const ContextScope scope(context_);
      mappings_.clear();
      own_.reset();
    } catch (const Error&) {
      // In a forked child, they are the parent's.
      for (auto& mapping : mappings_) std::ignore = mapping.release();
      std::ignore = own_.release();
    }
  }

  std::string handle() const override { return {handle_.reserved, sizeof(handle_.reserved)}; }

  void connect(const std::vector<std::string>& handles, int rank) override {
    if (handles.size() > kMaxPeers)
      fail(ErrorKind::Value, "at most ", kMaxPeers, " ranks are peers");
    const ContextScope scope(context_);
    for (int peer = 0; peer < std::ssize(handles); ++peer) {
      void* memory = own_.get();
      if (peer != rank) {
        cudaIpcMemHandle_t theirs{};
        handles[peer].copy(theirs.reserved, sizeof(theirs.reserved));
        check(cudaIpcOpenMemHandle(&memory, theirs, cudaIpcMemLazyEnablePeerAccess),
              "mapping a peer's buffer");
        mappings_.emplace_back(memory);
      }
      turn_.buffers[peer] = static_cast<PeerBuffer*>(memory);
    }
    turn_.rank = rank;
    turn_.ranks = static_cast<int>(handles.size());
  }

  void disconnect() override {
    const ContextScope scope(context_);
    mappings_.clear();
  }

  bool sum(const std::byte* terms, std::byte* results, int64_t bytes, DType dtype,
           double seconds) override {
    const ContextScope scope(context_);
    turn_.patience_nanoseconds = static_cast<uint64_t>(seconds * 1e9);
    for (int64_t done = 0; done < bytes; done += kPeerCapacityBytes) {
      const int64_t taken = std::min(kPeerCapacityBytes, bytes - done);
      if (!take_turn(terms + done, results + done, taken, dtype)) return false;
    }
    return true;
  }

 private:
  // The copies let the kernel work on whole, aligned packets.
  bool take_turn(const std::byte* terms, std::byte* results, int64_t bytes, DType dtype) {
    turn_.packets = static_cast<int>(ceil_div<int64_t>(bytes, sizeof(WideWord)));
    turn_.first_barrier += kBarriersPerTurn;
    uint32_t has_timed_out = 0;
    check(cudaMemcpyAsync(own_->terms, terms, bytes, cudaMemcpyDeviceToDevice, stream()), kSumming);
    launch_peer_sum(turn_, dtype);
    check(cudaMemcpyAsync(results, own_->sums, bytes, cudaMemcpyDeviceToDevice, stream()),
          kSumming);
    check(cudaMemcpyAsync(&has_timed_out, &own_->has_timed_out, sizeof(has_timed_out),
                          cudaMemcpyDeviceToHost, stream()),
          kSumming);
    check(cudaStreamSynchronize(stream()), kSumming);
    return has_timed_out == 0;
  }

  CUcontext context_;
  Holder<PeerBuffer*, cudaFree> own_;
  cudaIpcMemHandle_t handle_{};
  std::vector<Holder<void*, cudaIpcCloseMemHandle>> mappings_;
  PeerTurn turn_{};
};

}  // namespace

std::unique_ptr<PeerSums> open_peer_sums(CUcontext context) {
  return std::make_unique<MappedPeers>(context);
}

}  // namespace gpuarr::cuda
