// Loading by -Xrunspanprof:OPTIONS, for when the JVM's other options are not known beforehand.
//
// A JVM that writes an archive of classes exits if it is given a native agent, without loading it.
// One that is given -Xrun loads the library first. If that has no JVM_OnLoad, it goes on as an
// ordinary agent. If it has, the JVM calls that instead, with no JVMTI to be had yet.
#pragma once

#include <jni.h>

#include <functional>

namespace spanprof::agent {

// For the time before there is a JavaVM.
bool JvmMayRefuseAgents();

// For JVM_OnLoad. Calls `start` on this thread once the JVM is up and its launcher looks for a
// method to call; so never in a JVM that only writes an archive.
void RunBeforeMain(JavaVM* vm, std::function<void(JNIEnv*)> start);

// For Agent_OnLoad. -Xrun takes no path, so our folder was added to sun.boot.library.path, where
// the application is not to see it.
void LeaveBootLibraryPath(JavaVM* vm);

}  // namespace spanprof::agent
