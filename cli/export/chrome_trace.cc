#include <algorithm>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "cli/export/exporters.h"
#include "cli/export/flows.h"
#include "cli/profile/parallel.h"
#include "cli/text/json_writer.h"

namespace spanprof {
namespace {

// A plain span, or an activation.
struct DrawnSpan {
  int64_t start;
  int64_t end;
  ThreadId thread;
  TagId tag;
};

// By thread, then by start, and the longer first.
std::vector<DrawnSpan> CollectSpans(const SampleSelection& selection) {
  PerWorker<std::vector<DrawnSpan>> found;
  selection.spans_and_partial()([&](size_t worker, std::span<const Span> batch) {
    for (const Span& span : batch) {
      if (!span.traced()) {
        found[worker].push_back({span.start, span.end, span.thread, span.tag});
        continue;
      }
      for (const Activation& one : selection.traces().OwnActivations(span.operation)) {
        if (one.thread != 0 && selection.KeepsTime(one.thread, one.start, one.end))
          found[worker].push_back({one.start, one.end, one.thread, span.tag});
      }
    }
  });
  std::vector<DrawnSpan> spans = std::move(found).Concatenate();
  std::ranges::sort(spans, {}, [](const DrawnSpan& span) {
    return std::tuple(span.thread, span.start, -span.end, span.tag);
  });
  return spans;
}

// Viewers need the slices of one track to nest. A span that only overlaps another goes to a further
// track of its thread.
class Lanes {
 public:
  // Spans must come by start, and the longer first.
  size_t Place(const DrawnSpan& span) {
    // Bounds the search. Beyond it, viewers may draw slices wrongly.
    constexpr size_t kMaxLanes = 256;
    size_t lane = 0;
    for (; lane < open_ends_.size(); ++lane) {
      std::vector<int64_t>& ends = open_ends_[lane];
      while (!ends.empty() && ends.back() <= span.start) ends.pop_back();
      if (ends.empty() || ends.back() >= span.end || lane + 1 == kMaxLanes) break;
    }
    if (lane == open_ends_.size()) open_ends_.emplace_back();
    open_ends_[lane].push_back(span.end);
    return lane;
  }

 private:
  std::vector<std::vector<int64_t>> open_ends_;
};

class TraceWriter {
 public:
  TraceWriter(const SampleProfile& profile, JsonWriter& json) : profile_(profile), json_(json) {}

  void WriteSpans(const std::vector<DrawnSpan>& spans, Flows& flows) {
    Lanes lanes;
    for (size_t i = 0; i < spans.size(); ++i) {
      const DrawnSpan& span = spans[i];
      if (i > 0 && span.thread != spans[i - 1].thread) lanes = {};
      const uint32_t track = TrackOf(span.thread, lanes.Place(span));
      WriteSlice(profile_.spans->tags.Name(span.tag), "span", track, {span.start, span.end});
      flows.Offer(span.thread, {span.start, span.end}, track);
    }
  }

  // Time in a queue is on no thread, so it goes to tracks of the process.
  void WriteQueues(const SampleSelection& selection) {
    PerWorker<std::vector<OperationId>> found;
    selection.spans_and_partial()([&](size_t worker, std::span<const Span> batch) {
      for (const Span& span : batch) {
        if (span.traced()) found[worker].push_back(span.operation);
      }
    });
    std::vector<OperationId> operations = std::move(found).Concatenate();
    std::ranges::sort(operations);
    uint64_t id = 0;
    for (const OperationId operation : operations) {
      const std::string_view tag = selection.tags().Name(selection.traces()[operation].tag);
      for (const Activation& one : selection.traces().OwnActivations(operation)) {
        if (one.queued == 0 || !selection.KeepsTime(one.thread, one.submitted(), one.start))
          continue;
        ++id;
        for (const auto& [phase, time] : {std::pair("b", one.submitted()), {"e", one.start}}) {
          WriteEvent(phase, absl::StrCat("queue: ", tag), 0, [&] {
            json_.Field("cat", "queue").Field("ts", Micros(time - profile_.start)).Field("id", id);
          });
        }
      }
    }
  }

  // Viewers drop an arrow unless a slice encloses each end, so a bare end gets an empty one.
  void WriteArrows(const std::vector<Arrow>& arrows, bool needs_span) {
    uint64_t id = 0;
    for (const Arrow& arrow : arrows) {
      if (needs_span && arrow[0].track == 0 && arrow[1].track == 0) continue;
      ++id;
      for (const ArrowEnd& end : arrow) {
        const uint32_t track = end.track != 0 ? end.track : TrackOf(end.thread, 0);
        if (end.track == 0) WriteSlice("link", "link", track, {end.time, end.time});
        const bool is_head = &end == &arrow[1];
        WriteEvent(is_head ? "f" : "s", "link", track, [&] {
          json_.Field("cat", "link").Field("ts", Micros(end.time - profile_.start)).Field("id", id);
          if (is_head) json_.Field("bp", "e");  // or it would bind to the next slice
        });
      }
    }
  }

  void WriteSamples() {
    for (const Sample& sample : profile_.samples) {
      const Stack stack = profile_.stacks.stacks[sample.stack];
      const std::string name = stack.frames.empty() ? std::string(kNoStackName)
                                                    : profile_.stacks.FrameName(stack.frames[0]);
      WriteEvent("i", name, TrackOf(sample.thread, 0), [&] {
        json_.Field("cat", "sample")
            .Field("ts", Micros(sample.time - profile_.start))
            .Field("s", "t");
      });
    }
  }

 private:
  static double Micros(int64_t nanos) { return static_cast<double>(nanos) / 1e3; }

  template <typename Fill>
  void WriteEvent(const char* phase, std::string_view name, uint32_t track, const Fill& fill) {
    json_.Object([&] {
      json_.Field("ph", phase).Field("name", name).Field("pid", 1).Field("tid", track);
      fill();
    });
  }

  void WriteSlice(std::string_view name, const char* category, uint32_t track, Interval time) {
    WriteEvent("X", name, track, [&] {
      json_.Field("cat", category)
          .Field("ts", Micros(time.start - profile_.start))
          .Field("dur", Micros(time.end - time.start));
    });
  }

  uint32_t TrackOf(ThreadId thread, size_t lane) {
    std::vector<uint32_t>& tracks = tracks_[thread];
    while (tracks.size() <= lane) {
      const std::string name =
          absl::StrCat(profile_.threads[thread].name, tracks.empty() ? "" : " (overlapping)");
      tracks.push_back(++last_track_);
      WriteEvent("M", "thread_name", last_track_,
                 [&] { json_.Key("args").Object([&] { json_.Field("name", name); }); });
    }
    return tracks[lane];
  }

  const SampleProfile& profile_;
  JsonWriter& json_;
  absl::flat_hash_map<ThreadId, std::vector<uint32_t>> tracks_;  // by lane
  uint32_t last_track_ = 0;
};

}  // namespace

size_t WriteChromeTrace(const SampleSelection& selection, Output& out) {
  const std::vector<DrawnSpan> spans = CollectSpans(selection);
  Flows flows(selection);
  JsonWriter json(out);
  json.Document([&] {
    json.Field("displayTimeUnit", "ms").Key("traceEvents").Array([&] {
      TraceWriter writer(selection.profile(), json);
      writer.WriteSpans(spans, flows);
      if (selection.traces().size() != 0) writer.WriteQueues(selection);
      writer.WriteArrows(flows.Finish(), selection.filter().SelectsSpans());
      writer.WriteSamples();
    });
  });
  return spans.size();
}

}  // namespace spanprof
