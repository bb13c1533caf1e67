#pragma once

#include <jvmti.h>

#include "agent/hotspot/vm_structs.h"
#include "agent/signal/asgct_walker.h"

namespace spanprof::agent {

// Makes AsyncGetCallTrace able to name every method, for as long as it lives. That costs memory for
// each class. Belongs to the thread that owns `env`; there is at most one at a time.
class Asgct {
 public:
  Asgct(JavaVM* vm, JNIEnv* env, const VmStructs& structs, intptr_t env_offset);
  Asgct(const Asgct&) = delete;
  Asgct& operator=(const Asgct&) = delete;
  ~Asgct() { SetEvents(JVMTI_DISABLE); }

  [[nodiscard]] const StackWalker& walker() const { return walker_; }

 private:
  void SetEvents(jvmtiEventMode mode);

  jvmtiEnv* jvmti_;  // null if the JVM gave none
  AsgctWalker walker_;
};

}  // namespace spanprof::agent
