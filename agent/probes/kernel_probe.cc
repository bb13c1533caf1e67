#include "agent/probes/kernel_probe.h"

#include <sched.h>

#include <thread>

#include "agent/hotspot/jvmti_util.h"
#include "agent/hotspot/vm_flags.h"
#include "agent/os/cpu_accounts.h"
#include "agent/os/kernel.h"

namespace spanprof::agent {
namespace {

bool IsCompiled(const Frame& frame) {
  using enum FrameKind;
  return frame.kind == kC1 || frame.kind == kC2 || frame.kind == kInlined;
}

// Other JDKs have the waiter for a class's initializer call Object.wait.
bool WaitsForClassesInJvm(int jdk) { return jdk >= 19 && jdk <= 22; }

}  // namespace

KernelProbe::KernelProbe(JvmAccess& access, const JvmFacts& jvm, Kernel& kernel,
                         const SampleTarget& target, uint32_t max_depth)
    : access_(access),
      jvm_(jvm),
      monitors_(jvm.monitors),
      kernel_(kernel),
      target_(target),
      waits_for_classes_in_jvm_(WaitsForClassesInJvm(jvm.jdk_version)),
      has_zgc_(IsFlagOn(jvm.structs, "UseZGC")),
      has_shenandoah_(IsFlagOn(jvm.structs, "UseShenandoahGC")),
      cpus_(AllowedCpus().size()),
      room_(max_depth + 1) {}

std::optional<ObservedWait> KernelProbe::Observe(const SampledThread& sampled,
                                                 std::chrono::nanoseconds cpu_time) {
  const RunningThread& running = sampled.running;
  const pid_t tid = sampled.record->tid;
  const uint64_t time = target_.clock.Now();
  const bool exact = kernel_.CpuClocksAreExact();
  if (kernel_.CpuTimeOf(tid) != cpu_time || (exact && cpu_time.count() == 0)) return std::nullopt;
  const JvmWait wait = monitors_.WaitOf(access_.memory(), running.java_thread);
  // A CPU is of no use to one that spins for a monitor, or was woken to find it taken again.
  const bool is_locked_out = monitors_.OwnerOf(access_.memory(), wait.entering) != 0;
  TaskState task =
      is_locked_out || (wait.by_choice && TrustsJvm()) ? TaskState{} : scheduler_.StateOf(tid);
  // gVisor counts a wait for a CPU as CPU time, so the timer samples that too.
  if (!exact && task.wanted_cpu) return std::nullopt;
  // Java code makes no system calls, so what else stops it is likely a fault.
  const bool may_fault = !is_locked_out && !task.wanted_cpu && !wait.in_jvm &&
                         (task.uninterruptible || !wait.in_native);
  const std::optional<FaultSite> fault = may_fault ? FindFault(tid) : std::nullopt;
  // Its page may just have come.
  if (may_fault && !fault) task = scheduler_.StateOf(tid);

  Walk walk = WalkFrom(sampled, wait, fault);
  ThreadState state = ThreadState::kSleeping;
  if (task.wanted_cpu) {
    state = ThreadState::kWaitingForCpu;
    // It was preempted in Java code, where only its registers would tell more.
    if (walk.depth == 1 && room_[0].kind <= FrameKind::kEnd) {
      room_[0] = MarkerFrame(Marker::kWaitingForCpu);
      walk = {.depth = 1};
    }
  } else if (fault) {
    state = ThreadState::kPageFault;
  } else if (wait.entering != 0) {
    state = ThreadState::kBlocked;
  } else if (walk.depth != 0 && (IsStoppedByJvm(wait, room_[0]) || IsStalledByZgc(wait, tid))) {
    state = ThreadState::kStopped;
  } else if (IsWithheld(walk)) {
    return std::nullopt;
  }

  if (task.wanted_cpu == sched_getcpu()) {
    suspects_.push_back({running, tid, time, cpu_time, scheduler_.TimeQueued(tid)});
  } else if (running.java_thread != 0) {
    // Before the last check, so that the thread cannot end its span without seeing this.
    target_.history.Note(running.java_id, running.key, time);
  }
  if (kernel_.CpuTimeOf(tid) != cpu_time || access_.On(*sampled.record).running.key != running.key)
    return std::nullopt;
  if (!exact && scheduler_.StateOf(tid).wanted_cpu) return std::nullopt;
  return ObservedWait{time, state, walk, std::span(room_).first(walk.depth)};
}

std::optional<ObservedWait> KernelProbe::ObserveBlocked(const SampledThread& sampled,
                                                        std::chrono::nanoseconds cpu_time) {
  const pid_t tid = sampled.record->tid;
  const uint64_t time = target_.clock.Now();
  const bool exact = kernel_.CpuClocksAreExact();
  if (kernel_.CpuTimeOf(tid) != cpu_time || (exact && cpu_time.count() == 0)) return std::nullopt;
  const JvmWait wait = monitors_.WaitOf(access_.memory(), sampled.running.java_thread);
  std::optional<FaultSite> fault;
  // /proc costs more than the walk, and the JVM knows of sleeps, parks and monitors.
  if (!wait.by_choice && wait.entering == 0) {
    const TaskState task = scheduler_.StateOf(tid);
    if (task.wanted_cpu) return std::nullopt;
    if (!wait.in_jvm && (task.uninterruptible || !wait.in_native)) fault = FindFault(tid);
  }
  const Walk walk = WalkFrom(sampled, wait, fault);
  const bool is_stopped =
      !fault && wait.entering == 0 && walk.depth != 0 && IsStoppedByJvm(wait, room_[0]);
  if (is_stopped || (IsWithheld(walk) && wait.entering == 0) ||
      kernel_.CpuTimeOf(tid) != cpu_time ||
      access_.On(*sampled.record).running.key != sampled.running.key) {
    return std::nullopt;
  }
  const ThreadState state = fault                ? ThreadState::kPageFault
                            : wait.entering != 0 ? ThreadState::kBlocked
                                                 : ThreadState::kSleeping;
  return ObservedWait{time, state, walk, std::span(room_).first(walk.depth)};
}

// Among many threads, asking the kernel about one costs five times the rest of its sample. One that
// the JVM has asleep may have been woken, but soon runs if few wait for a CPU.
bool KernelProbe::TrustsJvm() {
  if (!trusts_jvm_) {
    const size_t runnable = scheduler_.CountRunnable();
    trusts_jvm_ = runnable != 0 && runnable - 1 <= 2 * cpus_;
  }
  return *trusts_jvm_;
}

// Only the stack tells a sleep from a read or a lock, so without one the time is left unexplained.
bool KernelProbe::IsWithheld(const Walk& walk) const {
  return walk.failed && !target_.walker.can_walk_blocked();
}

// From JDK 17 this stops no other thread, and the JVM reads a blocked thread's stack without waking
// it. For a virtual thread that holds from 25.
std::optional<Walk> KernelProbe::AskJvm(const SampledThread& sampled, const JvmWait& wait) {
  if (jvm_.jdk_version < (IsVirtualThread(sampled.running.key) ? 25 : 17) ||
      sampled.running.java_thread == 0 || !(wait.in_jvm || wait.in_native) ||
      access_.Jni() == nullptr) {
    return std::nullopt;
  }
  const LocalFrame frame(access_.env());
  jthread thread = access_.ObjectOf(sampled.running);
  jint count = 0;
  if (thread != nullptr) {
    jvm_.jvmti->GetStackTrace(thread, 0, static_cast<jint>(room_.size()),
                              reinterpret_cast<jvmtiFrameInfo*>(room_.data()), &count);
  }
  return count == 0 ? std::nullopt : std::optional(AdoptJvmFrames<jvmtiFrameInfo>(room_, count));
}

Walk KernelProbe::WalkFrom(const SampledThread& sampled, const JvmWait& wait,
                           const std::optional<FaultSite>& fault) {
  if (!target_.walker.can_walk_blocked()) {
    if (const std::optional<Walk> walk = AskJvm(sampled, wait)) return *walk;
  }
  WaitWatch& watch = sampled.record->watch;
  const WalkedThread thread{watch.Pin() ? sampled.running.java_thread : 0,
                            IsVirtualThread(sampled.running.key)};
  const VmWalker* own = access_.walker();
  const Walk walk = fault && own != nullptr && thread.java_thread != 0
                        ? own->WalkFaulted(thread, fault->pc, fault->sp, room_)
                        : target_.walker.WalkBlocked(thread, room_);
  watch.Unpin();
  return walk;
}

bool KernelProbe::IsStoppedByJvm(const JvmWait& wait, const Frame& innermost) {
  if (!wait.in_jvm || wait.waiting_on != 0) return false;
  if (!target_.walker.can_walk_blocked())
    return !wait.by_choice && access_.IsAtSafepoint().value_or(false);
  if (innermost.kind < FrameKind::kInterpreted) return false;
  const bool may_be_safepoint = access_.IsAtSafepoint().value_or(true);
  // A few native methods wait in the JVM without saying so.
  if (!wait.by_choice) return innermost.kind != FrameKind::kJavaNative || may_be_safepoint;
  // Sleeps and parks go through a native method, and the interpreter often waits for a class.
  // That leaves compiled code which waits for memory. It does so for Shenandoah far more often than
  // for a class.
  return IsCompiled(innermost) &&
         (may_be_safepoint || has_shenandoah_ || !waits_for_classes_in_jvm_);
}

// ZGC's request for memory lies on the thread's stack, with the semaphore that it waits on. With
// glibc, no other wait in the JVM does.
bool KernelProbe::IsStalledByZgc(const JvmWait& wait, pid_t tid) const {
  return has_zgc_ && wait.by_choice && wait.waiting_on == 0 && WaitsOnOwnStack(tid);
}

// Stepping aside for a moment tells the displaced thread from those that really wait: it runs at
// once, having waited no longer than this one was busy.
std::vector<ThreadKey> KernelProbe::TakeDisplaced(std::chrono::nanoseconds busy_time) {
  constexpr auto kTimeToResume = std::chrono::microseconds(200);
  std::vector<ThreadKey> displaced;
  if (!suspects_.empty()) std::this_thread::sleep_for(kTimeToResume);
  for (const Suspect& one : suspects_) {
    if (kernel_.CpuTimeOf(one.tid) != one.cpu_time &&
        scheduler_.TimeQueued(one.tid) - one.time_queued <= busy_time + kTimeToResume) {
      displaced.push_back(one.running.key);
    } else if (one.running.java_thread != 0) {
      target_.history.Note(one.running.java_id, one.running.key, one.time);
    }
  }
  suspects_.clear();
  return displaced;
}

}  // namespace spanprof::agent
