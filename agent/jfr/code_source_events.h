#pragma once

#include <cstddef>
#include <cstdint>

#include "agent/jfr/byte_buffer.h"
#include "agent/jfr/schema.h"
#include "agent/jfr/symbol_source.h"

namespace spanprof::agent {

// Writes each code source once per chunk.
class CodeSourceEvents {
 public:
  explicit CodeSourceEvents(SymbolSource& symbols) : symbols_(symbols) {}

  void BeginChunk() { written_ = 0; }
  // Call before the last commit that a reader may get to see.
  void Complete() { symbols_.CompleteCodeSources(); }

  void WriteNew(uint64_t ticks, ByteBuffer& out) {
    for (const CodeSource& source : symbols_.code_sources().subspan(written_)) {
      out.Event(jfr::kCodeSource, [&] {
        out.Long(ticks).String(source.location).String(source.packages).String(source.main_class);
      });
      ++written_;
    }
  }

 private:
  SymbolSource& symbols_;
  size_t written_ = 0;
};

}  // namespace spanprof::agent
