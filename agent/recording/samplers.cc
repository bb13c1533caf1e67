#include "agent/recording/samplers.h"

#include <chrono>
#include <thread>

#include "agent/contain.h"

namespace spanprof {

Samplers::Samplers(const Options& options, int signal, Jvm& jvm, JNIEnv* env, StackCapture& stacks,
                   SampleBuffers& buffers, const Log& log)
    : jvm_(jvm),
      env_(env),
      target_{.clock = jvm.channels().clock,
              .threads = jvm.channels().threads.table(),
              .running = jvm.running_threads(),
              .walker = stacks.walker(),
              .buffers = buffers,
              .history = jvm.channels().history,
              .losses = jvm.channels().losses,
              .open_spans = jvm.channels().open_spans},
      wait_log_(target_, stacks.methods(), stacks.own_walker(), jvm.jvmti()),
      open_spans_(jvm, env) {
  Channels& channels = jvm.channels();
  channels.open_spans.Reset(options.wall_all_threads, channels.clock.Now());
  // The running part of a wall-clock profile comes from the CPU timers too.
  if (options.cpu || options.wall)
    cpu_.emplace(target_, channels.threads, signal, options.interval);
  if (options.wall) wall_.emplace(jvm, wait_log_, stacks.own_walker(), options);

  // From here on only the destructor can undo things, so nothing may throw.
  Contain([&] {
    WaitEvents::Settings settings;
    if (options.wall) settings.wall_interval = channels.clock.ToTicks(*options.wall);
    settings.polls = stacks.own_walker() != nullptr;
    if (options.lock) settings.lock_threshold = channels.clock.ToTicks(*options.lock);
    const absl::Status status = jvm.wait_events().Start(env, wait_log_, settings);
    if (!status.ok()) log.Warning(status.message());
  });
  jvm.api_classes().SetGate(env, options.wall || options.lock ? Gate::kWatching : Gate::kRecording);
}

Samplers::~Samplers() {
  jvm_.api_classes().SetGate(env_, Gate::kClosed);
  wall_.reset();
  Contain([&] { jvm_.wait_events().Stop(env_); });
  jvm_.channels().polled_threads.DropAll(env_);
}

void Samplers::ReportLongSpans(Writer& writer) {
  open_spans_.Update([&](const Sample& span) { writer.AddSample(span); });
}

void Samplers::ReportAllUnfinished(Writer& writer) {
  using namespace std::chrono_literals;
  if (wall_) {
    wall_->RequestFlush();
    const auto deadline = std::chrono::steady_clock::now() + 2s;
    while (!wall_->IsFlushed() && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(200us);
      writer.Drain();
    }
  }
  open_spans_.ReportAll([&](const Sample& span) { writer.AddSample(span); });
}

void Samplers::RepeatReports(Writer& writer) {
  if (wall_) wall_->RequestRenewal();
  open_spans_.RepeatReported([&](const Sample& span) { writer.AddSample(span); });
}

}  // namespace spanprof
