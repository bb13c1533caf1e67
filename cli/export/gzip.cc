#include "cli/export/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <cstdint>
#include <new>
#include <vector>

#include "cli/profile/parallel.h"

namespace spanprof {
namespace {

// A part of a deflate stream that ends at a whole byte, and refers to no other.
std::string Deflate(std::string_view bytes, bool is_last) {
  // The default takes three times as long on tables of numbers, to save a fourteenth.
  constexpr int kLevel = 2;
  constexpr size_t kRoomToFlush = 16;
  z_stream stream{};
  if (deflateInit2(&stream, kLevel, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  std::string packed(deflateBound(&stream, bytes.size()) + kRoomToFlush, '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, is_last ? Z_FINISH : Z_SYNC_FLUSH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

}  // namespace

// Browsers read just one gzip member, so the workers' parts share a header and a trailer (RFC
// 1952).
std::string Gzip(std::string_view bytes) {
  constexpr size_t kPartSize = 256 << 10;
  std::vector<std::string> parts((bytes.size() / kPartSize) + 1);
  ParallelFor(parts.size(), [&](size_t, size_t index) {
    parts[index] = Deflate(bytes.substr(index * kPartSize, kPartSize), index + 1 == parts.size());
  });
  std::string packed = {'\x1F', '\x8B', Z_DEFLATED, 0, 0, 0, 0, 0, 0, 3};
  for (const std::string& part : parts) packed += part;
  for (const uint64_t word :
       {crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()), bytes.size()}) {
    for (int shift = 0; shift < 32; shift += 8) packed += static_cast<char>(word >> shift);
  }
  return packed;
}

}  // namespace spanprof
