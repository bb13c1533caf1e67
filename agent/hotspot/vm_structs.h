#pragma once

#include <jni.h>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

namespace spanprof::agent {

// The tables in which HotSpot describes its own C++ types for debuggers. Everything is found by
// name, never by JDK version. On another JVM every look-up comes back empty.
class VmStructs {
 public:
  explicit VmStructs(JavaVM* vm);
  // For the time before there is a JavaVM.
  explicit VmStructs(const char* library);

  // An exported symbol of the JVM's library, or null.
  [[nodiscard]] void* Symbol(const char* name) const;

  // `types` are the classes that have declared the field in one JDK or another.
  using Types = std::initializer_list<std::string_view>;
  [[nodiscard]] std::optional<uintptr_t> Offset(Types types, std::string_view field) const;
  [[nodiscard]] std::optional<uintptr_t> StaticAddress(Types types, std::string_view field) const;
  // As the JVM spells it, such as "u2". Empty if there is no such field.
  [[nodiscard]] std::string_view TypeOf(Types types, std::string_view field) const;
  [[nodiscard]] std::optional<uintptr_t> SizeOf(Types types) const;

 private:
  [[nodiscard]] std::optional<uintptr_t> FindField(Types types, std::string_view field,
                                                   const char* column) const;
  [[nodiscard]] uintptr_t Word(const char* symbol) const;

  void* library_ = nullptr;
};

template <typename T>
T& VmField(uintptr_t address) {
  return *reinterpret_cast<T*>(address);
}

}  // namespace spanprof::agent
