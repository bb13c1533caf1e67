#include <array>
#include <map>
#include <protozero/pbf_writer.hpp>
#include <tuple>
#include <utility>
#include <vector>

#include "cli/export/exporters.h"
#include "cli/export/gzip.h"
#include "cli/text/format.h"

namespace spanprof {
namespace {

// Field numbers of pprof's profile.proto.
enum ProfileField : uint8_t {
  kSampleType = 1,
  kSample,
  kMapping,
  kLocation,
  kFunction,
  kStringTable,
  kTimeNanos = 9,
  kDurationNanos
};
enum PairField : uint8_t { kFirst = 1, kSecond };  // of ValueType, Label, Line and Function
enum SampleField : uint8_t { kLocationIds = 1, kValues, kLabel };
enum EntryField : uint8_t { kId = 1 };  // of Mapping and Location
enum MappingField : uint8_t { kHasFunctions = 7 };
enum LocationField : uint8_t { kMappingId = 2, kLine = 4 };

// With a mapping that says it has names, pprof does not look for a binary to get them from.
constexpr uint64_t kOnlyMapping = 1;

class PprofEncoder {
 public:
  PprofEncoder(const SampleProfile& profile, std::string_view event) : profile_(profile) {
    AddPair(writer_, kSampleType, Text("samples"), Text("count"));
    if (profile.unit != Unit::kNone) {
      AddPair(writer_, kSampleType, Text(event),
              Text(profile.unit == Unit::kBytes ? "bytes" : "nanoseconds"));
    }
    writer_.add_int64(kTimeNanos, profile.start);
    writer_.add_int64(kDurationNanos, profile.end - profile.start);
    protozero::pbf_writer mapping(writer_, kMapping);
    mapping.add_uint64(kId, kOnlyMapping);
    mapping.add_bool(kHasFunctions, true);
  }

  void AddSample(StackId stack_id, ThreadId thread, const std::vector<TagId>& tags,
                 const Weight& weight) {
    const Stack stack = profile_.stacks.stacks[stack_id];
    std::vector<uint64_t> locations;
    for (const FrameId frame : stack.frames) locations.push_back(LocationOf(frame));
    if (stack.truncated || stack.frames.empty()) {
      locations.push_back(
          locations_.Intern({FunctionOf(stack.truncated ? kTruncatedFrameName : kNoStackName), 0}));
    }
    const std::array values = {weight.count, weight.value};

    protozero::pbf_writer sample(writer_, kSample);
    sample.add_packed_uint64(kLocationIds, locations.begin(), locations.end());
    sample.add_packed_int64(kValues, values.begin(),
                            values.end() - (profile_.unit == Unit::kNone ? 1 : 0));
    AddPair(sample, kLabel, Text("thread"), Text(profile_.threads[thread].name));
    for (const TagId tag : tags)
      AddPair(sample, kLabel, Text("tag"), Text(profile_.spans->tags.Name(tag)));
  }

  std::string Finish() && {
    for (uint32_t id = 1; id < locations_.size(); ++id) {
      protozero::pbf_writer location(writer_, kLocation);
      location.add_uint64(kId, id);
      location.add_uint64(kMappingId, kOnlyMapping);
      AddPair(location, kLine, locations_[id].first, locations_[id].second);
    }
    for (uint32_t id = 1; id < functions_.size(); ++id)
      AddPair(writer_, kFunction, id, functions_[id]);
    for (TextId id = 0; id < texts_.size(); ++id) writer_.add_string(kStringTable, texts_[id]);
    return std::move(bytes_);
  }

 private:
  static void AddPair(protozero::pbf_writer& parent, uint32_t field, uint64_t first,
                      uint64_t second) {
    protozero::pbf_writer pair(parent, field);
    pair.add_uint64(kFirst, first);
    pair.add_uint64(kSecond, second);
  }

  // pprof prints names as they are.
  TextId Text(std::string_view text) { return texts_.Intern(Printable(text)); }
  uint32_t FunctionOf(std::string_view name) { return functions_.Intern(Text(name)); }

  uint32_t LocationOf(FrameId id) {
    uint32_t& location = location_of_frame_[id];
    if (location == 0) {
      location = locations_.Intern({FunctionOf(profile_.stacks.FrameName(id)),
                                    std::max(profile_.stacks.frames[id].line, 0)});
    }
    return location;
  }

  const SampleProfile& profile_;
  std::string bytes_;
  protozero::pbf_writer writer_{bytes_};
  TextTable texts_;
  Interner<TextId> functions_;
  Interner<std::pair<uint32_t, int32_t>> locations_;  // a function and a line
  std::vector<uint32_t> location_of_frame_ = std::vector<uint32_t>(profile_.stacks.frames.size());
};

}  // namespace

void WritePprof(SampleSelection& selection, Output& out) {
  const SampleProfile& profile = selection.profile();
  std::map<std::tuple<StackId, ThreadId, std::vector<TagId>>, Weight> merged;
  ForEachWithTags(selection.coverage(), profile.samples.size(),
                  [&](size_t position, std::span<const TagId> tags) {
                    const Sample& sample = profile.samples[position];
                    merged[{sample.stack, sample.thread, {tags.begin(), tags.end()}}] += sample;
                  });
  PprofEncoder encoder(profile, selection.event());
  for (const auto& [key, weight] : merged) {
    const auto& [stack, thread, tags] = key;
    encoder.AddSample(stack, thread, tags, weight);
  }
  out.Write(Gzip(std::move(encoder).Finish()));
}

}  // namespace spanprof
