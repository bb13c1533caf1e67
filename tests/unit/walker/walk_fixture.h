#pragma once

#include <string>
#include <vector>

#include "agent/signal/hotspot/frozen_walk.h"
#include "agent/signal/hotspot/vm_walk.h"
#include "tests/unit/walker/made_up_jvm.h"

namespace spanprof::agent {

// Starts with the thread in `main`, and with `outer` compiled.
struct WalkFixture : MadeUpJvm {
  explicit WalkFixture(uint8_t varint_bias = 0) : MadeUpJvm(varint_bias) {
    EnterJava();
    Interpret(Method("main"), 1);
  }

  // Leaf first, as "name:kind@bci".
  std::string Stack(size_t max_depth = 64) {
    frames.assign(max_depth + 1, {});
    walk = VmWalk(memory, {layout, native, table, true}, {thread, is_virtual}, cpu, frames).Run();
    return Text();
  }

  std::string Frozen(const std::vector<AddressRange>& chunks, size_t max_depth = 64) {
    frames.assign(max_depth + 1, {});
    walk = FrozenWalk(memory, layout, table, frames).Run(chunks);
    return Text();
  }

  [[nodiscard]] std::string Text() const {
    std::string text;
    for (const Frame& frame : std::span(frames).first(walk.depth)) {
      text += (text.empty() ? "" : " ") + TextOf(frame);
    }
    return text;
  }

  [[nodiscard]] std::string TextOf(const Frame& frame) const {
    if (frame.kind == FrameKind::kMarker) return std::string(kMarkerNames.at(frame.id));
    if (frame.kind == FrameKind::kEnd) return "[" + std::string(kStackEndNames.at(frame.id)) + "]";
    constexpr std::array kKinds = {":stub", "", ":c1", ":c2", ":inlined", ":native"};
    MethodRecord& record = *table.Get(frame.id);
    return std::string(record.text() + record.class_size, record.name_size) +
           kKinds.at(static_cast<size_t>(frame.kind) - static_cast<size_t>(FrameKind::kStub)) +
           (frame.bci < 0 ? "" : "@" + std::to_string(frame.bci));
  }

  uintptr_t outer = Method("outer");
  uintptr_t inner = Method("inner");
  uintptr_t leaf = Method("leaf");
  Code compiled = Compile(outer, {{40, {{outer, 3}}}, {60, {{outer, 700}, {inner, 5}, {leaf, 0}}}});
  bool is_virtual = false;
  NativeUnwinder native;
  MethodTable table{1 << 20};
  std::vector<Frame> frames;
  Walk walk;
};

}  // namespace spanprof::agent
