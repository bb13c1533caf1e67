// Ways to read this process's memory at addresses that may be wrong. Signal-safe.
#pragma once

#include <array>
#include <csignal>
#include <cstdint>

#include "agent/arch/guarded_load.h"

namespace spanprof::agent {

// As fast as a plain load, but only for a thread whose faults reach HandleFault().
struct GuardedMemory {
  template <typename T>
  [[nodiscard]] T Read(uintptr_t address) const {
    return arch::GuardedLoad<T>(address);
  }
};

// Asks the kernel about each page first. For one walk, since it remembers the answers.
class ProbedMemory {
 public:
  template <typename T>
  [[nodiscard]] T Read(uintptr_t address) const {
    return IsReadable(address, sizeof(T)) ? arch::GuardedLoad<T>(address) : 0;
  }

 private:
  bool IsReadable(uintptr_t address, size_t size) const;

  mutable std::array<uintptr_t, 64> readable_pages_{};
};

// Either of the two, for a thread that reads what belongs to others.
class ForeignMemory {
 public:
  explicit ForeignMemory(bool faults_guarded) : faults_guarded_(faults_guarded) {}

  template <typename T>
  [[nodiscard]] T Read(uintptr_t address) const {
    return faults_guarded_ ? arch::GuardedLoad<T>(address) : probed_.Read<T>(address);
  }

 private:
  bool faults_guarded_;
  ProbedMemory probed_;
};

// For SIGSEGV and SIGBUS. Skips a guarded load; any other fault goes to the previous action.
void HandleFault(int signal, siginfo_t* info, void* context);
void SetPreviousFaultAction(int signal, const struct sigaction& action);

}  // namespace spanprof::agent
