// Runs in a signal handler: no allocation, lock, dynamic TLS or JNI call.
#include "agent/signal/sample_history.h"

namespace spanprof::agent {

void SampleHistory::Note(int64_t java_id, ThreadKey thread, uint64_t time) {
  std::atomic<uint64_t>& head = heads_[SlotOf(java_id)];
  std::atomic<uint64_t>& newest = newest_times_[SlotOf(java_id)];
  const uint64_t sequence = ++last_sequence_;
  Entry& entry = entries_[sequence % kCapacity];
  entry.time = time;
  entry.thread = thread;
  uint64_t previous = head;
  do {
    // Every entry raises the slot's time before it joins the chain, so this bounds all of them.
    uint64_t bound = newest;
    entry.previous = previous;
    entry.previous_bound = bound;
    while (bound < time && !newest.compare_exchange_weak(bound, time)) {
    }
  } while (!head.compare_exchange_strong(previous, sequence));
}

bool SampleHistory::MayHold(int64_t java_id, ThreadKey thread, uint64_t start, uint64_t end) const {
  uint64_t sequence = heads_[SlotOf(java_id)];
  uint64_t bound = newest_times_[SlotOf(java_id)];
  while (sequence != 0 && bound >= start) {
    const Entry& entry = entries_[sequence % kCapacity];
    const uint64_t time = entry.time;
    const bool inside = entry.thread == thread && time >= start && time <= end;
    const uint64_t previous = entry.previous;
    bound = entry.previous_bound;
    const bool overwritten = last_sequence_ - sequence >= kCapacity;
    if (inside || overwritten) return true;
    sequence = previous;
  }
  return false;
}

}  // namespace spanprof::agent
