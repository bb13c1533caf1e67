#include "agent/probes/condition_hook.h"

#include <pthread.h>

#include <atomic>
#include <optional>

#include "agent/arch/context.h"
#include "agent/os/import_hook.h"

namespace spanprof::agent {
namespace {

std::atomic<WakeupEvents*> condition_listener;
// JDK 8 does, so the woken thread would have to wait for the walk.
std::atomic<bool> signals_under_mutex;
std::atomic<void*> original_cond_wait;
std::atomic<void*> original_cond_timedwait;
std::atomic<void*> original_cond_signal;

int CondWaitHook(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  if (WakeupEvents* wakeups = condition_listener) wakeups->OnConditionWait(condition);
  return reinterpret_cast<decltype(&CondWaitHook)>(original_cond_wait.load())(condition, mutex);
}

int CondTimedWaitHook(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* until) {
  if (WakeupEvents* wakeups = condition_listener) wakeups->OnConditionWait(condition);
  return reinterpret_cast<decltype(&CondTimedWaitHook)>(original_cond_timedwait.load())(
      condition, mutex, until);
}

int CondSignalHook(pthread_cond_t* condition) {
  const auto signal = reinterpret_cast<decltype(&CondSignalHook)>(original_cond_signal.load());
  WakeupEvents* wakeups = condition_listener;
  std::optional<WakeupEvents::Ending> ending =
      wakeups == nullptr ? std::nullopt : wakeups->BeforeSignal(condition);
  if (!ending) return signal(condition);
  const int result = signal(condition);
  ending->may_walk = !signals_under_mutex;
  ucontext_t context = arch::CallerContext();
  wakeups->AfterSignal(*ending, context);
  return result;
}

}  // namespace

// The hooks stay, as another library may have chained its own to them.
bool HookConditions(const JvmFacts& jvm, WakeupEvents* wakeups) {
  signals_under_mutex = jvm.jdk_version == 8;
  condition_listener = wakeups;
  const auto hook = [&](const char* name, auto* replacement, std::atomic<void*>& original) {
    return original != nullptr || HookImport(reinterpret_cast<void*>(jvm.vm->functions->GetEnv),
                                             name, reinterpret_cast<void*>(replacement), original);
  };
  return wakeups == nullptr ||
         (hook("pthread_cond_wait", CondWaitHook, original_cond_wait) &&
          hook("pthread_cond_timedwait", CondTimedWaitHook, original_cond_timedwait) &&
          hook("pthread_cond_signal", CondSignalHook, original_cond_signal));
}

}  // namespace spanprof::agent
