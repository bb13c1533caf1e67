#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/timeline/frame_roles.h"

namespace spanprof {

// A stack as people read it, leaf first.
class NamedStack {
 public:
  NamedStack() = default;
  NamedStack(const StackTable& table, StackId stack);
  // For time that no code is to blame for.
  explicit NamedStack(std::string_view marker) : names_(1, std::string(marker)), owners_(1) {}

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  // The innermost frame of a library or of the application. In a wait, it says what was awaited.
  [[nodiscard]] std::optional<size_t> InnermostOutsideJdk() const;

  // The few frames that sum the stack up, in order: the leaf; InnermostOutsideJdk() and `frame`,
  // each with what it called; and the next two callers that are as worth naming as `frame` is.
  [[nodiscard]] std::vector<size_t> Excerpt(std::string_view frame) const;

  // The frames from `begin` up to `end`, without those of lambda classes and markers.
  [[nodiscard]] size_t CountMethods(size_t begin, size_t end) const;

 private:
  std::vector<std::string> names_;
  std::vector<Owner> owners_;
};

}  // namespace spanprof
