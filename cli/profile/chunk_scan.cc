#include "cli/profile/chunk_scan.h"

#include <algorithm>

#include "cli/jfr/chunk_walker.h"
#include "cli/profile/parallel.h"
#include "events/foreign.h"
#include "events/requests.h"
#include "events/spans.h"

namespace spanprof {
namespace {

// One worker's share of a later pass over the spans: as much as it reads at once.
constexpr uint64_t kSpanRangeSize = jfr::EventReader::kWindow;
constexpr uint64_t kLargeChunk = 1 << 20;

// What to do with the events of a type.
struct Route {
  uint64_t count = 0;
  SpanGroup* spans = nullptr;
  std::unique_ptr<std::vector<jfr::EventCollector*>> collectors;  // null for none
};

std::vector<Route> PlanRoutes(ChunkScan& scan, const jfr::Subscriptions& subscriptions) {
  using enum SpanLayout::Role;
  const jfr::Metadata& metadata = *scan.metadata;
  for (const auto& [name, role] : {std::pair(events::Span::kType.name, kSpan),
                                   {events::MethodTrace::kType.name, kMethodTrace},
                                   {events::Operation::kType.name, kOperation},
                                   {events::Activation::kType.name, kActivation},
                                   // It is read as an activation with no thread.
                                   {events::OperationNote::kType.name, kActivation},
                                   {events::Request::kType.name, kRequest},
                                   {events::Stretch::kType.name, kStretch},
                                   {events::Link::kType.name, kLink}}) {
    if (const jfr::Type* type = metadata.Find(name)) scan.span_groups.push_back({type, role, {}});
  }
  std::vector<Route> routes(metadata.types().size());
  for (SpanGroup& group : scan.span_groups) routes[group.type->index].spans = &group;
  for (const auto& [type, collector] : subscriptions.collectors) {
    auto& collectors = routes[type->index].collectors;
    if (collectors == nullptr) collectors = std::make_unique<std::vector<jfr::EventCollector*>>();
    collectors->push_back(collector);
  }
  return routes;
}

[[gnu::noinline]] bool Collect(const Route& route, jfr::Cursor fields) {
  return std::ranges::all_of(*route.collectors,
                             [&](jfr::EventCollector* one) { return one->Add(fields); });
}

void RouteEvents(jfr::ChunkWalker& walker, std::span<Route> routes, ReadProgress& progress) {
  walker.Walk(progress.done, [&, routes](const jfr::Type& type, const jfr::EventHead& head,
                                         const jfr::Cursor& fields) {
    Route& route = routes[type.index];
    route.count += head.count;
    if (route.spans != nullptr) {
      std::vector<ByteRange>& ranges = route.spans->ranges;
      const uint64_t end = head.offset + head.size;
      if (ranges.empty() || end - ranges.back().begin > kSpanRangeSize ||
          ranges.back().begin < walker.intact_since()) [[unlikely]] {
        ranges.push_back({head.offset, end});
      }
      ranges.back().end = end;
    }
    if (route.collectors != nullptr && !Collect(route, fields)) walker.WarnOfDamage(head.offset);
  });
}

// Gives the warnings.
std::vector<std::string> ReadConstants(const jfr::Chunk& chunk,
                                       std::span<const jfr::EventHead> checkpoints,
                                       ChunkScan& scan) {
  std::vector<std::string> warnings;
  scan.constants.reset();
  scan.thread_pool = std::make_unique<ThreadPoolReader>(*scan.metadata);
  const auto claim = [&](const jfr::Type& type, uint64_t id, jfr::Cursor value) {
    return scan.thread_pool->Claim(type, id, value);
  };
  scan.constants =
      std::make_unique<jfr::Constants>(chunk, *scan.metadata, checkpoints, claim, warnings);
  return warnings;
}

}  // namespace

ChunkScan ScanChunk(const jfr::Chunk& chunk, absl::FunctionRef<void(jfr::Subscriptions&)> subscribe,
                    ReadProgress& progress) {
  ChunkScan scan;
  jfr::ChunkWalker walker(chunk, scan.warnings);
  scan.metadata = walker.metadata();
  if (scan.metadata == nullptr) return scan;

  jfr::Subscriptions subscriptions{*scan.metadata};
  subscribe(subscriptions);
  std::vector<Route> routes = PlanRoutes(scan, subscriptions);
  if (const jfr::Type* spans = scan.metadata->Find(events::Span::kType.name);
      spans != nullptr && routes[spans->index].collectors == nullptr)
    walker.JoinRunsOf(*spans);
  // Only the walk shows whether the chain has all checkpoints. For a large chunk, the bet pays.
  const bool reads_ahead = chunk.size >= kLargeChunk;
  std::vector<std::string> of_constants;
  DoBoth(
      reads_ahead, [&] { RouteEvents(walker, routes, progress); },
      [&] {
        if (reads_ahead) of_constants = ReadConstants(chunk, walker.chain(), scan);
      });
  if (const auto all = walker.AllCheckpoints(); !reads_ahead || all.size() != walker.chain().size())
    of_constants = ReadConstants(chunk, all, scan);
  scan.warnings.insert(scan.warnings.end(), of_constants.begin(), of_constants.end());
  for (const Route& route : routes) scan.counts.push_back(route.count);
  for (const auto& [type, collector] : subscriptions.collectors)
    collector->Resolve(*scan.constants, chunk.header.varints);
  return scan;
}

}  // namespace spanprof
