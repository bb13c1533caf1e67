// The names and stacks of a page. Both tables are bounded, and serve first what is asked for first.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "cli/profile/stacks.h"

namespace spanprof {

// Printable, and cut short if it is very long.
std::string PageText(std::string_view text);

class PageNames {
 public:
  PageNames();

  // Once the table is full, a new name gives `omitted()`.
  TextId Add(std::string_view name);
  [[nodiscard]] TextId omitted() const { return omitted_; }
  [[nodiscard]] bool overflowed() const { return overflowed_; }
  [[nodiscard]] const TextTable& texts() const { return texts_; }

 private:
  TextTable texts_;
  absl::flat_hash_map<std::string, TextId> known_;
  size_t bytes_ = 0;
  TextId omitted_;
  bool overflowed_ = false;
};

// A tree of frames, in which a stack is its leaf's number. 0 is the root, which has no frame.
class PageStacks {
 public:
  using Node = std::pair<uint32_t, TextId>;  // its caller and its name

  PageStacks(const StackTable& table, PageNames& names) : table_(&table), names_(names) {}

  // Stacks of lock events lack the native frames between Java frames. Where kinds of time share
  // a tree, all must lack them, or a method would have a box for each kind.
  void LeaveOutInnerNativeFrames() { inner_native_frames_ = false; }

  // Later stacks are of this table. To share boxes with another JVM's, their generated classes lose
  // the addresses in their names.
  void CompareFrom(const StackTable& table);

  // What the tree has no room for becomes one frame that says so, under the callers that fit.
  uint32_t Add(StackId stack);
  // A stack of one frame, for time that has no other.
  uint32_t AddMarker(std::string_view name) { return Callee({0, names_.Add(name)}); }

  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] bool IsApplication(TextId name) const { return application_.contains(name); }
  [[nodiscard]] bool overflowed() const { return overflowed_ || names_.overflowed(); }

 private:
  // 0 if it is not in the tree.
  [[nodiscard]] uint32_t Find(Node node) const;
  uint32_t Callee(Node node);
  TextId NameOf(FrameId frame);
  uint32_t Build(const Stack& stack);

  const StackTable* table_;
  PageNames& names_;
  std::vector<Node> nodes_{Node{0, 0}};
  absl::flat_hash_map<Node, uint32_t> branches_;  // the nodes that do not follow their callers
  absl::flat_hash_map<StackId, uint32_t> leaves_;
  std::vector<std::optional<TextId>> frame_names_;  // by frame
  absl::flat_hash_set<TextId> application_;
  bool inner_native_frames_ = true;
  bool drops_addresses_ = false;
  bool overflowed_ = false;
};

}  // namespace spanprof
