#pragma once

#include "agent/base/event_source.h"
#include "agent/base/exceptions.h"
#include "agent/options/options.h"
#include "agent/os/log.h"
#include "agent/waits/wait_events.h"

namespace spanprof::agent {

// Has the process's WaitEvents write into one recording.
class WaitCapture final : public EventSource {
 public:
  WaitCapture(WaitEvents& events, JNIEnv* env, const WaitLog& wait_log, const Options& options,
              const Log& log)
      : events_(events), env_(env) {
    const Clock& clock = wait_log.target().clock;
    WaitEvents::Settings settings;
    if (options.wall) settings.wall_interval = clock.ToTicks(*options.wall);
    if (options.lock) settings.lock_threshold = clock.ToTicks(*options.lock);
    settings.polls = wait_log.target().walker.can_walk_blocked();
    // Only the destructor can undo this, so it must not throw.
    SwallowExceptions([&] {
      const absl::Status status = events.Start(env, wait_log, settings);
      if (!status.ok()) log.Warning(status.message());
    });
  }

  ~WaitCapture() override {
    SwallowExceptions([&] { events_.Stop(env_); });
  }

 private:
  WaitEvents& events_;
  JNIEnv* env_;
};

}  // namespace spanprof::agent
