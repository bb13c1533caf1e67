#include "cli/report/page_names.h"

#include <re2/re2.h>

#include <algorithm>
#include <ranges>

#include "cli/text/format.h"
#include "cli/timeline/frame_roles.h"

namespace spanprof {
namespace {

constexpr size_t kMaxTextBytes = 400;
constexpr size_t kMaxNameTableBytes = 1'500'000;
constexpr size_t kMaxStackNodes = 200'000;

// From the first Java frame to the last.
Frames JavaPartOf(const StackTable& table, Frames frames) {
  const auto is_java = [&](FrameId frame) { return IsJava(table, frame); };
  const auto begin = std::ranges::find_if(frames, is_java);
  return {begin, std::find_if(frames.rbegin(), std::reverse_iterator(begin), is_java).base()};
}

std::string WithoutAddress(std::string frame) {
  static const RE2 address(R"((\$\$Lambda|LambdaForm\$\w+?)[$+/.0-9a-fx]*(\.[^.]+)$)");
  RE2::Replace(&frame, address, R"(\1\2)");
  return frame;
}

}  // namespace

std::string PageText(std::string_view text) {
  if (text.size() <= kMaxTextBytes) return Printable(text);
  size_t end = kMaxTextBytes;
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;  // not within a character
  return Printable(text.substr(0, end)) + "…";
}

PageNames::PageNames() : omitted_(texts_.Intern("[omitted]")) {}

TextId PageNames::Add(std::string_view name) {
  if (const auto found = known_.find(name); found != known_.end()) return found->second;
  if (bytes_ > kMaxNameTableBytes) {
    overflowed_ = true;
    return omitted_;
  }
  const size_t count = texts_.size();
  const TextId id = texts_.Intern(PageText(name));
  if (id == count) bytes_ += texts_[id].size();
  known_.emplace(name, id);
  return id;
}

void PageStacks::CompareFrom(const StackTable& table) {
  table_ = &table;
  drops_addresses_ = true;
  leaves_ = {};
  frame_names_ = {};
}

uint32_t PageStacks::Add(StackId stack) {
  const auto [leaf, is_new] = leaves_.try_emplace(stack);
  if (is_new) leaf->second = Build(table_->stacks[stack]);
  return leaf->second;
}

uint32_t PageStacks::Find(Node node) const {
  // A new stack's frames get consecutive numbers, which spares most nodes a place in the map.
  if (const uint32_t next = node.first + 1; next < nodes_.size() && nodes_[next] == node)
    return next;
  if (node.first + 1 == nodes_.size()) return 0;
  const auto found = branches_.find(node);
  return found == branches_.end() ? 0 : found->second;
}

uint32_t PageStacks::Callee(Node node) {
  if (const uint32_t known = Find(node)) return known;
  if (node.first + 1 != nodes_.size()) branches_.emplace(node, nodes_.size());
  nodes_.push_back(node);
  return nodes_.size() - 1;
}

TextId PageStacks::NameOf(FrameId frame) {
  std::optional<TextId>& name = frame_names_[frame];
  if (!name) {
    const std::string text = table_->FrameName(frame);
    name = names_.Add(drops_addresses_ ? WithoutAddress(text) : text);
    if (OwnerOf(*table_, frame) == Owner::kApplication) application_.insert(*name);
  }
  return *name;
}

uint32_t PageStacks::Build(const Stack& stack) {
  frame_names_.resize(table_->frames.size());
  uint32_t at = 0;
  if (stack.truncated || stack.frames.empty())
    at = AddMarker(stack.truncated ? kTruncatedFrameName : kNoStackName);
  const Frames only_java = inner_native_frames_ ? Frames() : JavaPartOf(*table_, stack.frames);
  for (const FrameId& frame : std::views::reverse(stack.frames)) {
    if (!only_java.empty() && &frame > &only_java.front() && &frame < &only_java.back() &&
        !IsJava(*table_, frame))
      continue;
    const Node node{at, NameOf(frame)};
    const uint32_t known = Find(node);
    if ((known == 0 && nodes_.size() >= kMaxStackNodes) || node.second == names_.omitted()) {
      overflowed_ = true;
      return Callee({at, names_.omitted()});
    }
    at = known != 0 ? known : Callee(node);
  }
  return at;
}

}  // namespace spanprof
