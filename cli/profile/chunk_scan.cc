#include "cli/profile/chunk_scan.h"

#include <algorithm>

#include "cli/jfr/chunk_walker.h"
#include "cli/profile/notes.h"

namespace spanprof {
namespace {

// One worker's share of a later pass over the spans: as much as it reads at once.
constexpr uint64_t kSpanRangeSize = jfr::EventReader::kWindow;

// What to do with the events of a type.
struct Route {
  uint64_t count = 0;
  SampleGroup* samples = nullptr;
  SpanGroup* spans = nullptr;
  bool note = false;
};

std::string_view FirstDeclared(const jfr::Type& type,
                               std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (type.FindField(name) != nullptr) return name;
  }
  return {};
}

std::vector<Route> PlanRoutes(ChunkScan& scan, std::string_view event) {
  const jfr::Metadata& metadata = *scan.metadata;
  for (const SampleRule& rule : RulesFor(event, metadata)) {
    if (const jfr::Type* type = metadata.Find(rule.type)) {
      scan.sample_groups.push_back(
          {.rule = rule,
           .type = type,
           .fields = {type,
                      {"startTime", FirstDeclared(*type, {"sampledThread", "eventThread"}),
                       "stackTrace", rule.field,
                       FirstDeclared(*type, {"parkedClass", "state", "holder", "previousOwner"}),
                       "timeSpan"}},
           .samples = {}});
    }
  }
  for (const std::string_view name : {kSpanEvent, kMethodTraceEvent, kOperationEvent,
                                      kActivationEvent, kOperationNoteEvent, kLinkEvent}) {
    if (const jfr::Type* type = metadata.Find(name)) scan.span_groups.push_back({type, {}});
  }
  std::vector<Route> routes(metadata.types().size());
  for (SampleGroup& group : scan.sample_groups) routes[group.type->index].samples = &group;
  for (SpanGroup& group : scan.span_groups) routes[group.type->index].spans = &group;
  for (const jfr::Type& type : metadata.types()) routes[type.index].note = IsNote(type.name);
  return routes;
}

[[gnu::noinline]] bool AddSample(SampleGroup& group, jfr::Cursor fields) {
  jfr::Projection<6>::Slots slots{};
  group.fields.Read(fields, slots);
  if (!fields.ok()) return false;
  group.samples.push_back({.ticks = slots[SampleGroup::kTicks].number,
                           .thread = slots[SampleGroup::kThread].number,
                           .stack = slots[SampleGroup::kStack].number,
                           .amount = slots[SampleGroup::kAmount].number,
                           .qualifier = slots[SampleGroup::kQualifier].number,
                           .extent = slots[SampleGroup::kExtent].number});
  return true;
}

[[gnu::noinline]] void AddNote(ChunkScan& scan, const jfr::Type& type, jfr::Cursor fields) {
  scan.notes.push_back({&type, std::string(fields.Bytes(fields.remaining()))});
  scan.notes.back().fields.append(jfr::Cursor::kSlack, '\0');
}

}  // namespace

ChunkScan ScanChunk(const jfr::Chunk& chunk, std::string_view event, ReadProgress& progress) {
  ChunkScan scan;
  jfr::ChunkWalker walker(chunk, scan.warnings);
  scan.metadata = walker.metadata();
  if (scan.metadata == nullptr) return scan;

  std::vector<Route> routes = PlanRoutes(scan, event);
  walker.Walk(progress.done,
              [&, routes = routes.data()](const jfr::Type& type, const jfr::EventHead& head,
                                          const jfr::Cursor& fields) {
                Route& route = routes[type.index];
                ++route.count;
                if (route.spans != nullptr) {
                  std::vector<ByteRange>& ranges = route.spans->ranges;
                  const uint64_t end = head.offset + head.size;
                  if (ranges.empty() || end - ranges.back().begin > kSpanRangeSize ||
                      ranges.back().begin < walker.intact_since()) [[unlikely]] {
                    ranges.push_back({head.offset, end});
                  }
                  ranges.back().end = end;
                }
                if (route.samples != nullptr && !AddSample(*route.samples, fields))
                  walker.WarnOfDamage(head.offset);
                if (route.note) AddNote(scan, type, fields);
              });
  for (const Route& route : routes) scan.counts.push_back(route.count);
  scan.thread_pool = std::make_unique<ThreadPoolReader>(*scan.metadata);
  scan.constants = walker.ReadConstants([&](const jfr::Type& type, uint64_t id, jfr::Cursor value) {
    return scan.thread_pool->Claim(type, id, value);
  });
  return scan;
}

}  // namespace spanprof
