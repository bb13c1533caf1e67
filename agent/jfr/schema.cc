#include "agent/jfr/schema.h"

#include <utility>

#include "events/all.h"

namespace spanprof::agent::jfr {
namespace {

using enum Encoding;
using enum TypeKind;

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

std::vector<Annotation> AnnotationsOf(events::Content content) {
  using events::Content;
  switch (content) {
    case Content::kPlain:
      break;
    case Content::kUnsigned:
      return {{kUnsigned}};
    case Content::kBytes:
      return {{kUnsigned}, {kDataAmount, {"BYTES"}}};
    case Content::kContext:
      return {{kContextual}};
    case Content::kTimeInTicks:
      return {{kTimestamp, {"TICKS"}}};
    case Content::kEpochMillis:
      return {{kTimestamp, {"MILLISECONDS_SINCE_EPOCH"}}};
    case Content::kTicks:
      return {{kTimespan, {"TICKS"}}};
    case Content::kUnsignedTicks:
      return {{kUnsigned}, {kTimespan, {"TICKS"}}};
    case Content::kNanos:
      return {{kTimespan, {"NANOSECONDS"}}};
    case Content::kMillis:
      return {{kTimespan, {"MILLISECONDS"}}};
  }
  return {};
}

using FieldType = std::pair<TypeId, Encoding>;
FieldType FieldTypeOf(const bool&) { return {kBoolean, kInline}; }
FieldType FieldTypeOf(const uint32_t&) { return {kInt, kInline}; }
FieldType FieldTypeOf(const uint64_t&) { return {kLong, kInline}; }
FieldType FieldTypeOf(std::string_view) { return {kString, kInline}; }
FieldType FieldTypeOf(events::StringRef) { return {kString, kPooled}; }
FieldType FieldTypeOf(events::ThreadRef) { return {kThread, kPooled}; }
FieldType FieldTypeOf(events::StackRef) { return {kStackTrace, kPooled}; }
FieldType FieldTypeOf(events::ClassRef) { return {kClass, kPooled}; }
FieldType FieldTypeOf(events::ThreadState) { return {kThreadState, kPooled}; }

[[gnu::noinline]] void AddEventType(const events::Type& event, std::vector<Type>& types) {
  Type& type = types.emplace_back(Type{TypeId{event.id}, event.name, kEvent, event.label});
  if (!event.description.empty()) type.annotations.push_back({kDescription, {event.description}});
  Annotation& category = type.annotations.emplace_back(Annotation{kCategory});
  for (const std::string_view part : event.category) {
    if (!part.empty()) category.values.push_back(part);
  }
}

[[gnu::noinline]] void AddEventField(const events::Field& field, FieldType stored, Type& type) {
  type.fields.push_back(
      {field.name, stored.first, field.label, stored.second, AnnotationsOf(field.content)});
}

}  // namespace

std::vector<Type> Schema() {
  std::vector<Type> types = ValueTypes();
  for (Type& type : AnnotationTypes()) types.push_back(std::move(type));
  events::ForEachType([&](auto event) {
    AddEventType(decltype(event)::kType, types);
    event.Fields([&](const auto& value, const events::Field& field) {
      AddEventField(field, FieldTypeOf(value), types.back());
    });
  });
  return types;
}

}  // namespace spanprof::agent::jfr
