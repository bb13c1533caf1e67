// What the frames of a stack say about it.
#pragma once

#include <string>

#include "cli/profile/stacks.h"
#include "cli/why/timeline.h"

namespace spanprof {

// Neither a native function, a stub nor a marker.
bool IsJava(const StackTable& table, FrameId frame);

Owner OwnerOf(const StackTable& table, FrameId frame);

// What a thread that is off the CPU with this stack waits for.
TimeKind KindOfWait(const StackTable& table, StackId stack);

// Whether a thread that is off the CPU with this stack made no blocking call, but was stopped by
// the JVM, as for a safepoint.
bool IsStoppedByJvm(const StackTable& table, StackId stack);

// The frame nearest the leaf that has the best owner.
std::string OwnFrameName(const StackTable& table, StackId stack);

}  // namespace spanprof
