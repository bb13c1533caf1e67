// The live tests give killed files to real readers. These reach the states that a kill rarely hits.
#include "agent/jfr/chunk_file.h"

#include <functional>
#include <optional>
#include <random>
#include <vector>

#include "agent/jfr/schema.h"
#include "events/spans.h"
#include "tests/unit/catch.h"

namespace spanprof::agent {
namespace {

constexpr uint64_t kPageSize = ChunkFile::kPageSize;

uint64_t BigEndianAt(std::string_view bytes, size_t offset) {
  uint64_t value = 0;
  for (const char byte : bytes.substr(offset, 8)) value = value << 8 | static_cast<uint8_t>(byte);
  return value;
}

uint64_t VarintAt(std::string_view bytes, size_t& offset) {
  uint64_t value = 0;
  for (int shift = 0;; shift += 7) {
    const uint64_t byte = static_cast<uint8_t>(bytes.at(offset++));
    if (shift == 56) return value | byte << shift;
    value |= (byte & 0x7F) << shift;
    if (byte < 0x80) return value;
  }
}

bool CheckpointChainHolds(std::string_view chunk) {
  for (size_t start = BigEndianAt(chunk, 16);;) {
    size_t cursor = start;
    VarintAt(chunk, cursor);
    if (VarintAt(chunk, cursor) != jfr::kCheckpointEvent) return false;
    VarintAt(chunk, cursor);
    VarintAt(chunk, cursor);
    const uint64_t distance = VarintAt(chunk, cursor);
    if (distance == 0) return true;
    start += distance;
  }
}

// How many test events the file holds; nothing unless chunks and events tile it exactly and the
// events count up from 0.
std::optional<uint64_t> CountEvents(std::string_view file) {
  uint64_t count = 0;
  while (!file.empty()) {
    const uint64_t chunk_size = BigEndianAt(file, 8);
    if (!file.starts_with("FLR") || chunk_size > file.size()) return std::nullopt;
    const std::string_view chunk = file.substr(0, chunk_size);
    if (!CheckpointChainHolds(chunk)) return std::nullopt;
    for (size_t start = 68; start != chunk.size();) {
      size_t cursor = start;
      const uint64_t size = VarintAt(chunk, cursor);
      if (size == 0 || size > chunk.size() - start) return std::nullopt;
      if (VarintAt(chunk, cursor) == events::Span::kType.id && VarintAt(chunk, cursor) != count++) {
        return std::nullopt;
      }
      start += size;
    }
    file.remove_prefix(chunk_size);
  }
  return count;
}

// Applies each write a page at a time, and shows every state on the way.
class PagedStorage final : public Storage {
 public:
  absl::Status WriteAt(uint64_t offset, std::string_view bytes) override {
    while (!bytes.empty()) {
      const std::string_view part = bytes.substr(0, kPageSize - (offset % kPageSize));
      if (offset + part.size() > capacity) return absl::ResourceExhaustedError("disk full");
      content.replace(offset, part.size(), part);
      on_change();
      offset += part.size();
      bytes.remove_prefix(part.size());
    }
    return absl::OkStatus();
  }

  absl::Status Truncate(uint64_t size) override {
    content.resize(size);
    on_change();
    return absl::OkStatus();
  }

  std::string content;
  uint64_t capacity = ~uint64_t{0};
  std::function<void()> on_change = [] {};
};

struct Fixture {
  Fixture() {
    REQUIRE(file.Begin({1, 1}).ok());
    storage.on_change = [this] {
      const std::optional<uint64_t> count = CountEvents(storage.content);
      if (count != committed && count != committing) FAIL("invalid after " << committed);
    };
  }

  absl::Status Commit(size_t events, size_t event_size, bool with_constants,
                      uint64_t reserve = ChunkFile::kReserve) {
    ByteBuffer batch;
    for (committing = committed; committing < committed + events; ++committing) {
      batch.Event(events::Span::kType.id,
                  [&] { batch.Long(committing).Bytes(std::string(event_size, 'x')); });
    }
    absl::Status status = file.Commit(batch, with_constants ? "pools" : "", {time, time}, reserve);
    if (status.ok()) committed = committing;
    return status;
  }

  PagedStorage storage;
  ChunkFile file{storage, 1000};
  uint64_t time = 2;
  uint64_t committed = 0;
  uint64_t committing = 0;
};

TEST_CASE_METHOD(Fixture, "the file is valid after every page of every write") {
  std::mt19937 random(GENERATE(1, 2, 3));
  for (int step = 0; step < 80; ++step) {
    REQUIRE(Commit(random() % 4, random() % 3000, random() % 2 == 0).ok());
    if (random() % 8 == 0) REQUIRE(file.Rotate({++time, time}).ok());
  }
  REQUIRE(file.Close().ok());
  CHECK(CountEvents(storage.content) == committed);
}

TEST_CASE_METHOD(Fixture, "pads and headers stay off the edges of pages") {
  const uint64_t gap = GENERATE(range(0, 80));
  constexpr uint64_t kEventOverhead = 6;
  const uint64_t edge = (file.chunk_size() / kPageSize + 2) * kPageSize;
  REQUIRE(Commit(1, edge - gap - file.chunk_size() - kEventOverhead, false).ok());
  if (gap % 2 == 0) REQUIRE(file.Rotate({++time, time}).ok());
  REQUIRE(Commit(1, 5000, true).ok());
  REQUIRE(file.Close().ok());
  CHECK(CountEvents(storage.content) == 2);
}

TEST_CASE_METHOD(Fixture, "a full disk leaves the file valid, and writing can resume") {
  REQUIRE(Commit(3, 100, true).ok());
  storage.capacity = storage.content.size() + (2 * kPageSize);
  CHECK_FALSE(Commit(10, 3000, true).ok());
  CHECK(CountEvents(storage.content) == 3);
  storage.capacity *= 100;
  REQUIRE(Commit(10, 3000, true).ok());
  CHECK(CountEvents(storage.content) == 13);
}

TEST_CASE_METHOD(Fixture, "the reserve is still there when the disk is full") {
  if (GENERATE(false, true)) REQUIRE(file.Rotate({++time, time}).ok());
  storage.capacity = storage.content.size() + kPageSize;
  while (Commit(1, 100, false).ok()) REQUIRE(committed < 1000);
  CHECK_FALSE(file.Rotate({++time, time}).ok());
  CHECK(Commit(1, ChunkFile::kReserve - 100, false, 0).ok());
  CHECK(CountEvents(storage.content) == committed);
}

}  // namespace
}  // namespace spanprof::agent
