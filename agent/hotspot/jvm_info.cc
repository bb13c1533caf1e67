#include "agent/hotspot/jvm_info.h"

#include <unistd.h>

#include <span>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "agent/hotspot/jvmti_util.h"
#include "agent/os/clock.h"
#include "common/file.h"

namespace spanprof::agent {
namespace {

std::string Property(jvmtiEnv* jvmti, const char* name) {
  JvmtiBuffer<char> value(jvmti);
  jvmti->GetSystemProperty(name, value.out());
  // These hold the command line's own bytes, not the JVM's modified UTF-8.
  return value.get() == nullptr ? "" : value.get();
}

std::string JoinArguments(const VmStructs& structs, std::string_view kind) {
  const auto array = structs.StaticAddress({"Arguments"}, absl::StrCat("_jvm_", kind, "_array"));
  const auto count = structs.StaticAddress({"Arguments"}, absl::StrCat("_num_jvm_", kind));
  if (!array || !count) return "";
  return absl::StrJoin(std::span(VmField<const char**>(*array), VmField<int>(*count)), " ");
}

uint64_t ProcessStartMillis() {
  constexpr size_t kStartTimeField = 19;  // counted from the one after the name
  const std::string stat = ReadKernelFile("/proc/self/stat");
  const std::vector<std::string_view> fields =
      absl::StrSplit(std::string_view(stat).substr(stat.rfind(')') + 1), ' ', absl::SkipEmpty());
  uint64_t since_boot = 0;
  if (fields.size() <= kStartTimeField || !absl::SimpleAtoi(fields[kStartTimeField], &since_boot)) {
    return 0;
  }
  const uint64_t boot_nanos = ReadClockNanos(CLOCK_REALTIME) - ReadClockNanos(CLOCK_BOOTTIME);
  return (boot_nanos / 1'000'000) + (since_boot * 1000 / sysconf(_SC_CLK_TCK));
}

}  // namespace

std::string ReadJvmOptions(const VmStructs& structs) {
  return absl::StrCat(JoinArguments(structs, "args"), " ", JoinArguments(structs, "flags"));
}

JvmInfo ReadJvmInfo(jvmtiEnv* jvmti, const VmStructs& structs) {
  const auto release = structs.StaticAddress({"Abstract_VM_Version"}, "_s_internal_vm_info_string");
  return {.name = Property(jvmti, "java.vm.name"),
          .version = release ? VmField<const char*>(*release) : Property(jvmti, "java.vm.version"),
          .arguments = JoinArguments(structs, "args"),
          .flags = JoinArguments(structs, "flags"),
          .java_arguments = Property(jvmti, "sun.java.command"),
          .start_millis = ProcessStartMillis(),
          .pid = getpid()};
}

}  // namespace spanprof::agent
