#include "cli/jfr/strings.h"

#include "common/unicode.h"

namespace spanprof::jfr {
namespace {

enum Form : uint8_t { kNull, kEmpty, kPooled, kUtf8, kUtf16, kLatin1 };

}  // namespace

StringValue ReadString(Cursor& cursor) {
  StringValue value;
  const uint8_t form = cursor.Byte();
  if (form == kEmpty) {
    value.text = "";
  } else if (form == kPooled) {
    value.pool_id = cursor.Long();
  } else if (form == kUtf8) {
    value.text = ToValidUtf8(cursor.Bytes(cursor.Count()));
  } else if (form == kUtf16 || form == kLatin1) {
    std::u16string units(cursor.Count(), u'\0');
    for (char16_t& unit : units) unit = form == kUtf16 ? cursor.Integer(2) : cursor.Byte();
    value.text = Utf16ToUtf8(units);
  } else if (form != kNull) {
    cursor.Fail();
  }
  return value;
}

void SkipString(Cursor& cursor) {
  const uint8_t form = cursor.Byte();
  if (form == kPooled) {
    cursor.Long();
  } else if (form == kUtf8 || form == kLatin1) {
    cursor.Bytes(cursor.Count());
  } else if (form == kUtf16) {
    for (uint32_t count = cursor.Count(); count > 0; --count) cursor.Integer(2);
  } else if (form > kLatin1) {
    cursor.Fail();
  }
}

bool IsUtf8String(Cursor cursor, std::string_view text) {
  return cursor.Byte() == kUtf8 && cursor.Bytes(cursor.Count()) == text;
}

}  // namespace spanprof::jfr
