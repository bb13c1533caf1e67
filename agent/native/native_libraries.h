#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "agent/jfr/symbol_source.h"
#include "agent/signal/native/native_unwinder.h"

namespace spanprof::agent {

// The process's native code: where it is, for signal handlers, and what it is called. Any thread
// may call any method. It must outlive the handlers that use its unwinder.
class NativeLibraries {
 public:
  NativeLibraries();  // knows no library before the first Refresh()
  ~NativeLibraries();

  // Catches up with dlopen and dlclose. Nearly free if there was none.
  void Refresh();

  [[nodiscard]] const NativeUnwinder& unwinder() const { return unwinder_; }

  // Names a NativeStep::function, also for a while after its library was unloaded.
  MethodInfo Describe(uintptr_t function);

 private:
  struct Library;

  NativeUnwinder unwinder_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Library>> libraries_;  // loaded ones, then the unloaded, newest first
  uint64_t loader_changes_ = 0;
  uint64_t last_serial_ = 0;
};

}  // namespace spanprof::agent
