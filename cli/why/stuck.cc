#include "cli/why/stuck.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>

#include "absl/container/flat_hash_set.h"
#include "cli/timeline/idleness.h"

namespace spanprof {
namespace {

// Shorter waits are a busy service's every day.
constexpr int64_t kLeastStuckTime = 900'000'000;

int64_t LengthOf(const ThreadSnapshot& place) { return place.seen.end - place.seen.start; }

bool IsSelected(const ThreadSnapshot& place, const ActivitySelection& selection) {
  return selection.KeepsTime(place.thread, place.seen.start, place.seen.end) &&
         selection.KeepsStack(place.stack);
}

StuckThreads DescribePlace(const ThreadSnapshot& place, const FinalSnapshots& places,
                           const Timeline& timeline) {
  const Profile& profile = timeline.profile();
  StuckThreads stuck;
  stuck.kind = place.kind;
  stuck.frame =
      place.stack == 0 ? std::string(kNoStackName) : OwnFrameName(profile.stacks, place.stack);
  stuck.stack = NamedStack(profile.stacks, place.stack);
  stuck.deadlock = places.IsDeadlocked(place.thread);
  if (place.holder != 0) NameHolder(place, places, timeline, stuck);
  return stuck;
}

void AddThread(const ThreadSnapshot& place, const Profile& profile, StuckThreads& stuck) {
  stuck.threads.push_back(profile.threads[place.thread].name);
  stuck.duration = std::max(stuck.duration, LengthOf(place));
}

// The methods from the leaf to the application's innermost.
std::vector<MethodId> CallOf(const StackTable& table, StackId stack) {
  std::vector<MethodId> methods;
  for (const FrameId frame : table.stacks[stack].frames) {
    methods.push_back(table.frames[frame].method);
    if (OwnerOf(table, frame) == Owner::kApplication) break;
  }
  return methods;
}

bool IsStuck(const ThreadSnapshot& place, const FinalSnapshots& places, const StackTable& table) {
  if (places.IsDeadlocked(place.thread)) return true;
  if (LengthOf(place) < kLeastStuckTime || place.kind == TimeKind::kCpu) return false;
  return place.holder != 0 ? !QueuesForWork(table, place.stack, places.StackOf(place.holder))
                           : !LooksIdle(table, place.stack, place.kind);
}

}  // namespace

void NameHolder(const ThreadSnapshot& waiter, const FinalSnapshots& places,
                const Timeline& timeline, TimeSite& site) {
  const StackId holder = places.StackOf(waiter.holder);
  site.holder_thread = timeline.profile().threads[waiter.holder].name;
  site.holder_frame = timeline.HolderFrameName(holder, waiter.stack);
  site.holder = NamedStack(timeline.profile().stacks, holder);
}

std::vector<Deadlock> DescribeDeadlocks(const FinalSnapshots& places,
                                        const ActivitySelection& selection,
                                        const Timeline& timeline) {
  std::vector<Deadlock> deadlocks;
  for (const std::vector<ThreadId>& cycle : places.deadlocks()) {
    Deadlock deadlock{.members = {}, .duration = jfr::kMaxNanos};
    bool selected = false;
    for (const ThreadId thread : cycle) {
      const ThreadSnapshot& place = places.all().at(thread);
      selected |= IsSelected(place, selection);
      AddThread(place, timeline.profile(),
                deadlock.members.emplace_back(DescribePlace(place, places, timeline)));
      deadlock.duration = std::min(deadlock.duration, LengthOf(place));
    }
    if (selected) deadlocks.push_back(std::move(deadlock));
  }
  std::ranges::stable_sort(deadlocks, std::greater(), &Deadlock::duration);
  return deadlocks;
}

std::vector<StuckThreads> FindStuckThreads(const FinalSnapshots& places,
                                           std::span<const Span> requests,
                                           const ActivitySelection& selection,
                                           const Timeline& timeline) {
  const Profile& profile = timeline.profile();
  absl::flat_hash_set<ThreadId> told;
  for (const Span& request : requests) told.insert(request.thread);
  for (const ThreadId thread : places.deadlocks() | std::views::join) told.insert(thread);
  absl::flat_hash_set<ThreadId> holders;
  for (const ThreadSnapshot& place : places.all() | std::views::values)
    holders.insert(place.holder);

  std::map<std::tuple<std::vector<MethodId>, TimeKind, ThreadId>, StuckThreads> groups;
  for (const auto& [thread, place] : places.all()) {
    // The holder at the end of a chain is shown with its waiters.
    if (told.contains(thread) || (holders.contains(thread) && place.holder == 0) ||
        !IsSelected(place, selection) || !IsStuck(place, places, profile.stacks))
      continue;
    const auto [group, added] =
        groups.try_emplace({CallOf(profile.stacks, place.stack), place.kind, place.holder});
    if (added) group->second = DescribePlace(place, places, timeline);
    AddThread(place, profile, group->second);
  }
  std::vector<StuckThreads> all;
  all.reserve(groups.size());
  for (StuckThreads& group : groups | std::views::values) all.push_back(std::move(group));
  std::ranges::stable_sort(all, std::greater(), [](const StuckThreads& group) {
    return std::pair(group.kind == TimeKind::kLock, group.threads.size());
  });
  return all;
}

}  // namespace spanprof
