// The natives of one.profiler.AsyncProfiler, in our jar and in async-profiler's.
#pragma once

#include <jni.h>

#include <cstdint>
#include <string_view>

namespace spanprof::agent {

// What those natives drive.
class CommandTarget {
 public:
  // False after an error, which the command's `reply` file then explains.
  virtual bool Execute(std::string_view command, JNIEnv* env) = 0;
  virtual uint64_t SampleCount() = 0;
  // To the process's log. May be called during a command.
  virtual void Warn(std::string_view message) = 0;

 protected:
  ~CommandTarget() = default;
};

// `target` must last as long as the process.
void BindProfilerNatives(JNIEnv* env, jclass type, CommandTarget& target);

}  // namespace spanprof::agent
