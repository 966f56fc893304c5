#include "memory/loans.hpp"

#include <pthread.h>

#include <unordered_map>

#include "memory/pools.hpp"

namespace gpuarr {
namespace {

struct Loan {
  Loan(Pool& pool, size_t bytes, LoanTerms terms, bool uses_other_streams) : pool(pool) {
    block.owner = Owner::Borrower;
    block.tag = terms.tag;
    block.exports = terms.is_guarded ? 1 : 0;
    block.was_shared = uses_other_streams;
    const StreamScope scope(pool.device(), 0);
    pool.allocate(block, bytes);
  }
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() { pool.free(block); }

  Pool& pool;
  Block block;
};

// No other lock is taken under this one.
std::mutex loans_mutex;

// Never destroyed, since the other library may free its memory after static objects have gone.
std::unordered_map<void*, std::unique_ptr<Loan>>& loans() {
  static auto* const open = [] {
    const auto unlock = [] { loans_mutex.unlock(); };
    pthread_atfork([] { loans_mutex.lock(); }, unlock, unlock);
    return new std::unordered_map<void*, std::unique_ptr<Loan>>;
  }();
  return *open;
}

thread_local LoanTerms thread_terms;

}  // namespace

void* lend(Device device, size_t bytes, LoanTerms terms, bool uses_other_streams) {
  if (bytes == 0) return nullptr;
  Pool& pool = pool_for(device);
  auto loan = std::make_unique<Loan>(pool, bytes, terms, uses_other_streams);
  // Our own work may still be queued on the range.
  if (uses_other_streams) pool.backend().synchronize();
  void* address = loan->block.address;
  auto& open = loans();
  const std::lock_guard lock(loans_mutex);
  open[address] = std::move(loan);
  return address;
}

void end_loan(void* address) noexcept {
  auto& open = loans();
  std::unique_lock lock(loans_mutex);
  const auto loan = open.extract(address);
  lock.unlock();
}

LoanTerms exchange_thread_terms(LoanTerms terms) { return std::exchange(thread_terms, terms); }

void* lend_on_thread_terms(int gpu, size_t bytes) noexcept {
  try {
    // Pending expressions are left alone, since releasing their inputs may run Python code.
    const SpillPermit permit(true);
    return lend({DeviceType::Cuda, gpu}, bytes, thread_terms, /*uses_other_streams=*/true);
  } catch (const std::exception&) {
    return nullptr;
  }
}

}  // namespace gpuarr
