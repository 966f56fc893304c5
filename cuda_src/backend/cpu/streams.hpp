#pragma once

#include <atomic>
#include <chrono>

#include "backend/streams.hpp"

namespace gpuarr::cpu {

class ClockEvent final : public Event {
 public:
  void record(StreamHandle /*stream*/) override { time_ = Clock::now(); }
  void hold_back(StreamHandle /*stream*/) override {}
  void wait() override {}
  bool is_reached() override { return true; }

  double seconds_since(Event& earlier) override {
    const Clock::time_point start = dynamic_cast<ClockEvent&>(earlier).time_;
    return std::chrono::duration<double>(time_.load() - start).count();
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::atomic<Clock::time_point> time_;
};

class IdleStreams final : public Streams {
 public:
  StreamHandle create() override { return ++last_handle_; }
  std::unique_ptr<Event> make_event() override { return std::make_unique<ClockEvent>(); }

  void order(StreamHandle /*first*/, StreamHandle /*second*/) override {}
  void wait_for(StreamHandle /*stream*/) override {}
  bool is_idle(StreamHandle /*stream*/) override { return true; }

 private:
  std::atomic<StreamHandle> last_handle_ = kDefaultStream;
};

}  // namespace gpuarr::cpu
