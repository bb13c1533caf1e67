#include "cli/jfr/unpack.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "cli/input/zip.h"
#include "cli/jfr/chunk_header.h"
#include "common/status_macros.h"

namespace spanprof {
namespace {

constexpr size_t kMagicSize = 4;

std::optional<Compression> StreamKind(std::string_view first_bytes) {
  if (first_bytes.starts_with("\x1F\x8B\x08")) return Compression::kGzip;
  if (first_bytes.starts_with("\x04\x22\x4D\x18")) return Compression::kLz4;
  return std::nullopt;
}

}  // namespace

bool IsPacked(std::string_view first_bytes) {
  return StreamKind(first_bytes) || first_bytes.starts_with(kZipEntryMagic);
}

absl::StatusOr<Unpacker::Result> Unpacker::Unpack(const Source& source, uint64_t offset) {
  return StreamKind(source.ReadAt(offset, kMagicSize)) ? UnpackStreams(source, offset)
                                                       : UnpackZip(source, offset);
}

// Streams in a row make one content: parallel compressors end them anywhere, also inside a chunk.
absl::StatusOr<Unpacker::Result> Unpacker::UnpackStreams(const Source& source, uint64_t offset) {
  ASSIGN_OR_RETURN(const auto content, Source::CreateTemporary(source.name() + " (unpacked)"));
  while (const auto kind = StreamKind(source.ReadAt(offset, kMagicSize))) {
    ASSIGN_OR_RETURN(const Decompressed stream,
                     Expand(*kind, source, offset, source.size(), *content));
    offset = stream.whole ? stream.end : source.size();
  }
  return Result{.contents = {content}, .end = offset};
}

absl::StatusOr<Unpacker::Result> Unpacker::UnpackZip(const Source& source, uint64_t offset) {
  Result result{.contents = {}, .end = source.size()};
  while (offset < source.size()) {
    ASSIGN_OR_RETURN(const ZipEntry entry, ReadZipEntry(source, offset));
    ASSIGN_OR_RETURN(auto content,
                     Source::CreateTemporary(absl::StrCat(source.name(), ":", entry.name)));
    ASSIGN_OR_RETURN(const Decompressed data, Expand(entry.compression, source, entry.data_offset,
                                                     entry.data_limit, *content));
    const std::string magic = content->ReadAt(0, kMagicSize);
    if (magic == jfr::kChunkMagic || StreamKind(magic))
      result.contents.push_back(std::move(content));
    offset = FindNextZipEntry(source, data.end);
  }
  if (result.contents.empty()) {
    return absl::NotFoundError(source.name() + " is a zip archive with no JFR recording in it");
  }
  return result;
}

absl::StatusOr<Decompressed> Unpacker::Expand(Compression compression, const Source& source,
                                              uint64_t offset, uint64_t limit, Source& content) {
  uint64_t used_before = 0;
  const auto sink = [&](std::string_view piece, uint64_t used) {
    credit_ =
        std::min(credit_ + (kMaxRatio * (used - std::exchange(used_before, used))), kAllowance);
    if (piece.size() > std::min(budget_, credit_)) {
      return absl::InvalidArgumentError(
          absl::StrCat(source.name(), " expands more than ", kMaxRatio,
                       " times, which no recording does; if it is one, unpack it first"));
    }
    budget_ -= piece.size();
    credit_ -= piece.size();
    return content.Append(piece);
  };
  ASSIGN_OR_RETURN(const Decompressed result, Decompress(compression, source, offset, limit, sink));
  if (!result.whole) {
    warnings_.push_back(absl::StrCat(
        source.name(), ": the compressed data is cut or damaged at offset ", result.end));
  }
  return result;
}

}  // namespace spanprof
