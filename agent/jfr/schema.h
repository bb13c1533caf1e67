// The types that a recording declares: those of values, and all that events/ registers.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace spanprof::agent::jfr {

// Events bring their own ids, from 77 on. 76 is what a chunk's header reads as inside a chunk.
enum TypeId : uint16_t {
  kMetadataEvent = 0,
  kCheckpointEvent = 1,

  kBoolean = 4,
  kChar,
  kFloat,
  kDouble,
  kByte,
  kShort,
  kInt,
  kLong,

  kString = 20,
  kThread,
  kClass,
  kClassLoader,
  kFrameType,
  kThreadState,
  kStackTrace,
  kStackFrame,
  kMethod,
  kPackage,
  kSymbol,

  kLabel = 40,
  kDescription,
  kCategory,
  kContentType,
  kTimestamp,
  kTimespan,
  kDataAmount,
  kUnsigned,
  kExperimental,
  kContextual,
};

struct Annotation {
  TypeId type;
  std::vector<std::string_view> values = {};
};

enum class Encoding : uint8_t { kInline, kPooled, kArray };

struct Field {
  std::string_view name;
  TypeId type;
  std::string_view label = {};
  Encoding encoding = Encoding::kInline;
  std::vector<Annotation> annotations = {};
};

enum class TypeKind : uint8_t { kValue, kSimpleValue, kAnnotation, kEvent };

struct Type {
  TypeId id;
  std::string_view name;
  TypeKind kind = TypeKind::kValue;
  std::string_view label = {};
  std::vector<Field> fields = {};
  std::vector<Annotation> annotations = {};
};

std::vector<Type> Schema();

}  // namespace spanprof::agent::jfr
