#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "cli/jfr/constants.h"
#include "cli/profile/stacks.h"

namespace spanprof {

// Turns one chunk's ids of stacks, methods and classes into the profile's.
class StackResolver {
 public:
  StackResolver(const jfr::Metadata& metadata, const jfr::Constants& constants, StackTable& table);

  StackId StackOf(uint64_t id);
  MethodId MethodOf(uint64_t id);
  std::string_view ClassName(uint64_t id) { return table_.texts[ClassNameOf(id)]; }

 private:
  static constexpr uint32_t kUnresolved = ~uint32_t{0};
  using Cache = jfr::IdMap<uint32_t, kUnresolved>;

  // Deep stacks repeat a few frames, which are quicker to know by their bytes than to decode.
  struct RecentFrame {
    uint64_t bytes = 0;
    FrameId frame = 0;
  };
  static constexpr int kRecentFrameBits = 11;

  // Slashes become dots if `dotted`.
  TextId TextOf(const jfr::Field* field, const jfr::Slot& slot, bool dotted);
  TextId ClassNameOf(uint64_t id);
  StackId ReadStack(uint64_t id);
  FrameId FrameOfRun(uint64_t bytes);
  FrameId ReadFrame(jfr::Cursor& cursor);
  MethodId ReadMethod(uint64_t id);

  const jfr::Constants& constants_;
  StackTable& table_;
  const jfr::Type* stack_type_;
  const jfr::Type* method_type_;
  const jfr::Type* class_type_;
  const jfr::Type* package_type_;
  jfr::Projection<2> stack_fields_;
  jfr::Projection<4> frame_fields_;
  jfr::Projection<3> method_fields_;
  jfr::Projection<2> class_fields_;
  jfr::Projection<1> package_fields_;

  Cache stacks_;
  Cache methods_;
  absl::flat_hash_map<std::pair<const jfr::Field*, uint64_t>, TextId> texts_;
  std::vector<FrameId> frames_;
  std::vector<RecentFrame> recent_frames_;
};

}  // namespace spanprof
