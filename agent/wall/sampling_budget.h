#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

namespace spanprof::agent {

// Decides how many of the waiting threads the wall sampler can afford to sample.
//
// Threads are put into classes by the age of their span, and each class gets an equal share of the
// time, or less if it needs less. So a crowd of quick requests takes nothing from a few slow ones.
// Within a class, each thread is sampled once in `stride` ticks, at a phase of its own, and that
// sample stands for all of them. Where the stride is far too long for that, one of each `stride`
// threads is drawn by lot, so that a few samples still add up to the crowd's time.
class SamplingBudget {
 public:
  using Nanos = std::chrono::nanoseconds;

  explicit SamplingBudget(Nanos interval);

  static uint8_t ClassOf(uint64_t age_in_intervals);

  // A sampler that keeps a busy process's pace may use more.
  void SetProcessLoad(double cores);
  [[nodiscard]] Nanos allowance() const { return allowance_; }
  // Full detail would cost too much.
  [[nodiscard]] bool is_crowded() const { return is_crowded_; }
  // What the sampler's side jobs measure their time by. They step back when samples are thinned.
  [[nodiscard]] Nanos side_allowance() const { return allowance_ / (is_crowded_ ? 2 : 1); }

  // `missed` ticks did not take place before this one. If they were `disturbed`, whatever held the
  // sampler up may have stopped all threads. `spent` is its CPU time since the last tick began.
  void BeginTick(uint64_t missed, bool disturbed, Nanos spent);

  // A thread that comes up once in `period` ticks, a power of two. Count all, then Plan().
  void Count(uint8_t age_class, uint32_t period) { classes_[age_class].threads += period; }
  void Plan();
  // Of the classes that have threads.
  [[nodiscard]] uint32_t least_stride() const;

  // 0 unless it is the thread's turn. Ask once for each thread that was counted.
  uint32_t StrideIfDue(uint8_t age_class, uint32_t period, uint64_t phase);
  void Charge(uint8_t age_class, Nanos cost);

  // In intervals. Disturbed time belongs only to a wait that was seen before it too, unless samples
  // are too far apart for that.
  [[nodiscard]] uint64_t WeightOf(uint32_t stride, bool seen_before) const;

  [[nodiscard]] uint64_t tick() const { return tick_; }

 private:
  // Has one winner, at a random place, in each run of draws whose odds add up to 1.
  class Lots {
   public:
    bool Draw(double odds, uint64_t luck);

   private:
    double place_ = 0;  // in the run; negative until it begins
    std::optional<double> winning_place_;
  };
  struct AgeClass {
    // `need` is the stride at which it would just use up its share.
    void AdaptStride(double need);

    uint64_t threads = 0;
    Nanos cost = std::chrono::microseconds(20);  // of one sample
    uint32_t stride = 1;
    double usual_need = 1;
    Lots lots;
  };
  // Totals up to a tick.
  struct Missed {
    uint64_t all = 0;
    uint64_t undisturbed = 0;
  };

  const Nanos interval_;
  Nanos allowance_{};
  Nanos savings_{};
  bool is_crowded_ = false;
  uint64_t tick_ = 0;
  uint64_t last_disturbance_ = 1;  // in intervals
  std::array<AgeClass, 16> classes_{};
  std::vector<Missed> missed_;  // a ring
};

}  // namespace spanprof::agent
