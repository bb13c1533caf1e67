#include "agent/jfr/trace_events.h"

#include "absl/strings/str_cat.h"
#include "agent/jfr/schema.h"

namespace spanprof::agent {

void WriteTraceEvent(const SpanRecord& record, uint64_t tag, ByteBuffer& out) {
  const TraceInfo& trace = record.trace();
  if (trace.role == TraceRole::kLinkOut || trace.role == TraceRole::kLinkIn) {
    return out.SmallEvent(jfr::kLink, record.start, uint64_t{record.thread}, trace.id,
                          trace.role == TraceRole::kLinkOut);
  }
  const jfr::TypeId partial = record.thread == 0 ? jfr::kOperationNote : jfr::kActivation;
  out.Event(trace.role == TraceRole::kActivation ? partial : jfr::kOperation, [&] {
    out.Long(record.start).Long(record.end - record.start).Long(record.thread).Long(tag);
    out.String(absl::StrCat(absl::Hex(trace.trace_high, absl::kZeroPad16),
                            absl::Hex(trace.trace_low, absl::kZeroPad16)));
    out.Long(trace.id).Long(trace.parent);
  });
}

}  // namespace spanprof::agent
