#include "cli/profile/stack_resolver.h"

#include <algorithm>
#include <array>
#include <bit>

namespace spanprof {
namespace {

// Format 1.0 has other names for the same types, so they are found through the fields that use
// them.
const jfr::Type* TypeOfField(const jfr::Type* owner, std::string_view name) {
  const jfr::Field* field = owner == nullptr ? nullptr : owner->FindField(name);
  return field == nullptr ? nullptr : field->type;
}

const jfr::Type* FindStackType(const jfr::Metadata& metadata) {
  for (const jfr::Type& type : metadata.types()) {
    if (const jfr::Type* stack = TypeOfField(&type, "stackTrace");
        stack != nullptr && type.is_event) {
      return stack;
    }
  }
  return nullptr;
}

}  // namespace

StackResolver::StackResolver(const jfr::Metadata& metadata, const jfr::Constants& constants,
                             StackTable& table)
    : constants_(constants),
      table_(table),
      stack_type_(FindStackType(metadata)),
      method_type_(TypeOfField(TypeOfField(stack_type_, "frames"), "method")),
      class_type_(TypeOfField(method_type_, "type")),
      package_type_(TypeOfField(class_type_, "package")),
      stack_fields_(stack_type_, {"truncated", "frames"}),
      frame_fields_(TypeOfField(stack_type_, "frames"),
                    {"method", "lineNumber", "bytecodeIndex", "type"}),
      method_fields_(method_type_, {"type", "name", "descriptor"}),
      class_fields_(class_type_, {"name", "package"}),
      package_fields_(package_type_, {"name"}) {}

StackId StackResolver::StackOf(uint64_t id) {
  return stacks_.FindOrMake(id, [&] { return ReadStack(id); });
}

MethodId StackResolver::MethodOf(uint64_t id) {
  return methods_.FindOrMake(id, [&] { return ReadMethod(id); });
}

TextId StackResolver::ClassNameOf(uint64_t id) {
  return TextOf(class_fields_.field(0), constants_.Read(class_type_, id, class_fields_)[0], true);
}

TextId StackResolver::TextOf(const jfr::Field* field, const jfr::Slot& slot, bool dotted) {
  const uint64_t place =
      slot.bytes == nullptr ? slot.number : reinterpret_cast<uintptr_t>(slot.bytes);
  const auto [entry, added] = texts_.try_emplace({field, place});
  if (added) {
    std::string text = constants_.Text(field, slot).value_or("");
    if (dotted) std::ranges::replace(text, '/', '.');
    entry->second = table_.texts.Intern(text);
  }
  return entry->second;
}

inline FrameId StackResolver::FrameOfRun(uint64_t bytes) {
  RecentFrame& recent = recent_frames_[bytes * 0x9E3779B97F4A7C15 >> (64 - kRecentFrameBits)];
  if (recent.bytes != bytes) [[unlikely]] {
    const auto encoded = std::bit_cast<std::array<char, 24>>(std::array<uint64_t, 3>{bytes});
    static_assert(encoded.size() == sizeof(bytes) + jfr::Cursor::kSlack);
    jfr::Cursor cursor(encoded.data(), encoded.data() + sizeof(bytes), true);
    recent = {.bytes = bytes, .frame = ReadFrame(cursor)};
  }
  return recent.frame;
}

StackId StackResolver::ReadStack(uint64_t id) {
  const auto [truncated, frames, unused] = constants_.Read(stack_type_, id, stack_fields_);
  const jfr::Field* array = stack_fields_.field(1);
  frames_.clear();
  recent_frames_.resize(1 << kRecentFrameBits);
  if (frames.bytes != nullptr && array->array && !array->pooled) {
    jfr::Cursor cursor = constants_.At(frames.bytes);
    const size_t integers = jfr::IsOnlyIntegers(*array->type) ? array->type->fields.size() : 0;
    frames_.resize(cursor.Count());
    for (FrameId *next = frames_.data(), *end = next + frames_.size(); next != end;) {
      const auto add = [&](uint64_t bytes) { *next++ = FrameOfRun(bytes); };
      if (integers == 0 || cursor.ShortRuns(integers, end - next, add) == 0)
        *next++ = ReadFrame(cursor);
    }
  }
  return table_.stacks.Intern({.frames = frames_, .truncated = truncated.number != 0});
}

FrameId StackResolver::ReadFrame(jfr::Cursor& cursor) {
  // A field that the type lacks keeps its value: no line, and no bytecode index.
  jfr::Projection<4>::Slots slots{{{}, {.number = ~uint64_t{0}}, {.number = ~uint64_t{0}}}};
  frame_fields_.Read(cursor, slots);
  return table_.AddFrame({.method = MethodOf(slots[0].number),
                          .line = static_cast<int32_t>(slots[1].number),
                          .bci = static_cast<int32_t>(slots[2].number),
                          .type = TextOf(frame_fields_.field(3), slots[3], false)});
}

MethodId StackResolver::ReadMethod(uint64_t id) {
  if (constants_.Find(method_type_, id) == nullptr) return 0;
  const auto [owner, name, descriptor, unused] = constants_.Read(method_type_, id, method_fields_);
  const jfr::Slot package = constants_.Read(class_type_, owner.number, class_fields_)[1];
  const jfr::Slot package_name = constants_.Read(package_type_, package.number, package_fields_)[0];
  return table_.methods.Intern({.class_name = ClassNameOf(owner.number),
                                .package = TextOf(package_fields_.field(0), package_name, true),
                                .name = TextOf(method_fields_.field(1), name, false),
                                .descriptor = TextOf(method_fields_.field(2), descriptor, false)});
}

}  // namespace spanprof
