#include "cli/jfr/chunk_finder.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "cli/jfr/cursor.h"
#include "cli/jfr/event_reader.h"
#include "cli/jfr/unpack.h"
#include "common/status_macros.h"

namespace spanprof::jfr {
namespace {

// Such as gzip files in a tar.gz in a zip archive.
constexpr int kMaxPackingDepth = 4;

// The code is kNotFound if the source is no recording at all.
absl::Status RefuseByName(const Source& source) {
  constexpr auto kOtherPackers = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"BZh", "bzip2"}, {"7z\xBC\xAF", "7-Zip"}});
  const std::string start = source.ReadAt(0, ChunkHeader::kSize);
  std::string reason = start.empty() ? "is empty" : "is not a JFR recording";
  for (const auto& [magic, name] : kOtherPackers) {
    if (start.starts_with(magic))
      reason = absl::StrCat("is packed with ", name, "; unpack it first");
  }
  if (start.starts_with(kChunkMagic)) {
    const std::string version = FormatVersion(start);
    reason = absl::StrCat("is a JFR recording whose header is cut or damaged before offset ",
                          start.size());
    if (start.size() >= 8 && !version.starts_with("1.") && !version.starts_with("2.")) {
      reason = absl::StrCat("is in JFR format ", version, "; spanprof reads 1.0 and 2.x",
                            version == "0.9" ? ", so open it in JDK Mission Control" : "");
    }
  }
  return {start.starts_with(kChunkMagic) ? absl::StatusCode::kInvalidArgument
                                         : absl::StatusCode::kNotFound,
          absl::StrCat(source.name(), " ", reason)};
}

std::optional<ChunkHeader> HeaderAt(const Source& source, uint64_t offset) {
  return ChunkHeader::Parse(source.ReadAt(offset, ChunkHeader::kSize));
}

// Since JDK 14, each flush ends in a checkpoint whose last bytes are the header as it then stands.
bool IsHeaderCopy(const Source& source, uint64_t offset, const ChunkHeader& header) {
  constexpr uint64_t kLargestCheckpoint = 256;
  const uint64_t size = header.size - header.checkpoint_offset;
  const uint64_t lead = size - ChunkHeader::kSize;
  if (size <= ChunkHeader::kSize || size > kLargestCheckpoint || lead > offset) return false;
  std::string head = source.ReadAt(offset - lead, lead);
  head.resize(lead + Cursor::kSlack);
  Cursor cursor(head.data(), head.data() + lead, header.varints);
  if (cursor.Int() != size || cursor.Long() != kCheckpointEventId || !cursor.ok()) return false;
  // A file may be cut just here and have another after it, whose own copy then lies ahead.
  const std::optional<ChunkHeader> ahead =
      HeaderAt(source, offset + header.size - ChunkHeader::kSize);
  return !ahead || ahead->size != header.size;
}

class Finder {
 public:
  Finder(uint64_t file_size, std::vector<Chunk>& chunks, std::vector<std::string>& warnings)
      : unpacker_(file_size, warnings), chunks_(chunks), warnings_(warnings) {}

  absl::Status Search(const std::shared_ptr<const Source>& source, int depth) {
    const std::string start = source->ReadAt(0, ChunkHeader::kSize);
    if (!ChunkHeader::Parse(start) && !IsPacked(*source, 0) && !HasDamagedStart(*source, start)) {
      return RefuseByName(*source);
    }
    for (uint64_t offset = 0; offset < source->size();) {
      const std::string bytes = source->ReadAt(offset, ChunkHeader::kSize);
      if (const std::optional<ChunkHeader> header = ChunkHeader::Parse(bytes)) {
        offset += AddChunk(source, offset, *header);
      } else if (IsPacked(*source, offset)) {
        ASSIGN_OR_RETURN(offset, SearchPacked(*source, offset, depth));
      } else {
        const uint64_t next = NextHeader(*source, offset + 1, source->size());
        warnings_.push_back(absl::StrCat(source->name(), ": skipped ", next - offset,
                                         " bytes that are not a chunk at offset ", offset));
        offset = next;
      }
    }
    return absl::OkStatus();
  }

 private:
  static uint64_t NextHeader(const Source& source, uint64_t from, uint64_t to) {
    for (; (from = source.Find(kChunkMagic, from, to)) < to; ++from) {
      const std::optional<ChunkHeader> header = HeaderAt(source, from);
      if (header && !IsHeaderCopy(source, from, *header)) break;
    }
    return from;
  }

