#pragma once

#include <exception>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace spanprof::agent {

// No exception may cross into the JVM or libc. Ours all mean that memory or threads ran out.

// For callbacks, which have nobody to tell: what they could not do stays undone.
template <typename Function>
void SwallowExceptions(const Function& function) noexcept {
  try {
    function();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  }
}

template <typename Function>
absl::Status CatchToStatus(const Function& function) {
  try {
    return function();
  } catch (const std::exception& error) {
    return absl::ResourceExhaustedError(absl::StrCat("out of resources: ", error.what()));
  }
}

}  // namespace spanprof::agent
