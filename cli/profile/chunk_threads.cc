#include "cli/profile/chunk_threads.h"

#include <algorithm>
#include <string>
#include <utility>

#include "cli/jfr/strings.h"

namespace spanprof {

ThreadPoolReader::ThreadPoolReader(const jfr::Metadata& metadata)
    : type_(metadata.Find("java.lang.Thread")),
      fields_(type_, {"javaName", "osName", "javaThreadId", "osThreadId"}) {}

bool ThreadPoolReader::Claim(const jfr::Type& type, uint64_t id, jfr::Cursor value) {
  if (&type != type_ || !IsVirtualThread(id)) return false;
  jfr::Projection<4>::Slots slots{};
  const jfr::Cursor whole = value;
  fields_.Read(value, slots);
  const auto& [java_name, os_name, java_id, os_id, unused] = slots;
  const int64_t expected = VirtualThreadId(id);
  if (expected == 0 || std::cmp_not_equal(java_id.number, expected) ||
      os_id.number != VirtualThreadOsId(expected) || java_name.bytes == nullptr ||
      !jfr::IsUtf8String(whole.At(java_name.bytes), VirtualThreadName(expected).view())) {
    return false;
  }
  virtual_groups_[java_id.number / Threads::kGroupSize] |= Threads::Members{1}
                                                           << (expected % Threads::kGroupSize);
  return true;
}

std::vector<ThreadIds> ThreadPoolReader::Ids(const jfr::Constants& constants) const {
  std::vector<ThreadIds> threads;
  if (type_ == nullptr) return threads;
  for (const uint64_t id : constants.IdsOf(*type_)) {
    const auto [java_name, os_name, java_id, os_id, unused] = constants.Read(type_, id, fields_);
    const ThreadIds ids{.java_id = static_cast<int64_t>(java_id.number),
                        .os_id = static_cast<int64_t>(os_id.number)};
    if (ids.java_id > 0 && ids.os_id > 0) threads.push_back(ids);
  }
  return threads;
}

ChunkThreads::ChunkThreads(const ThreadPoolReader& pool, const jfr::Constants& constants,
                           size_t process, Threads& threads) {
  if (pool.type_ == nullptr) return;
  for (const uint64_t id : constants.IdsOf(*pool.type_)) {
    const auto [java_name, os_name, java_slot, os_slot, unused] =
        constants.Read(pool.type_, id, pool.fields_);
    const int64_t java_id = std::max<int64_t>(static_cast<int64_t>(java_slot.number), 0);
    const auto os_id = static_cast<int64_t>(os_slot.number);
    if (java_id == 0 && os_id == 0) continue;
    std::string name = constants.Text(pool.fields_.field(0), java_name).value_or("");
    if (name.empty()) name = constants.Text(pool.fields_.field(1), os_name).value_or("");
    if (name.empty()) name = "#" + std::to_string(java_id != 0 ? java_id : os_id);
    described_.Insert(id, threads.Add(process, java_id, {.name = std::move(name), .os_id = os_id}));
  }
  virtual_groups_.reserve(pool.virtual_groups_.size());
  for (const auto& [number, members] : pool.virtual_groups_) {
    if (const ThreadId first = threads.AddVirtual(process, number, members))
      virtual_groups_[number] = {.first = first, .members = members};
  }
}

}  // namespace spanprof
