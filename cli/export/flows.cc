#include "cli/export/flows.h"

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

namespace spanprof {

Flows::Flows(const Selection& selection) {
  const auto key = [&](const Link& link) {
    return std::pair(selection.profile().threads.ProcessOf(link.thread), link.id);
  };
  const auto is_kept = [&](const Link& link) {
    return selection.KeepsTime(link.thread, link.time, link.time);
  };
  std::vector<Link> links = selection.ReadLinks();
  std::ranges::sort(links, {}, [&](const Link& link) {
    return std::tuple(key(link), link.time, !link.outbound, link.thread);
  });
  const Link* from = nullptr;
  for (const Link& link : links) {
    if (link.outbound) {
      from = &link;
    } else if (from != nullptr && key(*from) == key(link) && is_kept(*from) && is_kept(link)) {
      arrows_.push_back({{{from->time, from->thread}, {link.time, link.thread}}});
    }
  }
  for (Arrow& arrow : arrows_) {
    for (ArrowEnd& end : arrow) unbound_.push_back(&end);
  }
  std::ranges::sort(unbound_, std::greater(),
                    [](const ArrowEnd* end) { return std::pair(end->thread, end->time); });
}

void Flows::Offer(ThreadId thread, Interval slice, uint32_t track) {
  if (unbound_.empty()) return;
  BindBefore(thread, slice.start);
  CloseBefore(thread, slice.start);
  open_.push_back({thread, slice.end, track});
}

const std::vector<Arrow>& Flows::Finish() {
  BindBefore(~ThreadId{0}, 0);
  return arrows_;
}

void Flows::BindBefore(ThreadId thread, int64_t time) {
  for (; !unbound_.empty(); unbound_.pop_back()) {
    ArrowEnd& end = *unbound_.back();
    if (std::pair(end.thread, end.time) >= std::pair(thread, time)) return;
    CloseBefore(end.thread, end.time);
    if (!open_.empty()) end.track = open_.back().track;
  }
}

void Flows::CloseBefore(ThreadId thread, int64_t time) {
  while (!open_.empty() && (open_.back().thread != thread || open_.back().end < time))
    open_.pop_back();
}

}  // namespace spanprof
