#include "agent/hotspot/thread_hook.h"

#include <pthread.h>

#include <atomic>

#include "agent/base/exceptions.h"
#include "agent/os/import_hook.h"

namespace spanprof::agent {
namespace {

std::atomic<void*> original_setspecific;
std::atomic<ThreadRegistry*> hooked_registry;

// HotSpot calls this first thing in each of its threads, to store its Thread object.
int SetSpecificHook(pthread_key_t key, const void* value) {
  if (value != nullptr) SwallowExceptions([] { hooked_registry.load()->AddCurrentThread(); });
  return reinterpret_cast<decltype(&pthread_setspecific)>(original_setspecific.load())(key, value);
}

}  // namespace

void HookThreadStart(JavaVM* vm, ThreadRegistry& registry) {
  hooked_registry = &registry;
  HookImport(reinterpret_cast<void*>(vm->functions->GetEnv), "pthread_setspecific",
             reinterpret_cast<void*>(SetSpecificHook), original_setspecific);
}

}  // namespace spanprof::agent
