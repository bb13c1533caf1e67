#include "agent/jfr/process_info.h"

#include <limits>

namespace spanprof::agent {

void WriteProcessInfo(const ProcessInfo& info, uint64_t ticks, ByteBuffer& out) {
  constexpr uint64_t kForever = std::numeric_limits<int64_t>::max();
  out.Event(jfr::kActiveRecording, [&] {
    out.Long(ticks).Long(1).String("spanprof " SPANPROF_VERSION).String(info.destination);
    out.Long(kForever).Long(0).Long(info.recording_start_millis).Long(kForever);
  });
  for (const Setting& setting : info.settings) {
    out.Event(jfr::kActiveSetting, [&] {
      out.Long(ticks).Long(setting.event).String(setting.name).String(setting.value);
    });
  }
  out.Event(jfr::kJvmInformation, [&, &jvm = info.jvm] {
    out.Long(ticks).String(jvm.name).String(jvm.version).String(jvm.arguments).String(jvm.flags);
    out.String(jvm.java_arguments).Long(jvm.start_millis).Long(jvm.pid);
  });
  out.Event(jfr::kOsInformation, [&] { out.Long(ticks).String(info.machine.os_version); });
  out.Event(jfr::kCpuInformation, [&, &machine = info.machine] {
    out.Long(ticks).String(machine.cpu_type).String(machine.cpu_model);
    out.Int(machine.sockets).Int(machine.cores).Int(machine.hardware_threads);
  });
}

}  // namespace spanprof::agent
