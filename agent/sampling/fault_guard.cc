#include "agent/sampling/fault_guard.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <mutex>

#include "agent/signal/guarded_memory.h"

namespace spanprof::agent {
namespace {

constexpr std::array kFaultSignals = {SIGSEGV, SIGBUS};

// Not the global sigaction, which a preloaded libjsig would answer in the kernel's place.
int KernelSigaction(int signal, const struct sigaction* action, struct sigaction* previous) {
  static const auto kFunction =
      reinterpret_cast<decltype(&sigaction)>(dlsym(RTLD_NEXT, "sigaction"));
  return kFunction == nullptr ? -1 : kFunction(signal, action, previous);
}

void Guard(int signal) {
  struct sigaction action{};
  if (KernelSigaction(signal, nullptr, &action) != 0 || (action.sa_flags & SA_SIGINFO) == 0 ||
      action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    return;
  }
  SetPreviousFaultAction(signal, action);
  // With the same mask and flags, the JVM's handler runs exactly as it did.
  action.sa_sigaction = HandleFault;
  KernelSigaction(signal, &action, nullptr);
}

}  // namespace

void InstallFaultGuard() {
  static std::once_flag once;
  std::call_once(once, [] { std::ranges::for_each(kFaultSignals, Guard); });
}

bool IsFaultGuardInFront() {
  return std::ranges::all_of(kFaultSignals, [](int signal) {
    struct sigaction action{};
    return KernelSigaction(signal, nullptr, &action) == 0 && action.sa_sigaction == HandleFault;
  });
}

}  // namespace spanprof::agent
