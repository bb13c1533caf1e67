#include "agent/hotspot/safepoint_variables.h"

#include <algorithm>
#include <array>

#include "agent/arch/cpu.h"
#include "agent/hotspot/perf_counters.h"
#include "agent/hotspot/private_variables.h"

namespace spanprof::agent {
namespace {

template <typename T>
T ReadIfFound(const ForeignMemory& memory, uintptr_t address) {
  return address == 0 ? 0 : memory.Read<T>(address);
}

std::string ReadGcCause(const ForeignMemory& memory, std::string_view counter) {
  std::string text;
  for (const char& place : counter) {
    const auto letter = memory.Read<uint8_t>(reinterpret_cast<uintptr_t>(&place));
    if (letter < ' ' || letter > '~') break;
    text += static_cast<char>(letter);
  }
  return text == "No GC" ? "" : text;
}

// "ThreadDump" for "_ZTV13VM_ThreadDump".
std::string_view OperationOfVtable(std::string_view symbol) {
  if (!symbol.starts_with("_ZTV")) return {};
  symbol.remove_prefix(std::min(symbol.find_first_not_of("0123456789", 4), symbol.size()));
  return symbol.starts_with("VM_") ? symbol.substr(3) : std::string_view();
}

}  // namespace

SafepointVariables::SafepointVariables(const VmStructs& structs) {
  ForEachPrivateVariable(structs, [this](std::string_view name, uintptr_t address, uint64_t size) {
    NoteVariable(name, address, size);
  });
  const std::string_view counters = FindPerfMemory(structs);
  total_time_to_stop_ = FindPerfCounter(counters, "sun.rt.safepointSyncTime");
  gc_cause_ = FindPerfCounter(counters, "sun.gc.cause");
  last_gc_cause_ = FindPerfCounter(counters, "sun.gc.lastCause");
}

void SafepointVariables::NoteVariable(std::string_view name, uintptr_t address, uint64_t size) {
  using Own = SafepointVariables;
  struct Wanted {
    std::string_view symbol;
    uint64_t least_size;
    uintptr_t Own::* address;
  };
  static constexpr auto kWanted = std::to_array<Wanted>({
      {"_ZN20SafepointSynchronize6_stateE", 4, &Own::state_},
      {"_ZN20SafepointSynchronize18_safepoint_counterE", 4, &Own::counter_},
      {"_ZN8VMThread17_cur_vm_operationE", 8, &Own::operation_},
      {"_ZN12VM_Operation6_namesE", 8, &Own::operation_names_},
      {"_ZN9GC_locker9_needs_gcE", 1, &Own::gc_is_due_},
      {"_ZN8GCLocker9_needs_gcE", 1, &Own::gc_is_due_},
      {"_ZN8GCLocker22_is_gc_request_pendingE", 1, &Own::gc_is_due_},
      {"_ZN12ZJNICritical6_countE", 8, &Own::zgc_criticals_},
      {"_ZN16SafepointTracing13_current_typeE", 4, &Own::operation_type_},
      {"_ZN16SafepointTracing29_last_safepoint_begin_time_nsE", 8, &Own::start_},
      {"_ZN16SafepointTracing28_last_safepoint_sync_time_nsE", 8, &Own::all_stopped_},
      {"_ZN16SafepointTracing29_last_safepoint_leave_time_nsE", 8, &Own::leaving_},
      {"_ZN16SafepointTracing27_last_safepoint_end_time_nsE", 8, &Own::end_},
      {"_ZN16SafepointTracing17_last_app_time_nsE", 8, &Own::time_between_},
      {"_ZN14RuntimeService16_safepoint_timerE", 8, &Own::safepoint_timer_},
      {"_ZN14RuntimeService10_app_timerE", 8, &Own::application_timer_},
      {"_ZL18initial_time_count", 8, &Own::timer_origin_},
  });
  const auto* const wanted = std::ranges::find(kWanted, name, &Wanted::symbol);
  if (wanted != kWanted.end() && size >= wanted->least_size) {
    this->*wanted->address = address;
    if (wanted->address == &Own::operation_names_) operation_count_ = size / sizeof(uintptr_t);
  } else if (const std::string_view operation = OperationOfVtable(name); !operation.empty()) {
    // An object points past its vtable's offset and type information.
    operations_by_vtable_[address + (2 * sizeof(uintptr_t))] = operation;
  }
}

SafepointVariables::Times SafepointVariables::ReadTimes(const ForeignMemory& memory) const {
  const auto read = [&](uintptr_t address) {
    arch::OrderLoads();
    return ReadIfFound<uint64_t>(memory, address);
  };
  Times times;
  if (start_ != 0 && end_ != 0) {
    times = {.start = read(start_), .all_stopped = read(all_stopped_), .end = read(end_)};
    if (time_between_ != 0) times.end_before = times.start - read(time_between_);
    // The threads that it wakes may preempt the VM thread before it notes the end.
    if (const uint64_t left = read(leaving_); left >= times.start) times.end = left;
    if (read(start_) != times.start) return {};
  } else if (const uint64_t timer = read(safepoint_timer_);
             timer != 0 && application_timer_ != 0 && timer_origin_ != 0) {
    times = {.start = read(timer_origin_) + timer,
             .end = read(timer_origin_) + read(application_timer_)};
    if (read(safepoint_timer_) != timer) return {};
  }
  // These may still be those of the safepoint before.
  if (times.all_stopped < times.start) times.all_stopped = 0;
  if (times.end < times.start) times.end = 0;
  return times;
}

SafepointVariables::Phase SafepointVariables::ReadPhase(const ForeignMemory& memory) const {
  const auto state = ReadIfFound<uint32_t>(memory, state_);
  return state <= static_cast<uint32_t>(Phase::kStopped) ? static_cast<Phase>(state)
                                                         : Phase::kRunning;
}

// The counter rises twice for each, and becomes even at the end.
uint16_t SafepointVariables::CountEnded(const ForeignMemory& memory) const {
  return ReadIfFound<uint32_t>(memory, counter_) / 2;
}

uint64_t SafepointVariables::TotalTimeToStop(const ForeignMemory& memory) const {
  return total_time_to_stop_.size() < sizeof(uint64_t)
             ? 0
             : memory.Read<uint64_t>(reinterpret_cast<uintptr_t>(total_time_to_stop_.data()));
}

std::string_view SafepointVariables::OperationName(const ForeignMemory& memory) const {
  if (operation_type_ != 0) {
    const auto type = memory.Read<uint32_t>(operation_type_);
    const char* name = type < operation_count_
                           ? VmField<const char*>(operation_names_ + (type * sizeof(uintptr_t)))
                           : nullptr;
    return name == nullptr ? "" : name;
  }
  if (ReadPhase(memory) == Phase::kRunning) return {};
  const auto found = operations_by_vtable_.find(
      ReadIfFound<uintptr_t>(memory, ReadIfFound<uintptr_t>(memory, operation_)));
  return found == operations_by_vtable_.end() ? std::string_view() : found->second;
}

// It is the first field of VM_Operation.
uintptr_t SafepointVariables::Asker(const ForeignMemory& memory) const {
  const auto operation = ReadIfFound<uintptr_t>(memory, operation_);
  return operation == 0 ? 0 : memory.Read<uintptr_t>(operation + sizeof(uintptr_t));
}

std::string SafepointVariables::GcCause(const ForeignMemory& memory) const {
  return ReadGcCause(memory, gc_cause_);
}

std::string SafepointVariables::LastGcCause(const ForeignMemory& memory) const {
  return ReadGcCause(memory, last_gc_cause_);
}

// ZGC makes its count negative, and waits for it to become -1.
bool SafepointVariables::CollectorWantsCriticalsEnded(const ForeignMemory& memory) const {
  return ReadIfFound<uint8_t>(memory, gc_is_due_) != 0 ||
         static_cast<int64_t>(ReadIfFound<uint64_t>(memory, zgc_criticals_)) < -1;
}

}  // namespace spanprof::agent
