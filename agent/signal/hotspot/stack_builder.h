// Turns the frames that a walk finds into those of a sample. Signal-safe.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "agent/signal/frame.h"
#include "agent/signal/hotspot/code_cache.h"
#include "agent/signal/hotspot/known_site.h"
#include "agent/signal/hotspot/method_reader.h"
#include "agent/signal/hotspot/method_table.h"
#include "agent/signal/stack_walker.h"

namespace spanprof::agent {

// The result of one step of a walk. Nothing: go on.
using WalkEnd = std::optional<StackEnd>;

template <MemoryReader Memory>
class StackBuilder {
 public:
  using Site = typename CodeCache<Memory>::Site;

  StackBuilder(const Memory& memory, const VmLayout& layout, MethodTable& table,
               std::span<Frame> frames)
      : code_(memory, layout), methods_(memory, layout), names_(table), frames_(frames) {}

  WalkEnd Add(const Frame& frame) {
    if (depth_ + 1 >= frames_.size()) return StackEnd::kDepthLimit;
    if (frame.id == 0 && frame.kind != FrameKind::kMarker) return StackEnd::kNoRoomForNames;
    frames_[depth_++] = frame;
    return std::nullopt;
  }

  // Recursion repeats the method of the last frame, which need not be read again.
  [[nodiscard]] VmMethod OpenMethod(uintptr_t address) const {
    return address == last_method_.address ? last_method_ : methods_.Open(address);
  }

  WalkEnd AddStub(CodeBlob blob) {
    return Add({methods_.InternText(code_.Name(blob), names_), -1, FrameKind::kStub});
  }

  WalkEnd AddInterpreted(const VmMethod& method, int32_t bci) {
    const bool native = bci < 0 && methods_.IsNative(method);
    return AddJava(method, bci, native ? FrameKind::kJavaNative : FrameKind::kInterpreted);
  }

  WalkEnd AddNativeWrapper(CodeBlob blob) {
    return AddJava(methods_.Open(code_.Method(blob)), -1, FrameKind::kJavaNative);
  }

  // The compiled method, and those that are inlined into it at `site`.
  WalkEnd AddCompiled(CodeBlob blob, Site site) {
    if (site.scope == 0) return AddJava(methods_.Open(code_.Method(blob)), -1, KindOf(blob));
    for (uint32_t offset = site.scope; offset != 0;) {
      const Scope scope = code_.ScopeAt(blob, offset);
      // A caller is written before the methods that are inlined into it.
      if (scope.caller >= offset) return StackEnd::kBadFrame;
      offset = scope.caller;
      const FrameKind kind = offset == 0 ? KindOf(blob) : FrameKind::kInlined;
      if (const WalkEnd end = AddJava(methods_.Open(scope.method), scope.bci, kind)) return end;
    }
    return std::nullopt;
  }

  // The same for a whole frame that is in a call. A call of a Java method has a site of its own.
  [[gnu::noinline]] WalkEnd AddCall(CodeBlob blob, const FramePosition& frame, bool calls_java) {
    const uintptr_t pc = code_.OriginalPc(blob, frame);
    const Site site = code_.SiteAt(blob, pc);
    if (calls_java && !site.exact) return StackEnd::kBadFrame;
    const uint32_t innermost = depth_;
    if (const WalkEnd end = AddCompiled(blob, site)) return end;
    const std::span added = frames_.subspan(innermost, depth_ - innermost);
    const uintptr_t size = code_.FrameBytes(blob);
    // The address of the deoptimization handler stands for a different site in each frame.
    if (site.exact && pc == frame.pc && KnownSite::CanHold(size, added.size()))
      names_.AddSite(pc, KnownSite(code_.CompileId(blob), size, added));
    return std::nullopt;
  }

  // The blob is only compared, so that the next frame need not wait for it to be read.
  bool Recall(CodeBlob blob, uintptr_t pc, KnownSite& site) const {
    return names_.FindSite(pc, site) && site.compile_id() == code_.CompileId(blob);
  }

  WalkEnd AddKnown(const KnownSite& site) {
    for (size_t index = 0; depth_ + 1 < frames_.size(); ++index) {
      const Frame frame = site.FrameAt(index, names_.high_id_bits());
      frames_[depth_++] = frame;
      if (frame.kind != FrameKind::kInlined) return std::nullopt;
    }
    return StackEnd::kDepthLimit;
  }

  Walk Finish(StackEnd end) {
    const bool failed = depth_ == 0 && end != StackEnd::kWhole;
    if (end != StackEnd::kWhole && (end != StackEnd::kDepthLimit || failed)) {
      frames_[depth_++] = EndFrame(end);
    }
    if (depth_ == 0) frames_[depth_++] = MarkerFrame(Marker::kNoJavaFrame);
    return {.depth = depth_, .end = end, .failed = failed};
  }

  [[nodiscard]] size_t capacity() const { return frames_.size(); }

 private:
  WalkEnd AddJava(const VmMethod& method, int32_t bci, FrameKind kind) {
    if (!method.valid()) return StackEnd::kBadFrame;
    if (method.address != last_method_.address) {
      const uint64_t id = methods_.Intern(method, names_);
      if (id == 0 && !methods_.HasNames(method)) return StackEnd::kBadFrame;
      last_method_ = method;
      last_id_ = id;
    }
    return Add({last_id_, bci, kind});
  }

  [[nodiscard]] FrameKind KindOf(CodeBlob blob) const {
    return code_.IsOptimized(blob) ? FrameKind::kC2 : FrameKind::kC1;
  }

  CodeCache<Memory> code_;
  MethodReader<Memory> methods_;
  MethodTable::Lease names_;
  std::span<Frame> frames_;
  uint32_t depth_ = 0;
  VmMethod last_method_;
  uint64_t last_id_ = 0;
};

}  // namespace spanprof::agent
