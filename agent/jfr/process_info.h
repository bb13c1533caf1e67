#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "agent/jfr/byte_buffer.h"
#include "agent/os/machine_info.h"

namespace spanprof::agent {

struct JvmInfo {
  std::string name;
  std::string version;
  std::string arguments;
  std::string flags;
  std::string java_arguments;
  uint64_t start_millis = 0;
  int pid = 0;
};

struct Setting {
  uint8_t event_id;
  std::string name;
  std::string value;
};

// What every chunk repeats, so that it stands alone.
struct ProcessInfo {
  MachineInfo machine;
  JvmInfo jvm;
  std::vector<Setting> settings;
  std::string destination;
  uint64_t recording_start_millis = 0;
};

void WriteProcessInfo(const ProcessInfo& info, uint64_t ticks, ByteBuffer& out);

}  // namespace spanprof::agent
