#include "agent/threads/thread_directory.h"

#include <utility>

#include "agent/os/tasks.h"

namespace spanprof::agent {
namespace {

// Reached only while the writer is stuck. By then the buffers have no room for further events.
constexpr size_t kMaxEnded = 1 << 15;

}  // namespace

ThreadKey ThreadDirectory::Add(pid_t tid) {
  const std::scoped_lock lock(mutex_);
  return AddLocked(tid);
}

ThreadKey ThreadDirectory::AddLocked(uint64_t os_id) {
  last_key_ += 2;
  entries_[last_key_].info.os_id = os_id;
  return last_key_;
}

ThreadKey ThreadDirectory::SetJavaId(ThreadKey key, int64_t java_id) {
  const std::scoped_lock lock(mutex_);
  const Entry& entry = entries_[key];
  if (entry.info.java_id == java_id) return key;
  if (entry.described || entry.info.java_id != 0) {
    const uint64_t os_id = entry.info.os_id;
    EndLocked(key);
    key = AddLocked(os_id);
  }
  entries_[key].info.java_id = java_id;
  return key;
}

void ThreadDirectory::SetJavaName(ThreadKey key, std::string name) {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(key);
  if (found != entries_.end() && !found->second.described) {
    found->second.info.java_name = std::move(name);
  }
}

void ThreadDirectory::End(ThreadKey key) {
  const std::scoped_lock lock(mutex_);
  EndLocked(key);
}

void ThreadDirectory::EndLocked(ThreadKey key) {
  if (!recording_ || just_ended_.size() >= kMaxEnded) {
    entries_.erase(key);
    return;
  }
  Entry& entry = entries_[key];
  entry.ended = true;
  if (const pid_t tid = CurrentTid(); !entry.described && std::cmp_equal(entry.info.os_id, tid)) {
    entry.info.os_name = TaskName(tid);
  }
  just_ended_.push_back(key);
}

void ThreadDirectory::SetRecording(bool recording) {
  const std::scoped_lock lock(mutex_);
  recording_ = recording;
  for (auto& [key, entry] : entries_) entry.described = false;
  ExpireLocked(0);
  ExpireLocked(0);
}

void ThreadDirectory::Expire() {
  const std::scoped_lock lock(mutex_);
  ExpireLocked(kEndedToKeep);
}

void ThreadDirectory::ExpireLocked(size_t kept) {
  for (; long_ended_.size() > kept; long_ended_.pop_front()) entries_.erase(long_ended_.front());
  long_ended_.insert(long_ended_.end(), just_ended_.begin(), just_ended_.end());
  just_ended_ = {};
}

ThreadInfo ThreadDirectory::Describe(ThreadKey key, LiveName live_java_name) {
  std::unique_lock lock(mutex_);
  const auto found = entries_.find(key);
  if (found == entries_.end()) return {.os_name = "[unknown_thread]", .java_name = std::nullopt};
  const Entry before = found->second;
  if (before.described) return before.info;

  // Names are read this late because threads often rename themselves once they run.
  lock.unlock();
  std::string os_name = before.ended ? "" : TaskName(static_cast<pid_t>(before.info.os_id));
  std::optional<std::string> java_name = live_java_name(before.info.java_id);
  lock.lock();

  Entry& entry = entries_[key];
  entry.described = true;
  if (!os_name.empty()) entry.info.os_name = std::move(os_name);
  if (java_name) entry.info.java_name = std::move(java_name);
  if (entry.info.java_id != 0 && !entry.info.java_name) entry.info.java_name = entry.info.os_name;
  // The kernel keeps 15 bytes of a Java name, or on JDK 8 none of it.
  if (entry.info.java_name) entry.info.os_name = *entry.info.java_name;
  return entry.info;
}

}  // namespace spanprof::agent
