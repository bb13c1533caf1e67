#include "agent/signal/hotspot/method_table.h"

#include <atomic>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "tests/unit/catch.h"

namespace spanprof::agent {
namespace {

// Names a method after its number.
uint64_t InternNumber(MethodTable::Lease& lease, uint64_t number) {
  const uint64_t fingerprint = (number + 1) * 0x9e37'79b9'7f4a'7c15;
  if (const uint64_t id = lease.Find(fingerprint)) return id;
  const std::string name = std::to_string(number);
  return lease.Add(fingerprint, {0, 0, static_cast<uint16_t>(name.size()), 0, 0},
                   [&](MethodRecord& record) { name.copy(record.text(), name.size()); });
}

std::string InternedName(const MethodTable& table, uint64_t id) {
  MethodRecord* record = table.Get(id);
  return record == nullptr ? "gone" : std::string(record->text(), record->name_size);
}

// Gives the id of the first.
uint64_t FillMethodTable(MethodTable& table, uint64_t first) {
  MethodTable::Lease lease(table);
  const uint64_t id = InternNumber(lease, first);
  while (InternNumber(lease, first) != 0) ++first;
  return id;
}

TEST_CASE("a method's name outlives one renewal, and its id never names another") {
  MethodTable table(4096);
  const uint64_t first = FillMethodTable(table, 1000);
  table.RenewIfFull();
  table.RenewIfFull();
  const uint64_t second = FillMethodTable(table, 2000);
  CHECK(InternedName(table, first) == "1000");
  table.RenewIfFull();
  const uint64_t third = FillMethodTable(table, 3000);
  CHECK(InternedName(table, first) == "gone");
  CHECK(InternedName(table, second) == "2000");
  CHECK(InternedName(table, third) == "3000");
}

TEST_CASE("a generation is not emptied during a walk") {
  MethodTable table(4096);
  std::optional<MethodTable::Lease> walk(std::in_place, table);
  const uint64_t id = FillMethodTable(table, 1000);
  table.RenewIfFull();
  FillMethodTable(table, 2000);
  table.RenewIfFull();
  CHECK(InternedName(table, id) == "1000");
  CHECK(InternNumber(*walk, 1000) == id);
  walk.reset();
  table.RenewIfFull();
  CHECK(InternedName(table, id) == "gone");
}

TEST_CASE("threads add methods while the table is renewed") {
  MethodTable table(4096);
  constexpr int kNamesEach = 2000;
  std::atomic<int> running = 3;
  std::atomic<int> wrong = 0;
  const auto add = [&] {
    for (uint64_t number = 0; number < kNamesEach;) {
      uint64_t id = 0;
      {
        MethodTable::Lease lease(table);
        id = InternNumber(lease, number);
        if (id != 0 && InternedName(table, id) != std::to_string(number++)) ++wrong;
      }
      if (id == 0) std::this_thread::yield();
    }
    --running;
  };
  const std::array threads = {std::jthread(add), std::jthread(add), std::jthread(add)};
  while (running > 0) {
    table.RenewIfFull();
    std::this_thread::yield();
  }
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace spanprof::agent
