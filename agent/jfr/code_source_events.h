#pragma once

#include <cstddef>
#include <cstdint>

#include "agent/jfr/symbol_source.h"
#include "agent/jfr/write_event.h"
#include "events/process.h"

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
      WriteEvent(out, events::CodeSource{.start = ticks,
                                         .location = source.location,
                                         .packages = source.packages,
                                         .main_class = source.main_class});
      ++written_;
    }
  }

 private:
  SymbolSource& symbols_;
  size_t written_ = 0;
};

}  // namespace spanprof::agent
