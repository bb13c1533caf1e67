#include "agent/hotspot/vm_layout_reader.h"

#include <algorithm>
#include <span>
#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "agent/arch/instructions.h"
#include "agent/arch/java_frames.h"
#include "agent/signal/guarded_memory.h"
#include "common/status_macros.h"

namespace spanprof::agent {
namespace {

const VmStructs::Types kBlob = {"nmethod", "CompiledMethod", "CodeBlob"};

class LayoutReader {
 public:
  explicit LayoutReader(const VmStructs& structs) : structs_(structs) {}

  absl::StatusOr<VmLayout> Read(int jdk_version) {
    layout_.bytecode_pointer =
        jdk_version <= 8 ? arch::kBytecodePointerOffsetOnJdk8 : arch::kBytecodePointerOffset;
    layout_.varint_bias = jdk_version >= 20 ? 1 : 0;
    ReadThreads();
    ReadMethods();
    ReadBlobs();
    ReadCodeHeaps();
    ReadInterpreter();
    RETURN_IF_ERROR(status_);
    return layout_;
  }

 private:
  using Types = VmStructs::Types;

  void ReadThreads() {
    const Types thread = {"JavaThread", "Thread"};
    const Types anchor = {"JavaFrameAnchor"};
    layout_.thread = {.anchor = Field(thread, "_anchor"),
                      .stack_base = Field(thread, "_stack_base"),
                      .deoptimized_frames = Field(thread, "_vframe_array_head")};
    layout_.anchor = {.sp = Field(anchor, "_last_Java_sp"),
                      .pc = Field(anchor, "_last_Java_pc"),
                      .fp = Field(anchor, "_last_Java_fp"),
                      .in_call_wrapper = Field({"JavaCallWrapper"}, "_anchor")};
    layout_.call_stub_return = Static({"StubRoutines"}, "_call_stub_return_address");
  }

  void ReadMethods() {
    const Types fixed = {"ConstMethod"};
    layout_.method = {.const_method = Field({"Method"}, "_constMethod"),
                      .access_flags = Field({"Method"}, "_access_flags"),
                      .constants = Field(fixed, "_constants"),
                      .flags = Field(fixed, Has(fixed, "_flags") ? "_flags" : "_flags._flags"),
                      .code_size = Field(fixed, "_code_size"),
                      .name_index = Field(fixed, "_name_index"),
                      .signature_index = Field(fixed, "_signature_index"),
                      .bytecodes = Size("ConstMethod"),
                      .pool_holder = Field({"ConstantPool"}, "_pool_holder"),
                      .pool_entries = Size("ConstantPool"),
                      .class_name = Field({"Klass"}, "_name"),
                      .instance_size = Field({"Klass"}, "_layout_helper")};
    const Types symbol = {"Symbol"};
    layout_.symbol = {.length = Field(symbol, "_length"),
                      .hash = Has(symbol, "_identity_hash")
                                  ? Field(symbol, "_identity_hash")
                                  : Field(symbol, "_hash_and_refcount") + 2,
                      .body = Field(symbol, "_body")};
  }

  void ReadBlobs() {
    layout_.blob = {.block_header_size = Size("HeapBlock"),
                    .block_used = Field({"HeapBlock::Header"}, "_used"),
                    .name = Field(kBlob, "_name"),
                    .frame_size = Field(kBlob, "_frame_size"),
                    .code = PointerOrOffset("_code_begin", {"_code_offset"})};
    layout_.pc_desc = {.size = Size("PcDesc"),
                       .pc = Field({"PcDesc"}, "_pc_offset"),
                       .scope = Field({"PcDesc"}, "_scope_decode_offset")};
    VmLayout::CompiledMethod& nmethod = layout_.nmethod;
    nmethod.method = Field(kBlob, "_method");
    nmethod.level = Field(kBlob, "_comp_level");
    nmethod.compile_id = Field(kBlob, "_compile_id");
    nmethod.entry_bci = Field(kBlob, "_entry_bci");
    nmethod.original_pc = Field(kBlob, "_orig_pc_offset");
    nmethod.osr_entry = Field(kBlob, "_osr_entry_point");
    nmethod.verified_entry = Has(kBlob, "_verified_entry_point")
                                 ? Pointer("_verified_entry_point")
                                 : Plus(layout_.blob.code, "_verified_entry_offset");
    ReadDeoptHandlers();
    ReadDebugInformation();
  }

  void ReadDeoptHandlers() {
    VmLayout::CompiledMethod& nmethod = layout_.nmethod;
    nmethod.deopt_handler = PointerOrOffset(
        "_deopt_handler_begin",
        {"_deoptimize_offset", "_deopt_handler_offset", "_deopt_handler_entry_offset"});
    const Types names = {"_deopt_mh_handler_begin", "_deoptimize_mh_offset",
                         "_deopt_mh_handler_offset"};
    const bool has_second = std::ranges::any_of(names, [&](auto one) { return Has(kBlob, one); });
    nmethod.method_handle_deopt_handler =
        has_second ? PointerOrOffset(*names.begin(), names) : nmethod.deopt_handler;
  }

  // Step by step, it has moved out of the blob.
  void ReadDebugInformation() {
    VmLayout::CompiledMethod& nmethod = layout_.nmethod;
    if (!Has(kBlob, "_immutable_data")) {
      nmethod.pc_descs = Plus({}, "_scopes_pcs_offset");
      nmethod.pc_descs_end = Plus({}, "_dependencies_offset");
      nmethod.scopes = PointerOrOffset("_scopes_data_begin", {"_scopes_data_offset"});
      nmethod.metadata = Plus({}, "_metadata_offset");
      return;
    }
    nmethod.pc_descs = Plus(Pointer("_immutable_data"), "_scopes_pcs_offset");
    nmethod.scopes = nmethod.pc_descs_end = Plus(Pointer("_immutable_data"), "_scopes_data_offset");
    nmethod.metadata = Has(kBlob, "_mutable_data")
                           ? Plus(Pointer("_mutable_data"), "_relocation_size")
                           : Plus(Plus({}, "_data_offset"), "_metadata_offset");
  }

