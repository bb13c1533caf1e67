// What a stack walk produces. Signal-safe.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace spanprof::agent {

enum class FrameKind : uint32_t {
  kMarker,    // id is a Marker
  kEnd,       // id is a StackEnd
  kNative,    // id is a NativeStep::function
  kMethodId,  // id is a jmethodID
  // From here on, id is that of a record in the MethodTable.
  kStub,
  kInterpreted,
  kC1,
  kC2,
  kInlined,
  kJavaNative,
};

// Marks a native method in a frame of kMethodId, as AsyncGetCallTrace does.
inline constexpr int32_t kNativeBci = -3;

// Has no padding, so that a stack can be hashed as bytes.
struct Frame {
  bool operator==(const Frame&) const = default;

  uintptr_t id;
  int32_t bci;  // negative if unknown
  FrameKind kind;
};

// Stands in for frames that could not be walked, and says why. The first twelve are the results of
// AsyncGetCallTrace.
enum class Marker : uint8_t {
  kNoJavaFrame,
  kClassLoadEventsOff,
  kGcActive,
  kUnknownFrameOutsideJava,
  kUnwalkableOutsideJava,
  kUnknownFrameInJava,
  kUnwalkableInJava,
  kUnknownThreadState,
  kThreadExiting,
  kDeoptimizing,
  kAtSafepoint,
  kUnknownFailure,
  kAfterLastSignal,
  kUnknownNativeFrames,
  kWaitingForCpu,
};

// In the order of Marker.
inline constexpr auto kMarkerNames = std::to_array<std::string_view>({
    "[no_java_frame]",
    "[class_load_events_off]",
    "[gc_active]",
    "[unknown_frame_outside_java]",
    "[unwalkable_outside_java]",
    "[unknown_frame_in_java]",
    "[unwalkable_in_java]",
    "[unknown_thread_state]",
    "[thread_exiting]",
    "[deoptimizing]",
    "[at_safepoint]",
    "[unknown_failure]",
    "[after_last_signal]",
    "[unknown_native_frames]",
    "[waiting_for_cpu]",
});

constexpr Frame MarkerFrame(Marker marker) {
  return {.id = static_cast<uintptr_t>(marker), .bci = -1, .kind = FrameKind::kMarker};
}

// Why a walk stopped. After all but the first, outer frames are missing.
enum class StackEnd : uint8_t {
  kWhole,
  kDepthLimit,
  kFrozenFrames,
  kDeoptimizing,
  kUnknownCode,
  kBadFrame,
  kNoRoomForNames,
};

// In the order of StackEnd.
inline constexpr auto kStackEndNames =
    std::to_array<std::string_view>({"whole", "depth_limit", "frozen_frames", "deoptimizing",
                                     "unknown_code", "bad_frame", "no_room_for_names"});

constexpr Frame EndFrame(StackEnd end) {
  return {.id = static_cast<uintptr_t>(end), .bci = -1, .kind = FrameKind::kEnd};
}

}  // namespace spanprof::agent
