#pragma once

#include <chrono>
#include <functional>

namespace spanprof::agent {

// A disk that has not answered for this long counts as stalled.
inline constexpr std::chrono::seconds kDiskTimeout(3);

// Runs `work` on another thread, and returns whether it ended within kDiskTimeout. If not, it may
// go on for ever, so it must own all that it uses. While many such calls are stuck, `work` is not
// run at all. Its writes raise no signal.
bool RunUnlessStalled(const std::function<void()>& work);

}  // namespace spanprof::agent
