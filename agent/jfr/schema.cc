#include "agent/jfr/schema.h"

#include <utility>

namespace spanprof::agent::jfr {
namespace {

using enum Encoding;
using enum TypeKind;

Field Annotated(std::string_view name, TypeId type, std::string_view label,
                std::vector<Annotation> annotations) {
  return {name, type, label, kInline, std::move(annotations)};
}

Field EpochMillis(std::string_view name, std::string_view label) {
  return Annotated(name, kLong, label, {{kTimestamp, {"MILLISECONDS_SINCE_EPOCH"}}});
}

Field Millis(std::string_view name, std::string_view label) {
  return Annotated(name, kLong, label, {{kTimespan, {"MILLISECONDS"}}});
}

Field Ticks(std::string_view name, std::string_view label) {
  return Annotated(name, kLong, label, {{kTimespan, {"TICKS"}}});
}

Field Count(std::string_view name, std::string_view label) {
  return Annotated(name, kInt, label, {{kUnsigned}});
}

Type Event(TypeId id, std::string_view name, std::string_view label,
           std::vector<std::string_view> category, std::vector<Field> fields,
           std::vector<Annotation> annotations = {}) {
  fields.insert(fields.begin(),
                Annotated("startTime", kLong, "Start Time", {{kTimestamp, {"TICKS"}}}));
  annotations.push_back({kCategory, std::move(category)});
  return {id, name, kEvent, label, std::move(fields), std::move(annotations)};
}

std::vector<Type> ValueTypes() {
  return {
      {kBoolean, "boolean"},
      {kChar, "char"},
      {kFloat, "float"},
      {kDouble, "double"},
      {kByte, "byte"},
      {kShort, "short"},
      {kInt, "int"},
      {kLong, "long"},
      {kString, "java.lang.String"},
      {kThread,
       "java.lang.Thread",
       kValue,
       "Thread",
       {{"osName", kString, "OS Thread Name"},
        {"osThreadId", kLong, "OS Thread Id"},
        {"javaName", kString, "Java Thread Name"},
        {"javaThreadId", kLong, "Java Thread Id"}}},
      {kClass,
       "java.lang.Class",
       kValue,
       "Java Class",
       {{"classLoader", kClassLoader, "Class Loader", kPooled},
        {"name", kSymbol, "Name", kPooled},
        {"package", kPackage, "Package", kPooled},
        {"modifiers", kInt, "Access Modifiers"}}},
      {kClassLoader,
       "jdk.types.ClassLoader",
       kValue,
       "Java Class Loader",
       {{"type", kClass, "Type", kPooled}, {"name", kSymbol, "Name", kPooled}}},
      {kFrameType,
       "jdk.types.FrameType",
       kSimpleValue,
       "Frame type",
       {{"description", kString, "Description"}}},
      {kThreadState,
       "jdk.types.ThreadState",
       kSimpleValue,
       "Java Thread State",
       {{"name", kString, "Name"}}},
      {kStackTrace,
       "jdk.types.StackTrace",
       kValue,
       "Stacktrace",
       {{"truncated", kBoolean, "Truncated"}, {"frames", kStackFrame, "Stack Frames", kArray}}},
      {kStackFrame,
       "jdk.types.StackFrame",
       kValue,
       "Stack Frame",
       {{"method", kMethod, "Java Method", kPooled},
        {"lineNumber", kInt, "Line Number"},
        {"bytecodeIndex", kInt, "Bytecode Index"},
        {"type", kFrameType, "Frame Type", kPooled}}},
      {kMethod,
       "jdk.types.Method",
       kValue,
       "Java Method",
       {{"type", kClass, "Type", kPooled},
        {"name", kSymbol, "Name", kPooled},
        {"descriptor", kSymbol, "Descriptor", kPooled},
        {"modifiers", kInt, "Access Modifiers"},
        {"hidden", kBoolean, "Hidden"}}},
      {kPackage, "jdk.types.Package", kValue, "Package", {{"name", kSymbol, "Name", kPooled}}},
      {kSymbol, "jdk.types.Symbol", kSimpleValue, "Symbol", {{"string", kString, "String"}}},
  };
}

std::vector<Type> AnnotationTypes() {
  const Field value = {"value", kString};
  return {
      {kLabel, "jdk.jfr.Label", kAnnotation, "", {value}},
      {kDescription, "jdk.jfr.Description", kAnnotation, "", {value}},
      {kCategory, "jdk.jfr.Category", kAnnotation, "", {{"value", kString, "", kArray}}},
      {kContentType, "jdk.jfr.ContentType", kAnnotation},
      {kTimestamp, "jdk.jfr.Timestamp", kAnnotation, "", {value}, {{kContentType}}},
      {kTimespan, "jdk.jfr.Timespan", kAnnotation, "", {value}, {{kContentType}}},
      {kDataAmount, "jdk.jfr.DataAmount", kAnnotation, "", {value}, {{kContentType}}},
      {kUnsigned, "jdk.jfr.Unsigned", kAnnotation, "", {}, {{kContentType}}},
      {kExperimental, "jdk.jfr.Experimental", kAnnotation},
      {kContextual, "jdk.jfr.Contextual", kAnnotation},
  };
}

std::vector<Type> ProfileEvents() {
  const std::vector<std::string_view> profiling = {"Java Virtual Machine", "Profiling"};
  const Field stack = {"stackTrace", kStackTrace, "Stack Trace", kPooled};
  const Field thread = {"eventThread", kThread, "Thread", kPooled};
  return {
      Event(kExecutionSample, "jdk.ExecutionSample", "Method Profiling Sample", profiling,
            {{"sampledThread", kThread, "Thread", kPooled},
             stack,
             {"state", kThreadState, "Thread State", kPooled}},
            {{kDescription, {"One interval of a thread's CPU time"}}}),
      // The JDK marks these two experimental, which would hide them in JMC.
      Event(kCpuTimeSample, "jdk.CPUTimeSample", "CPU Time Sample", profiling,
            {stack,
             thread,
             {"failed", kBoolean, "Failed"},
             Annotated("samplingPeriod", kLong, "CPU Time Sampling Period",
                       {{kUnsigned}, {kTimespan, {"TICKS"}}}),
             {"biased", kBoolean, "Biased"}},
            {{kDescription, {"A thread's CPU time since its previous sample"}}}),
      Event(kCpuTimeSamplesLost, "jdk.CPUTimeSamplesLost", "CPU Time Samples Lost", profiling,
            {{"lostSamples", kInt, "Lost Samples"}, thread}),
      Event(kSpan, "profiler.Span", "Span", {"Profiler"},
            {Ticks("duration", "Duration"),
             thread,
             {"tag", kString, "Tag", kPooled, {{kContextual}}}}),
      Event(kLossEvent, "spanprof.Loss", "Data Loss", {"Profiler"},
            {{"kind", kString, "Kind"},
             {"count", kLong, "Count"},
             {"explanation", kString, "Explanation"}},
            {{kDescription, {"What could not be recorded since the previous such event"}}}),
      Event(kSampledTag, "spanprof.SampledTag", "Sampled Tag", {"Profiler"},
            {{"tag", kString, "Tag", kPooled}},
            {{kDescription, {"Spans with this tag were kept only if they held a sample"}}}),
      Event(
          kTruncatedStacks, "spanprof.TruncatedStacks", "Truncated Stacks", {"Profiler"},
          {{"reason", kString, "Reason"}, {"count", kLong, "Count"}},
          {{kDescription, {"Samples without their outer frames, since the previous such event"}}}),
  };
}

std::vector<Type> WaitEventTypes() {
  const Field duration = Ticks("duration", "Duration");
  const Field stack = {"stackTrace", kStackTrace, "Stack Trace", kPooled};
  const Field thread = {"eventThread", kThread, "Thread", kPooled};
  const Field address = Annotated("address", kLong, "Address", {{kUnsigned}});
  return {
      Event(kWallClockSample, "profiler.WallClockSample", "Wall Clock Sample", {"Profiler"},
            {{"sampledThread", kThread, "Thread", kPooled},
             stack,
             {"state", kThreadState, "Thread State", kPooled},
             Count("samples", "Samples"),
             Ticks("timeSpan", "Time Span")},
            {{kDescription, {"Intervals of elapsed time that a thread spent in one place"}}}),
      Event(kMonitorEnter, "jdk.JavaMonitorEnter", "Java Monitor Blocked", {"Java Application"},
            {duration,
             thread,
             stack,
             {"monitorClass", kClass, "Monitor Class", kPooled},
             {"previousOwner", kThread, "Previous Monitor Owner", kPooled},
             address}),
      Event(kThreadPark, "jdk.ThreadPark", "Java Thread Park", {"Java Application"},
            {duration,
             thread,
             stack,
             {"parkedClass", kClass, "Class Parked On", kPooled},
             Annotated("timeout", kLong, "Park Timeout", {{kTimespan, {"NANOSECONDS"}}}),
             EpochMillis("until", "Park Until"),
             address}),
      Event(kLockHolder, "spanprof.LockHolder", "Lock Holder", {"Profiler"},
            {thread, {"holder", kThread, "Holder", kPooled}},
            {{kDescription, {"The thread was waiting for a lock that the holder had"}}}),
      Event(kGcPause, "spanprof.GcPause", "GC Pause", {"Profiler"}, {duration},
            {{kDescription, {"The garbage collector stopped all Java threads"}}}),
      Event(kSamplerDelay, "spanprof.SamplerDelay", "Sampler Delay", {"Profiler"}, {duration},
            {{kDescription, {"The wall sampler was due, but got no CPU"}}}),
      Event(kThinning, "spanprof.Thinning", "Thinning", {"Profiler"},
            {{"source", kString, "Source"}, {"due", kLong, "Due"}, {"taken", kLong, "Taken"}},
            {{kDescription, {"To save CPU time, few were taken, and weighted to stand for all"}}}),
  };
}

std::vector<Type> HangEventTypes() {
  const Field duration = Ticks("duration", "Duration");
  const Field thread = {"eventThread", kThread, "Thread", kPooled};
  const Field ended = {"ended", kBoolean, "Ended"};
  return {
      Event(kOpenSpan, "spanprof.OpenSpan", "Open Span", {"Profiler"},
            {duration, thread, {"handedOff", kBoolean, "Handed Off"}, ended},
            {{kDescription, {"A span that has not ended, or that has since it was reported"}}}),
      Event(kStuckThread, "spanprof.StuckThread", "Stuck Thread", {"Profiler"},
            {duration,
             thread,
             {"stackTrace", kStackTrace, "Stack Trace", kPooled},
             {"state", kThreadState, "Thread State", kPooled},
             ended},
            {{kDescription, {"A thread in no known span that has not run for this long"}}}),
  };
}

std::vector<Type> TraceEventTypes() {
  const Field thread = {"eventThread", kThread, "Thread", kPooled};
  const std::vector<Field> traced = {
      Ticks("duration", "Duration"),          thread,
      {"tag", kString, "Tag", kPooled},       {"traceId", kString, "Trace Id"},
      {"operationId", kLong, "Operation Id"}, {"parentId", kLong, "Parent Id"}};
  return {
      Event(kActivation, "spanprof.Activation", "Activation", {"Profiler"}, traced,
            {{kDescription, {"The span of the same thread and time is part of this operation"}}}),
      Event(kOperation, "spanprof.Operation", "Operation", {"Profiler"}, traced,
            {{kDescription, {"A traced operation, on however many threads it ran"}}}),
      Event(kOperationNote, "spanprof.OperationNote", "Operation Note", {"Profiler"}, traced,
            {{kDescription,
              {"It was still open after this duration; with none, it may run unseen"}}}),
      Event(kLink, "spanprof.Link", "Link", {"Profiler"},
            {thread, {"linkId", kLong, "Link Id"}, {"outbound", kBoolean, "Outbound"}},
            {{kDescription, {"The thread handed work on, or took it up"}}}),
  };
}

std::vector<Type> InformationEvents() {
  return {
      Event(kActiveRecording, "jdk.ActiveRecording", "Flight Recording", {"Flight Recorder"},
            {{"id", kLong, "Id"},
             {"name", kString, "Name"},
             {"destination", kString, "Destination"},
             Millis("maxAge", "Max Age"),
             Annotated("maxSize", kLong, "Max Size", {{kUnsigned}, {kDataAmount, {"BYTES"}}}),
             EpochMillis("recordingStart", "Start Time"),
             Millis("recordingDuration", "Recording Duration")}),
      Event(kActiveSetting, "jdk.ActiveSetting", "Recording Setting", {"Flight Recorder"},
            {{"id", kLong, "Event Id"},
             {"name", kString, "Setting Name"},
             {"value", kString, "Setting Value"}}),
      Event(kJvmInformation, "jdk.JVMInformation", "JVM Information", {"Java Virtual Machine"},
            {{"jvmName", kString, "JVM Name"},
             {"jvmVersion", kString, "JVM Version"},
             {"jvmArguments", kString, "JVM Command Line Arguments"},
             {"jvmFlags", kString, "JVM Settings File Arguments"},
             {"javaArguments", kString, "Java Application Arguments"},
             EpochMillis("jvmStartTime", "JVM Start Time"),
             {"pid", kLong, "Process Identifier"}}),
      Event(kCodeSource, "spanprof.CodeSource", "Code Source", {"Profiler"},
            {{"location", kString, "Location"},
             {"packages", kString, "Packages"},
             {"mainClass", kString, "Main Class"}},
            {{kDescription, {"Classes of these packages were loaded from this location"}}}),
      Event(kOsInformation, "jdk.OSInformation", "OS Information", {"Operating System"},
            {{"osVersion", kString, "OS Version"}}),
      Event(kCpuInformation, "jdk.CPUInformation", "CPU Information",
            {"Operating System", "Processor"},
            {{"cpu", kString, "Type"},
             {"description", kString, "Description"},
             Count("sockets", "Sockets"),
             Count("cores", "Cores"),
             Count("hwThreads", "Hardware Threads")}),
  };
}

}  // namespace

std::vector<Type> Schema() {
  std::vector<Type> types;
  for (const auto group : {ValueTypes, AnnotationTypes, ProfileEvents, WaitEventTypes,
                           HangEventTypes, TraceEventTypes, InformationEvents}) {
    for (Type& type : group()) types.push_back(std::move(type));
  }
  return types;
}

}  // namespace spanprof::agent::jfr