  void ReadCodeHeaps() {
    const Types cache = {"CodeCache"};
    const uint32_t memory = Field({"CodeHeap"}, "_memory");
    const uint32_t segment_map = Field({"CodeHeap"}, "_segmap");
    const uint32_t log2_size = Field({"CodeHeap"}, "_log2_segment_size");
    const uint32_t low = Field({"VirtualSpace"}, "_low_boundary");
    const uint32_t high = Field({"VirtualSpace"}, "_high_boundary");
    std::span<const uintptr_t> heaps;
    if (const auto only = structs_.StaticAddress(cache, "_heap")) {
      heaps = {&VmField<uintptr_t>(*only), 1};
    } else {
      const uintptr_t array = Static(cache, "_heaps");
      const uint32_t length = Field({"GrowableArrayBase", "GenericGrowableArray"}, "_len");
      const uint32_t data = Field({"GrowableArray<int>"}, "_data");
      if (!status_.ok()) return;
      heaps = {VmField<uintptr_t*>(array + data), VmField<uint32_t>(array + length)};
    }
    if (heaps.size() > layout_.code_heaps.size()) Miss("its code heaps");
    if (!status_.ok()) return;
    layout_.code_cache.begin = UINTPTR_MAX;
    for (size_t index = 0; const uintptr_t heap : heaps) {
      const AddressRange range{VmField<uintptr_t>(heap + memory + low),
                               VmField<uintptr_t>(heap + memory + high)};
      layout_.code_heaps[index++] = {.range = range,
                                     .segment_map = VmField<uintptr_t>(heap + segment_map + low),
                                     .log2_segment_size = VmField<uint32_t>(heap + log2_size)};
      layout_.code_cache = {std::min(layout_.code_cache.begin, range.begin),
                            std::max(layout_.code_cache.end, range.end)};
    }
  }

  // The interpreter is a row of codelets, each with a size and a description.
  void ReadInterpreter() {
    const uintptr_t queue = Static({"AbstractInterpreter"}, "_code");
    const uint32_t buffer = Field({"StubQueue"}, "_stub_buffer");
    const uint32_t first = Field({"StubQueue"}, "_queue_begin");
    const uint32_t end = Field({"StubQueue"}, "_queue_end");
    const uint32_t size = Field({"InterpreterCodelet"}, "_size");
    const uint32_t description = Field({"InterpreterCodelet"}, "_description");
    if (!status_.ok()) return;
    const auto start = VmField<uintptr_t>(queue + buffer);
    layout_.interpreter = {start + VmField<int>(queue + first), start + VmField<int>(queue + end)};

    const GuardedMemory memory;
    const arch::Instructions instructions(memory);
    size_t count = 0;
    for (uintptr_t codelet = layout_.interpreter.begin; codelet < layout_.interpreter.end;) {
      const char* name = VmField<const char*>(codelet + description);
      const uintptr_t next = codelet + VmField<uint32_t>(codelet + size);
      if (next == codelet || count == layout_.interpreter_prologues.size())
        return Miss("its interpreter");
      if (name != nullptr && absl::StrContains(name, "method entry point")) {
        layout_.interpreter_prologues[count++] = {
            codelet, instructions.EndOfInterpreterPrologue(codelet, next)};
      }
      codelet = next;
    }
    if (count == 0) Miss("its interpreter");
  }

  BlobAddress PointerOrOffset(std::string_view pointer,
                              std::initializer_list<std::string_view> offsets) {
    for (const std::string_view offset : offsets) {
      if (!Has(kBlob, pointer) && Has(kBlob, offset)) return Plus({}, offset);
    }
    return Pointer(pointer);
  }
  BlobAddress Pointer(std::string_view field) { return {.pointer_field = Field(kBlob, field)}; }
  BlobAddress Plus(BlobAddress base, std::string_view offset) {
    const std::string_view type = structs_.TypeOf(kBlob, offset);
    uint32_t& place =
        type == "u2" || type == "uint16_t" ? base.short_offset_field : base.offset_field;
    if (place != BlobAddress::kAbsent) Miss(absl::StrCat(offset, " in a known way"));
    place = Field(kBlob, offset);
    return base;
  }

  [[nodiscard]] bool Has(Types types, std::string_view field) const {
    return structs_.Offset(types, field).has_value();
  }
  uint32_t Field(Types types, std::string_view field) {
    return Require(structs_.Offset(types, field), *types.begin(), field);
  }
  uint32_t Size(std::string_view type) { return Require(structs_.SizeOf({type}), type, "size"); }
  uintptr_t Static(Types types, std::string_view field) {
    const uintptr_t address = Require(structs_.StaticAddress(types, field), *types.begin(), field);
    return address == 0 ? 0 : VmField<uintptr_t>(address);
  }
  uintptr_t Require(std::optional<uintptr_t> value, std::string_view type, std::string_view field) {
    if (!value) Miss(absl::StrCat(type, "::", field));
    return value.value_or(0);
  }
  void Miss(std::string_view what) {
    status_.Update(absl::UnimplementedError(absl::StrCat("this JVM does not describe ", what)));
  }

  const VmStructs& structs_;
  VmLayout layout_{};
  absl::Status status_;
};

}  // namespace

absl::StatusOr<VmLayout> ReadVmLayout(const VmStructs& structs, int jdk_version) {
  return LayoutReader(structs).Read(jdk_version);
}

}  // namespace spanprof::agent
