// Stacks and what they are made of, each stored once whichever chunk or file it came from.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/profile/code_origins.h"
#include "cli/profile/interner.h"
#include "cli/profile/list_set.h"

namespace spanprof {

using TextId = uint32_t;
using MethodId = uint32_t;
using FrameId = uint32_t;
using StackId = uint32_t;

// What outputs show for the frames that a stack lacks.
inline constexpr std::string_view kTruncatedFrameName = "[truncated]";
inline constexpr std::string_view kNoStackName = "[no_stack]";

using TextTable = Interner<std::string, std::string_view>;

struct Method {
  TextId class_name = 0;  // with dots
  TextId package = 0;
  TextId name = 0;
  TextId descriptor = 0;

  bool operator==(const Method&) const = default;
  template <typename H>
  friend H AbslHashValue(H hash, const Method& method) {
    return H::combine(std::move(hash), method.class_name, method.package, method.name,
                      method.descriptor);
  }
};

struct StackFrame {
  MethodId method = 0;
  int32_t line = -1;
  int32_t bci = -1;
  TextId type = 0;  // "Interpreted", "Inlined" and so on

  bool operator==(const StackFrame&) const = default;
  template <typename H>
  friend H AbslHashValue(H hash, const StackFrame& frame) {
    return H::combine(std::move(hash), frame.method, frame.line, frame.bci, frame.type);
  }
};

using Frames = std::span<const FrameId>;  // leaf first

struct Stack {
  Frames frames;
  bool truncated = false;  // outer frames are missing
};

// 0 is the empty stack, which a missing one counts as.
class StackSet {
 public:
  StackId Intern(const Stack& stack) { return lists_.Intern(stack.frames, stack.truncated); }
  Stack operator[](StackId id) const { return {lists_[id], lists_.IsMarked(id)}; }
  [[nodiscard]] uint32_t size() const { return lists_.size(); }

 private:
  ListSet lists_;
};

// What the names of a frame say of it, which is asked for each frame of each stack.
struct FrameTraits {
  TextId class_name = 0;
  bool is_java = false;
  // If it is a Java frame's, its class may have a lesser one.
  Owner best_owner = Owner::kNative;
};

struct StackTable {
  FrameId AddFrame(const StackFrame& frame);

  TextTable texts;
  Interner<Method> methods;
  Interner<StackFrame> frames;         // see AddFrame()
  std::vector<FrameTraits> traits{1};  // by frame
  StackSet stacks;
  CodeOrigins origins;
  std::vector<Owner> owners;  // by the TextId of a Java class's name

  // Profilers give a native function no class, or its library and a descriptor of their own.
  [[nodiscard]] bool IsJavaMethod(const Method& method) const {
    return !texts[method.class_name].empty() && texts[method.descriptor] != "()L;";
  }

  // "java.util.HashMap.get", or a native function's plain name.
  [[nodiscard]] std::string MethodName(const Method& method) const;
  [[nodiscard]] std::string MethodName(MethodId id) const { return MethodName(methods[id]); }
  [[nodiscard]] std::string FrameName(FrameId id) const { return MethodName(frames[id].method); }
};

}  // namespace spanprof
