#pragma once

#include <sys/types.h>

#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "agent/signal/thread_table.h"

namespace spanprof::agent {

struct ThreadInfo {
  std::string os_name;
  uint64_t os_id = 0;
  std::optional<std::string> java_name;
  int64_t java_id = 0;
};

// Who each ThreadKey is, kept beyond the thread's end for the events that are yet to name it.
// Within a recording, a description never changes: in a JFR file one id means one value.
// For any thread. No call into the JVM is made under the lock.
class ThreadDirectory {
 public:
  // A slow request tells of the threads it ran on when it ends, which can be long after they have.
  static constexpr size_t kEndedToKeep = 4096;

  ThreadKey Add(pid_t tid);

  // Gives the thread a Java id, under a new key if the old one already stands for something else.
  ThreadKey SetJavaId(ThreadKey key, int64_t java_id);
  void SetJavaName(ThreadKey key, std::string name);

  // Notes the kernel's name, if the thread is the caller, and lets the entry expire.
  void End(ThreadKey key);

  // Between recordings, entries go as soon as their threads end. Each recording reads names anew.
  void SetRecording(bool recording);
  // Drops the entries that had ended before the previous call, but for the last kEndedToKeep.
  void Expire();

  using LiveName = absl::FunctionRef<std::optional<std::string>(int64_t java_id)>;
  ThreadInfo Describe(ThreadKey key, LiveName live_java_name);

 private:
  struct Entry {
    ThreadInfo info;
    bool ended = false;
    bool described = false;
  };

  ThreadKey AddLocked(uint64_t os_id);
  void EndLocked(ThreadKey key);
  void ExpireLocked(size_t kept);

  std::mutex mutex_;
  absl::flat_hash_map<ThreadKey, Entry> entries_;
  ThreadKey last_key_ = 0;
  bool recording_ = false;
  std::vector<ThreadKey> just_ended_;
  std::deque<ThreadKey> long_ended_;  // the oldest first
};

}  // namespace spanprof::agent
