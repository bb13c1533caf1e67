#pragma once

namespace spanprof::agent {

// Puts HandleFault() in front of the JVM's handlers of SIGSEGV and SIGBUS, once and for good.
void InstallFaultGuard();

// False before that, and once another library has put its own handler in front.
bool IsFaultGuardInFront();

}  // namespace spanprof::agent
