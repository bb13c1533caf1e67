// Where HotSpot keeps what a stack walk needs. Plain numbers, so that tests can make up a JVM.
#pragma once

#include <array>
#include <cstdint>

namespace spanprof::agent {

struct AddressRange {
  [[nodiscard]] bool Contains(uintptr_t address) const { return address - begin < end - begin; }

  uintptr_t begin = 0;
  uintptr_t end = 0;
};

// An address that a code blob gives as a pointer, as offsets from itself, or as the sum of those.
struct BlobAddress {
  static constexpr uint32_t kAbsent = UINT32_MAX;

  uint32_t pointer_field = kAbsent;
  uint32_t offset_field = kAbsent;
  uint32_t short_offset_field = kAbsent;  // of 16 bits
};

// Unless they say otherwise, the numbers are offsets of fields.
struct VmLayout {
  struct Thread {
    uint32_t anchor;
    uint32_t stack_base;
    uint32_t deoptimized_frames;
  } thread;

  // The last Java frame before a call out of Java.
  struct Anchor {
    uint32_t sp;
    uint32_t pc;
    uint32_t fp;
    uint32_t in_call_wrapper;
  } anchor;

  struct CodeHeap {
    AddressRange range;
    uintptr_t segment_map;  // an address
    uint32_t log2_segment_size;
  };
  std::array<CodeHeap, 4> code_heaps;
  AddressRange code_cache;

  struct Blob {
    uint32_t block_header_size;
    uint32_t block_used;
    uint32_t name;
    uint32_t frame_size;
    BlobAddress code;
  } blob;

  struct CompiledMethod {
    uint32_t method;
    uint32_t level;
    uint32_t entry_bci;
    uint32_t original_pc;
    uint32_t osr_entry;
    BlobAddress verified_entry;
    BlobAddress deopt_handler;
    BlobAddress method_handle_deopt_handler;  // the same, where there is only one
    BlobAddress pc_descs;
    BlobAddress pc_descs_end;
    BlobAddress scopes;
    BlobAddress metadata;
    uint32_t compile_id;
  } nmethod;

  struct PcDesc {
    uint32_t size;
    uint32_t pc;
    uint32_t scope;
  } pc_desc;

  struct Method {
    uint32_t const_method;
    uint32_t access_flags;
    // In the ConstMethod.
    uint32_t constants;
    uint32_t flags;
    uint32_t code_size;
    uint32_t name_index;
    uint32_t signature_index;
    uint32_t bytecodes;
    // In the ConstantPool, and its Klass.
    uint32_t pool_holder;
    uint32_t pool_entries;
    uint32_t class_name;
    uint32_t instance_size;
  } method;

  struct Symbol {
    uint32_t length;
    uint32_t hash;  // 16 random bits
    uint32_t body;
  } symbol;

  AddressRange interpreter;
  // The start of each kind of method, up to where the frame pointer is set.
  std::array<AddressRange, 64> interpreter_prologues;
  intptr_t bytecode_pointer;     // from the frame pointer
  uintptr_t call_stub_return;    // an address
  uint8_t varint_bias;           // a number: from JDK 20, no byte of a varint is 0
  bool method_ids_are_pointers;  // to the pointer to the method, as up to JDK 25
};

}  // namespace spanprof::agent
