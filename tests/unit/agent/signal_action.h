#pragma once

#include <csignal>

namespace spanprof::agent {

// Handles a signal until the end of the scope.
class ScopedSignalAction {
 public:
  using Handler = void (*)(int, siginfo_t*, void*);

  ScopedSignalAction(int signal, Handler handler, int flags = 0) : signal_(signal) {
    struct sigaction action{};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | flags;
    sigaction(signal, &action, &previous_);
  }
  ScopedSignalAction(const ScopedSignalAction&) = delete;
  ScopedSignalAction& operator=(const ScopedSignalAction&) = delete;
  ~ScopedSignalAction() { sigaction(signal_, &previous_, nullptr); }

 private:
  int signal_;
  struct sigaction previous_{};
};

}  // namespace spanprof::agent
