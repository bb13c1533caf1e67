#pragma once

#include <jni.h>

#include <optional>

#include "agent/log.h"
#include "agent/options/options.h"
#include "agent/recording/jvm.h"
#include "agent/recording/open_span_reports.h"
#include "agent/recording/stack_capture.h"
#include "agent/recording/writer.h"
#include "agent/sampling/cpu_sampler.h"
#include "agent/waits/wait_log.h"
#include "agent/waits/wall_sampler.h"

namespace spanprof {

// Every source of events that the options ask for, spans too, on for as long as this lives.
// Belongs to the thread that owns `env`.
class Samplers {
 public:
  Samplers(const Options& options, int signal, Jvm& jvm, JNIEnv* env, StackCapture& stacks,
           SampleBuffers& buffers, const Log& log);
  Samplers(const Samplers&) = delete;
  Samplers& operator=(const Samplers&) = delete;
  ~Samplers();

  // These three tell the writer of what is still going on. Call the first before each flush,
  void ReportLongSpans(Writer& writer);
  // the second before a dump and before a file's end,
  void ReportAllUnfinished(Writer& writer);
  // and the third at the start of a further file.
  void RepeatReports(Writer& writer);

 private:
  Jvm& jvm_;
  JNIEnv* env_;
  SampleTarget target_;
  WaitLog wait_log_;
  OpenSpanReports open_spans_;
  std::optional<CpuSampler> cpu_;
  std::optional<WallSampler> wall_;
};

}  // namespace spanprof