  // Later chunks are worth reading even if the first one's header is not.
  static bool HasDamagedStart(const Source& source, std::string_view start) {
    const uint64_t limit = std::min<uint64_t>(source.size(), 256 << 20);
    return (start.starts_with(kChunkMagic) || start.starts_with(std::string(8, '\0'))) &&
           NextHeader(source, 1, limit) < limit;
  }

  absl::StatusOr<uint64_t> SearchPacked(const Source& source, uint64_t offset, int depth) {
    if (depth == kMaxPackingDepth) {
      return absl::InvalidArgumentError(source.name() +
                                        " is packed too many times; unpack it first");
    }
    const size_t warnings_before = warnings_.size();
    absl::StatusOr<uint64_t> end = SearchContents(source, offset, depth);
    // If damage left nothing to read, then that is what is wrong.
    if (absl::IsNotFound(end.status()) && warnings_.size() > warnings_before)
      return absl::NotFoundError(warnings_[warnings_before]);
    return end;
  }

  absl::StatusOr<uint64_t> SearchContents(const Source& source, uint64_t offset, int depth) {
    ASSIGN_OR_RETURN(const Unpacker::Result unpacked, unpacker_.Unpack(source, offset));
    // Beside its recordings, an archive may hold other packed files.
    const size_t chunks_before = chunks_.size();
    absl::Status refusal;
    for (const auto& content : unpacked.contents) {
      const absl::Status status = Search(content, depth + 1);
      if (!absl::IsNotFound(status)) RETURN_IF_ERROR(status);
      refusal.Update(status);
    }
    if (chunks_.size() == chunks_before) RETURN_IF_ERROR(refusal);
    return unpacked.end;
  }

  // Returns the chunk's size.
  uint64_t AddChunk(const std::shared_ptr<const Source>& source, uint64_t offset,
                    const ChunkHeader& header) {
    Chunk chunk{
        .source = source, .offset = offset, .size = header.size, .header = header, .cut = false};
    const uint64_t available = source->size() - offset;
    const bool fits = header.size >= ChunkHeader::kSize && header.size <= available;
    const std::string after = fits ? source->ReadAt(offset + header.size, kChunkMagic.size()) : "?";
    if (!after.empty() && after != kChunkMagic &&
        !(fits && IsPacked(*source, offset + header.size))) {
      // Another file may follow a cut one, and an unfinished chunk goes on beyond its stated size.
      const uint64_t end = offset + (fits && header.finished ? header.size : available);
      chunk.size = NextHeader(*source, offset + ChunkHeader::kSize, end) - offset;
    }
    chunk.cut = chunk.size != header.size || !header.finished;
    if (chunk.cut) {
      warnings_.push_back(
          chunk.Describe("the recording is cut or still being written", chunk.size));
    }
    chunks_.push_back(chunk);
    return chunk.size;
  }

  Unpacker unpacker_;
  std::vector<Chunk>& chunks_;
  std::vector<std::string>& warnings_;
};

}  // namespace

std::string Chunk::Describe(std::string_view problem, uint64_t at) const {
  return absl::StrCat(source->name(), ": ", problem, " at offset ", offset + at);
}

absl::StatusOr<std::vector<Chunk>> FindChunks(const std::vector<std::shared_ptr<Source>>& files,
                                              std::vector<std::string>& warnings) {
  std::vector<Chunk> chunks;
  absl::Status refusal;
  for (const auto& file : files) {
    const absl::Status status = Finder(file->size(), chunks, warnings).Search(file, 0);
    if (file->is_named()) RETURN_IF_ERROR(status);
    // A folder may hold other packed files, which must not keep its recordings from being read.
    if (!status.ok() && !absl::IsNotFound(status)) warnings.emplace_back(status.message());
    refusal.Update(status);
  }
  if (chunks.empty()) RETURN_IF_ERROR(refusal);
  // A chunk is known by its start. Of its copies, which may have been made as it grew or be cut,
  // the fullest comes first.
  const auto start = [](const Chunk& chunk) {
    return std::pair(chunk.header.start_nanos, chunk.header.start_ticks);
  };
  std::ranges::stable_sort(chunks, {}, [&](const Chunk& chunk) {
    return std::tuple(start(chunk), chunk.size < chunk.header.size, -chunk.header.duration_nanos,
                      ~chunk.size);
  });
  chunks.erase(std::ranges::unique(chunks, {}, start).begin(), chunks.end());
  return chunks;
}

}  // namespace spanprof::jfr
