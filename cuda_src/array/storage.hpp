#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "array/expression.hpp"
#include "core/device.hpp"
#include "core/recycler.hpp"
#include "memory/accounts.hpp"
#include "memory/block.hpp"

namespace gpuarr {

class Graph;

// What views share: bytes, or a pending expression that stands for them. Only the doorway may reach
// the bytes. Destroying the last reference takes locks and may wait, so release the GIL first.
class Storage {
  struct Key {
    explicit Key() = default;
  };

 public:
  // The only way to make one. It takes a constructor's arguments, but for the key.
  template <class... Arguments>
  static std::shared_ptr<Storage> make(Arguments&&... arguments) {
    auto made = std::allocate_shared<Storage>(Recycler<Storage>(), Key(),
                                              std::forward<Arguments>(arguments)...);
    made->self_ = made;
    return made;
  }

  // Has neither bytes nor an expression until its graph gives it one.
  Storage(Key, Graph& graph, size_t bytes, Tag tag) : graph_(graph), bytes_(bytes) {
    block_.tag = tag;
  }

  // Another library's memory, which never pauses. `owner` keeps it alive, and is dropped with no
  // lock held, once the work queued on the memory has finished. `lender` is as in UseRecord.
  Storage(Key, Device device, std::byte* data, size_t bytes, StreamHandle lender,
          std::shared_ptr<void> owner);

  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  // Null once another thread has let go of the last reference.
  std::shared_ptr<Storage> share() const { return self_.lock(); }

  Graph& graph() const { return graph_; }
  size_t bytes() const { return bytes_; }
  Tag tag() const { return block_.tag; }
  // Once false, it stays so.
  bool is_pending() const { return is_pending_; }
  // Whether another library can see the bytes, and so change them unseen.
  bool is_shared() const { return block_.owner == Owner::Foreign || block_.exports > 0; }
  // During an Export, keeps it shared from then on.
  void stay_exported() {
    if (!stays_exported_.exchange(true)) ++block_.exports;
  }
  // Not for a pending storage.
  uint64_t address() const { return reinterpret_cast<uint64_t>(block_.address); }

  PauseReport pause(PauseTarget target);
  void resume();
  Residency residency() const { return block_.residency; }
  // Whether it waits for a resume, or at least for a use that is allowed to resume it.
  bool is_held_back() const {
    const Residency now = residency();
    return now == Residency::Paused || now == Residency::Discarded;
  }
  // Of a pending storage, what it will be.
  Allocation describe() const;
  // The stored memory that keeping it alive keeps alive: its own, or that of a pending one's
  // inputs.
  std::vector<Allocation> memory_held() const;

  // The rest needs the graph's lock.

  // Null unless pending.
  Expression* expression() const { return expression_.get(); }
  // Whether anything but expressions refers to it. Once false, it stays so.
  bool is_live() const { return static_cast<size_t>(self_.use_count()) > readers.size(); }

  SmallVector<Expression::Input*, 2> readers;

 private:
  friend class Access;  // NOLINT(cppcoreguidelines-virtual-class-destructor): it is final
  friend class Export;
  friend class Graph;

  // Only under the graph's lock, so a fence would add nothing but time.
  void set_pending(bool is_pending) { is_pending_.store(is_pending, std::memory_order_release); }

  // Unlike std::enable_shared_from_this, this counts references without taking one.
  std::weak_ptr<Storage> self_;
  Graph& graph_;
  size_t bytes_;
  Block block_;  // while pending, only its tag and residency mean anything
  std::unique_ptr<Expression> expression_;
  std::atomic<bool> is_pending_ = false;
  std::atomic<bool> stays_exported_ = false;
  std::shared_ptr<void> owner_;
};

}  // namespace gpuarr
