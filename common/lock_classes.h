// Which classes of java.util.concurrent are locks. A thread that parks on any other, such as a
// condition, a latch or a future, waits for something to happen and not for its turn.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace spanprof {

struct LockClass {
  std::string_view name;
  // What the agent's lock events are about: the class that waiters park on, as JNI spells it. Null
  // if it leaves these waits to the wall sampler.
  const char* timed_blocker;
};

inline constexpr auto kLockClasses = std::to_array<LockClass>({
    {"java.util.concurrent.locks.ReentrantLock", "java/util/concurrent/locks/ReentrantLock$Sync"},
    {"java.util.concurrent.locks.ReentrantReadWriteLock",
     "java/util/concurrent/locks/ReentrantReadWriteLock$Sync"},
    {"java.util.concurrent.locks.StampedLock", "java/util/concurrent/locks/StampedLock"},
    {"java.util.concurrent.Semaphore", nullptr},
});

// Also true of the classes nested in one.
inline bool IsLockClass(std::string_view dotted_name) {
  const std::string_view outer = dotted_name.substr(0, dotted_name.find('$'));
  return std::ranges::find(kLockClasses, outer, &LockClass::name) != kLockClasses.end();
}

}  // namespace spanprof
