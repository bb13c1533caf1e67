// Runs in a signal handler: no allocation, lock, dynamic TLS or JNI call.
#include "agent/signal/guarded_memory.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "agent/arch/context.h"

namespace spanprof::agent {
namespace {

constexpr uintptr_t kProbeSize = 4096;

// All are set before the handler is installed.
struct sigaction previous_segv_action;
struct sigaction previous_bus_action;
uintptr_t first_guarded_load = UINTPTR_MAX;
uintptr_t last_guarded_load = 0;

// The kernel reads the signal set before it rejects the request, and no sandbox forbids this call.
bool KernelCanRead(uintptr_t address) {
  return address != 0 && syscall(SYS_rt_sigprocmask, ~0, address, nullptr, 8) != 0 &&
         errno == EINVAL;
}

}  // namespace

bool ProbedMemory::IsReadable(uintptr_t address, size_t size) const {
  for (const uintptr_t byte : {address, address + size - 1}) {
    const uintptr_t page = byte / kProbeSize;
    uintptr_t& known = readable_pages_[page % readable_pages_.size()];
    if (page == 0 || (known != page && !KernelCanRead(page * kProbeSize))) return false;
    known = page;
  }
  return true;
}

void SetPreviousFaultAction(int signal, const struct sigaction& action) {
  (signal == SIGSEGV ? previous_segv_action : previous_bus_action) = action;
  for (const arch::LoadFixup& fixup : arch::LoadFixups()) {
    first_guarded_load = std::min(first_guarded_load, fixup.load());
    last_guarded_load = std::max(last_guarded_load, fixup.load());
  }
}

void HandleFault(int signal, siginfo_t* info, void* context) {
  auto& interrupted = *static_cast<ucontext_t*>(context);
  const uintptr_t pc = arch::RegistersOf(interrupted).pc;
  // A positive code says that the CPU raised it, not kill().
  if (pc >= first_guarded_load && pc <= last_guarded_load && info->si_code > 0) {
    for (const arch::LoadFixup& fixup : arch::LoadFixups()) {
      if (fixup.load() == pc) return arch::ResumeAt(interrupted, fixup.next());
    }
  }
  (signal == SIGSEGV ? previous_segv_action : previous_bus_action)
      .sa_sigaction(signal, info, context);
}

}  // namespace spanprof::agent
